#include "server/analysis/diff/loop_changes.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "server/analysis/builds/findings.h"
#include "server/analysis/summary/build_metrics.h"
#include "server/model/loop_names.h"

namespace fabscope::diff {
namespace {

constexpr int kMaxLoopRows = 1000;

std::string CauseClause(const build::LoopFigures& loop) {
  const std::string cause = build::CauseText(*loop.pipeline);
  return cause.empty() ? "" : " (" + cause + ")";
}

WeighedFinding FindingOfLoop(const std::string& name, const build::LoopFigures& before,
                             const build::LoopFigures& after) {
  const double old_ii = before.ii.value_or(0);
  if (!after.ii)
    return {MakeFinding("loop", name, v1::EFFECT_NEUTRAL,
                        fmt::format("{} had an II of {:g}, and now has none.", name, old_ii))};
  // Fewer trips of more work each may well be the quicker.
  const bool has_same_trips = before.trip_count == after.trip_count;
  const Change ii{{old_ii, *after.ii}};
  const Change trips{{before.trip_count.value_or(NAN), after.trip_count.value_or(NAN)}};
  return {MakeFinding("loop", name, has_same_trips ? EffectOfTime(ii) : v1::EFFECT_NEUTRAL,
                      fmt::format("The II of {} went from {:g} to {:g}{}{}.", name, old_ii,
                                  *after.ii, ii.difference() > 0 ? CauseClause(after) : "",
                                  has_same_trips || !trips.is_known()
                                      ? ""
                                      : ", and its trips " + CountFromTo(trips))),
          std::abs(ii.difference()) * after.trip_count.value_or(1)};
}

WeighedFinding FindingOfDoubt(const std::string& name, const build::LoopFigures& loop,
                              const std::string& origin_name, const build::LoopFigures& origin) {
  const std::string ii =
      loop.ii ? fmt::format("an II of {:g}{}", *loop.ii, CauseClause(loop)) : "no II";
  return {MakeFinding("loop", name, v1::EFFECT_NEUTRAL,
                      fmt::format("{} has {}. Its function's loops changed, and nothing shows "
                                  "whether it is the one that had an II of {:g} as {}.",
                                  name, ii, origin.ii.value_or(0), origin_name))};
}

}  // namespace

LoopChanges CompareLoops(const build::BuildFacts& base, const build::BuildFacts& candidate) {
  const Both<std::map<std::string, build::LoopFigures>> loops = {build::LoopsByName(base),
                                                                 build::LoopsByName(candidate)};
  Both<build::MarkedLoops> marks;
  for (const Side side : kSides) {
    for (const auto& [name, figures] : loops[side])
      marks[side][name] = {.ii = figures.ii, .trip_count = figures.trip_count};
  }
  const build::LoopMatch match = build::MatchLoops(marks[kBase], marks[kCandidate]);
  v1::Table table = MakeTable("loops", "Loops that changed", v1::SOURCE_REPORTED,
                              {{"loop", "Loop"},
                               {"base_loop", "In the base"},
                               {"base_ii", "Base II"},
                               {"candidate_ii", "Candidate II"},
                               {"base_trip_count", "Base trips"},
                               {"candidate_trip_count", "Candidate trips"}});
  std::vector<WeighedFinding> found;
  std::set<std::string> added;
  for (const auto& [name, figures] : loops[kCandidate]) added.insert(name);
  for (const auto& [old_name, name] : match.later_names) {
    added.erase(name);
    const build::LoopFigures& before = loops[kBase].at(old_name);
    const build::LoopFigures& after = loops[kCandidate].at(name);
    if (before.ii == after.ii && before.trip_count == after.trip_count) continue;
    if (table.rows_size() < kMaxLoopRows)
      AddRow(table, {name, name == old_name ? Cell() : Cell(old_name), before.ii, after.ii,
                     before.trip_count, after.trip_count});
    if (before.ii && before.ii != after.ii) found.push_back(FindingOfLoop(name, before, after));
  }
  for (const auto& [name, origin] : match.possible_origins) {
    added.erase(name);
    if (!match.may_be_worse.contains(name)) continue;
    const build::LoopFigures& after = loops[kCandidate].at(name);
    if (table.rows_size() < kMaxLoopRows)
      AddRow(table, {name, "unknown", Cell(), after.ii, Cell(), after.trip_count});
    found.push_back(FindingOfDoubt(name, after, origin, loops[kBase].at(origin)));
  }
  for (const std::string& name : base.syntheses().empty() ? std::set<std::string>() : added) {
    const build::LoopFigures& after = loops[kCandidate].at(name);
    if (!build::MissesItsIi(*after.pipeline) ||
        !std::ranges::all_of(base.syntheses(), &build::Synthesis::has_all_modules))
      continue;
    if (table.rows_size() < kMaxLoopRows)
      AddRow(table, {name, "none", Cell(), after.ii, Cell(), after.trip_count});
    found.push_back({MakeFinding("loop", name, v1::EFFECT_NEUTRAL,
                                 fmt::format("{} is new, and misses its II with {:g}{}.", name,
                                             after.pipeline->ii(), CauseClause(after)))});
  }
  return {std::move(found), std::move(table)};
}

}  // namespace fabscope::diff
