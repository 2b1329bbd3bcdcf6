#include "server/analysis/diff/summary_changes.h"

#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope::diff {
namespace {

// The cells of `column` in both runs, by the text of the column `key`, in the order of first
// appearance.
std::vector<std::pair<std::string, Both<double>>> JoinRows(const Both<Tables>& tables,
                                                           std::string_view table,
                                                           std::string_view key,
                                                           std::string_view column) {
  std::vector<std::pair<std::string, Both<double>>> joined;
  for (const Side side : kSides) {
    for (const RowView row : RowsOf(tables[side], table)) {
      auto found = std::ranges::find_if(
          joined, [&](const auto& entry) { return entry.first == row.Text(key); });
      if (found == joined.end()) found = joined.insert(found, {row.Text(key), {}});
      found->second[side] = row.Number(column).value_or(NAN);
    }
  }
  return joined;
}

std::vector<PhaseChange> PhasesOf(const Both<Tables>& traced, std::string_view table) {
  std::vector<PhaseChange> phases;
  for (const auto& [name, ms] : JoinRows(traced, table, column_id::kPhase, column_id::kTimeMs)) {
    phases.push_back({name, Change::OfFigure({std::round(ms[kBase] * kNsPerMs),
                                              std::round(ms[kCandidate] * kNsPerMs)},
                                             kOverallRatio, kHostJitterNs)});
  }
  return phases;
}

std::vector<PhaseChange> PhasesOfExtents(const DiffPlan& plan, Both<Extent> extents) {
  Both<double> before{};
  Both<double> spanned{};
  for (const Side side : kSides) {
    const Selection& selection = plan.selections[side];
    if (extents[side].start > extents[side].end) return {};
    const int64_t start = std::max(extents[side].start, selection.start);
    before[side] =
        static_cast<double>(start - (selection.start == INT64_MIN ? 0 : selection.start));
    spanned[side] = static_cast<double>(std::min(extents[side].end, selection.end) - start);
  }
  return {{"before the first span", Change::OfFigure(before, kOverallRatio)},
          {std::string(kSpannedPhase), Change::OfFigure(spanned, kOverallRatio)}};
}

}  // namespace

void ComparePhases(const Both<Tables>& traced, Both<Extent> extents, Evidence& evidence) {
  const auto has = [&](std::string_view table) {
    return [&traced, table](Side side) { return FindTable(traced[side], table) != nullptr; };
  };
  if (!std::ranges::all_of(kSides, has(table_id::kWallTime)) ||
      std::ranges::none_of(kSides, has(table_id::kActiveWindow))) {
    evidence.wall_time = PhasesOfExtents(evidence.plan, extents);
    return;
  }
  evidence.wall_time = PhasesOf(traced, table_id::kWallTime);
  evidence.active_window = PhasesOf(traced, table_id::kActiveWindow);
  const Both<double> active_ns = evidence.Phase(kActivePhase).values;
  const auto per_second = [&](Both<double> amounts) {
    return Change::OfFigure({1e9 * amounts[kBase] / active_ns[kBase],
                             1e9 * amounts[kCandidate] / active_ns[kCandidate]},
                            kOverallRatio);
  };
  const auto megabytes =
      JoinRows(traced, table_id::kHostTransfers, column_id::kDirection, column_id::kTotalMb);
  for (const auto& [direction, counts] :
       JoinRows(traced, table_id::kHostTransfers, column_id::kDirection, column_id::kTransfers)) {
    const Both<double> data = megabytes[evidence.transfers.size()].second;
    evidence.transfers.push_back({direction, Change::OfCount(counts),
                                  Change::OfFigure(data, kSupportedRatio), per_second(counts),
                                  per_second(data)});
  }
}

}  // namespace fabscope::diff
