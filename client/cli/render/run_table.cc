#include "client/cli/render/run_table.h"

#include "base/enum_words.h"
#include "client/cli/render/value_text.h"
#include "present/table.h"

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

}  // namespace fabscope::cli
