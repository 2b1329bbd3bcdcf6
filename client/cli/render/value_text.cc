#include "client/cli/render/value_text.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include "base/enum_words.h"

namespace fabscope::cli {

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
                                    run.pruned() ? "pruned" : "",
                                    run.copy_of().empty() ? "" : "stale", WordOf(run.review())};
  std::erase(marks, "");
  return absl::StrJoin(marks, ", ");
}

std::string ReviewText(const v1::ReviewRecord& record) {
  std::string text =
      record.review() == v1::REVIEW_UNSPECIFIED ? "reopened" : WordOf(record.review());
  if (!record.reviewer().empty()) text += " by " + record.reviewer();
  if (record.has_time()) text += " at " + TimeText(record.time());
  return record.reason().empty() ? text : text + ": " + record.reason();
}

std::string PlaceText(const v1::Diagnostic& diagnostic) {
  return diagnostic.file() + (diagnostic.has_line() ? fmt::format(":{}", diagnostic.line()) : "");
}

std::string TileText(const v1::Tile& tile) {
  return fmt::format("{},{}", tile.column(), tile.row());
}

std::string_view BarText(double height) {
  constexpr std::array<std::string_view, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  return kBars[height > 0 ? std::lround(7 * std::min(height, 1.0)) : 0];
}

}  // namespace fabscope::cli
