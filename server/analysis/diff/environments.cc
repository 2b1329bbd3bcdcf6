#include "server/analysis/diff/environments.h"

#include <functional>
#include <map>

#include <absl/strings/str_join.h>

#include "base/enum_words.h"
#include "server/analysis/summary/metrics.h"

namespace fabscope::diff {
namespace {

constexpr int kMaxDifferences = 1000;

using DifferenceKind = SetUpDifference::Kind;
using Settings = google::protobuf::Map<std::string, std::string>;

// Values of one build each, joined in the order of the xclbins' names.
std::string OfBuilds(const v1::Environment& environment,
                     const std::string& (v1::Build::*field)() const) {
  std::map<std::string_view, std::string> values;
  for (const v1::Build& build : environment.builds()) {
    if (!(build.*field)().empty()) values[build.xclbin()] = (build.*field)();
  }
  return absl::StrJoin(values, ", ",
                       [](std::string* out, const auto& entry) { *out += entry.second; });
}

std::vector<SetUpDifference> FactsOfBoth(Both<const v1::Environment*> environments) {
  std::vector<SetUpDifference> facts;
  const auto add = [&](DifferenceKind kind, const char* item, const auto& value_of) {
    facts.push_back({.kind = kind,
                     .item = item,
                     .values = {std::invoke(value_of, *environments[kBase]),
                                std::invoke(value_of, *environments[kCandidate])}});
  };
  const auto of_builds = [](const std::string& (v1::Build::*field)() const) {
    return [field](const v1::Environment& environment) { return OfBuilds(environment, field); };
  };
  using enum DifferenceKind;
  add(kFact, "target", [](const v1::Environment& each) { return WordOf(each.target()); });
  add(kFact, "platform", DerivePlatform);
  add(kVersion, "tool version", &v1::Environment::tool_version);
  add(kVersion, "XRT version", &v1::Environment::xrt_version);
  add(kFact, "application", &v1::Environment::application);
  add(kFact, "xclbin", of_builds(&v1::Build::xclbin));
  add(kFact, "xclbin UUID", of_builds(&v1::Build::uuid));
  add(kFact, "link id", of_builds(&v1::Build::link_id));
  add(kVersion, "linker version", of_builds(&v1::Build::tool_version));
  add(kFact, "link command", of_builds(&v1::Build::command_line));
  return facts;
}

// With one side's settings unknown, each of the other's would pass for a difference.
void AddSettings(DifferenceKind kind, Both<const Settings*> settings,
                 std::vector<SetUpDifference>& list) {
  if (settings[kBase]->empty() || settings[kCandidate]->empty()) return;
  std::map<std::string, Both<std::string>> by_key;
  for (const Side side : kSides) {
    for (const auto& [key, value] : *settings[side]) by_key[key][side] = value;
  }
  for (auto& [key, values] : by_key)
    list.push_back({.kind = kind, .item = key, .values = std::move(values)});
}

std::string LabelOfDifference(const SetUpDifference& difference) {
  if (difference.kind == DifferenceKind::kRequestedSetting) return "xrt.ini " + difference.item;
  if (difference.kind == DifferenceKind::kSettingInForce) return "in force: " + difference.item;
  return difference.item;
}

}  // namespace

bool HaveSameXclbin(Both<const v1::Environment*> environments) {
  const auto of_both = [&environments](const std::string& (v1::Build::*field)() const) {
    return Both<std::string>{OfBuilds(*environments[kBase], field),
                             OfBuilds(*environments[kCandidate], field)};
  };
  const Both<std::string> uuids = of_both(&v1::Build::uuid);
  const Both<std::string> links = of_both(&v1::Build::link_id);
  const Both<std::string> packages = of_both(&v1::Build::package_id);
  // An old .info file may lie in the folder, but the ids come from what the run loaded.
  if (!links[kBase].empty() && !links[kCandidate].empty())
    return links[kBase] == links[kCandidate] && packages[kBase] == packages[kCandidate];
  return !uuids[kBase].empty() && uuids[kBase] == uuids[kCandidate];
}

std::vector<SetUpDifference> FindSetUpDifferences(Both<const v1::Environment*> environments) {
  const auto& [base, candidate] = environments;
  const auto upload_of = [](const v1::Environment& environment) {
    return environment.requested_settings().empty() ? "" : "uploaded";
  };
  std::vector<SetUpDifference> list = {
      {.item = "xrt.ini", .values = {upload_of(*base), upload_of(*candidate)}}};
  std::ranges::move(FactsOfBoth(environments), std::back_inserter(list));
  AddSettings(DifferenceKind::kRequestedSetting,
              {&base->requested_settings(), &candidate->requested_settings()}, list);
  AddSettings(DifferenceKind::kSettingInForce, {&base->settings(), &candidate->settings()}, list);
  std::erase_if(list, [](const SetUpDifference& each) {
    return each.values[kBase] == each.values[kCandidate];
  });
  return list;
}

v1::Table CompareEnvironments(Both<const v1::Environment*> environments) {
  v1::Table table = MakeTable("environment", "Differences in set-up", v1::SOURCE_UNSPECIFIED,
                              {{"item", "Item"}, {"base", "Base"}, {"candidate", "Candidate"}});
  const auto cell_of = [](const std::string& value) {
    return value.empty() ? Cell() : Cell(value);
  };
  for (const SetUpDifference& difference : FindSetUpDifferences(environments)) {
    if (table.rows_size() == kMaxDifferences) {
      table.set_omitted_rows(table.omitted_rows() + 1);
      continue;
    }
    AddRow(table, {LabelOfDifference(difference), cell_of(difference.values[kBase]),
                   cell_of(difference.values[kCandidate])});
  }
  return table;
}

}  // namespace fabscope::diff
