#include "client/cli/run_table.h"

#include <map>

#include <absl/strings/str_join.h>
#include <absl/time/time.h>

#include "base/enum_words.h"
#include "base/table.h"

namespace fabscope::cli {

v1::Table RunTable(const google::protobuf::RepeatedPtrField<v1::Run>& runs) {
  v1::Table table = MakeTable("runs", "", v1::SOURCE_UNSPECIFIED,
                              {{"order", "Order"},
                               {"run", "Run"},
                               {"test", "Test"},
                               {"status", "Status"},
                               {"commit", "Commit"},
                               {"branch", "Branch"},
                               {"platform", "Platform"},
                               {"spans", "Spans"},
                               {"warnings", "Warnings"},
                               {"create_time", "Uploaded"},
                               {"labels", "Labels"},
                               {"marks", "Marks"}});
  for (const v1::Run& run : runs) {
    AddRow(table,
           {run.order(), ShortRunName(run.name()), run.test(), WordOf(run.status()), run.commit(),
            run.branch(), run.platform(), run.span_count(), run.warning_count(),
            TimeText(run.create_time()), JoinedPairs(run.labels()), MarksOf(run)});
  }
  return table;
}

std::string JoinedPairs(const google::protobuf::Map<std::string, std::string>& pairs) {
  return absl::StrJoin(std::map<std::string, std::string>(pairs.begin(), pairs.end()), " ",
                       absl::PairFormatter("="));
}

std::string TimeText(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(time.seconds()),
                          absl::UTCTimeZone());
}

std::string ShortRunName(std::string_view name) {
  const std::vector<std::string_view> parts = Split(name, '/');
  return std::string(parts.at(1)).append("/").append(parts.at(3));
}

std::string MarksOf(const v1::Run& run) {
  std::vector<std::string> marks = {run.pinned() ? "pinned" : "", run.excluded() ? "excluded" : "",
                                    run.pruned() ? "pruned" : "", WordOf(run.review())};
  std::erase(marks, "");
  return absl::StrJoin(marks, ", ");
}

}  // namespace fabscope::cli
