#include "server/analysis/diff/environments.h"

#include <absl/strings/str_join.h>

#include "base/enum_words.h"
#include "server/analysis/summary/metrics.h"

namespace fabscope::diff {
namespace {

constexpr int kMaxDifferences = 1000;

// By rank and label.
using Facts = std::map<std::pair<int, std::string>, std::string>;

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

Facts FactsOf(const v1::Environment& environment) {
  Facts facts;
  for (const auto& [label, value] : std::initializer_list<std::pair<const char*, std::string>>{
           {"target", WordOf(environment.target())},
           {"platform", DerivePlatform(environment)},
           {"tool version", environment.tool_version()},
           {"XRT version", environment.xrt_version()},
           {"application", environment.application()},
           {"xclbin", OfBuilds(environment, &v1::Build::xclbin)},
           {"xclbin UUID", OfBuilds(environment, &v1::Build::uuid)},
           {"linker version", OfBuilds(environment, &v1::Build::tool_version)},
           {"link command", OfBuilds(environment, &v1::Build::command_line)}}) {
    facts[{static_cast<int>(facts.size()), label}] = value;
  }
  const auto rank = static_cast<int>(facts.size());
  for (const auto& [key, value] : environment.requested_settings())
    facts[{rank, "xrt.ini " + key}] = value;
  for (const auto& [key, value] : environment.settings())
    facts[{rank + 1, "in force: " + key}] = value;
  return facts;
}

}  // namespace

v1::Table CompareEnvironments(Both<const v1::Environment*> environments) {
  v1::Table table = MakeTable("environment", "Differences in set-up", v1::SOURCE_UNSPECIFIED,
                              {{"item", "Item"}, {"base", "Base"}, {"candidate", "Candidate"}});
  // With one side's settings unknown, each of the other's would pass for a difference.
  Both<v1::Environment> comparable = {*environments[kBase], *environments[kCandidate]};
  for (const Side side : kSides) {
    const v1::Environment& other = *environments[OtherSide(side)];
    if (other.requested_settings().empty() && !comparable[side].requested_settings().empty()) {
      AddRow(table, {"xrt.ini", side == kBase ? Cell("uploaded") : Cell(),
                     side == kBase ? Cell() : Cell("uploaded")});
      comparable[side].clear_requested_settings();
    }
    if (other.settings().empty()) comparable[side].clear_settings();
  }
  std::map<Facts::key_type, Both<std::string>> joined;
  for (const Side side : kSides) {
    for (auto& [key, value] : FactsOf(comparable[side])) joined[key][side] = std::move(value);
  }
  for (const auto& [key, values] : joined) {
    if (values[kBase] == values[kCandidate]) continue;
    const auto cell = [&](Side side) { return values[side].empty() ? Cell() : Cell(values[side]); };
    if (table.rows_size() < kMaxDifferences) {
      AddRow(table, {key.second, cell(kBase), cell(kCandidate)});
    } else {
      table.set_omitted_rows(table.omitted_rows() + 1);
    }
  }
  return table;
}

}  // namespace fabscope::diff
