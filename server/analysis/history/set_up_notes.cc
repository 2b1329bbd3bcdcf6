#include "server/analysis/history/set_up_notes.h"

#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "server/analysis/diff/environments.h"

namespace fabscope::history {
namespace {

std::set<std::string> UuidsOf(const v1::Environment& environment) {
  std::set<std::string> uuids;
  for (const v1::Build& build : environment.builds()) uuids.insert(build.uuid());
  return uuids;
}

}  // namespace

std::vector<std::string> SetUpNotes(const v1::Environment& before, const v1::Environment& after) {
  constexpr size_t kShownSettings = 5;
  std::vector<std::string> notes;
  std::vector<std::string> requested;
  std::vector<std::string> in_force;
  const v1::Table differences = diff::CompareEnvironments({&before, &after});
  for (const RowView row : RowsOf(differences)) {
    std::string_view item = row.Text("item");
    const std::string& base = row.Text("base");
    const std::string& candidate = row.Text("candidate");
    if (item.ends_with(" version") && !base.empty() && !candidate.empty())
      notes.push_back(fmt::format("The {} changed from {} to {}.", item, base, candidate));
    std::vector<std::string>* settings = ConsumePrefix(item, "xrt.ini ")     ? &requested
                                         : ConsumePrefix(item, "in force: ") ? &in_force
                                                                             : nullptr;
    if (settings == nullptr || settings->size() > kShownSettings) continue;
    settings->push_back(settings->size() == kShownSettings
                            ? "and more"
                            : fmt::format("{} from {} to {}", item, base.empty() ? "unset" : base,
                                          candidate.empty() ? "unset" : candidate));
  }
  if (requested.empty()) requested = in_force;
  if (!requested.empty())
    notes.push_back(
        fmt::format("xrt.ini changed, and tracing costs time: {}.", fmt::join(requested, ", ")));
  const std::set<std::string> uuids = UuidsOf(before);
  if (!uuids.empty() && !uuids.contains("") && uuids == UuidsOf(after))
    notes.emplace_back(
        "The xclbin is the same, so look at the host program, its data or the machine.");
  return notes;
}

}  // namespace fabscope::history
