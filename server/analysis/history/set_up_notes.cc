#include "server/analysis/history/set_up_notes.h"

#include <fmt/format.h>

#include "base/text.h"
#include "server/analysis/diff/binaries.h"
#include "server/analysis/diff/environments.h"

namespace fabscope::history {

std::vector<std::string> SetUpNotes(const Profile& before, const Profile& after) {
  constexpr size_t kShownSettings = 5;
  std::vector<std::string> notes;
  std::vector<std::string> requested;
  std::vector<std::string> in_force;
  for (const auto& [kind, item, values] :
       diff::FindSetUpDifferences({&before.environment(), &after.environment()})) {
    using enum diff::SetUpDifference::Kind;
    const auto& [base, candidate] = values;
    if (kind == kVersion && !base.empty() && !candidate.empty())
      notes.push_back(fmt::format("The {} changed from {} to {}.", item, base, candidate));
    if (kind != kRequestedSetting && kind != kSettingInForce) continue;
    std::vector<std::string>& settings = kind == kRequestedSetting ? requested : in_force;
    if (settings.size() < kShownSettings) {
      settings.push_back(fmt::format("{} from {} to {}", item, base.empty() ? "unset" : base,
                                     candidate.empty() ? "unset" : candidate));
    } else if (settings.size() == kShownSettings) {
      settings.emplace_back("and more");
    }
  }
  if (requested.empty()) requested = in_force;
  if (!requested.empty())
    notes.push_back(
        fmt::format("xrt.ini changed, and tracing costs time: {}.", fmt::join(requested, ", ")));
  if (const std::string shared = diff::SharedBinary({&before, &after}); !shared.empty()) {
    notes.push_back(fmt::format("The {} is the same, so look at {}its data or the machine.", shared,
                                shared == "xclbin" ? "the host program, " : ""));
  }
  return notes;
}

}  // namespace fabscope::history
