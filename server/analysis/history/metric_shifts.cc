#include "server/analysis/history/metric_shifts.h"

#include <algorithm>

#include "server/analysis/diff/change.h"
#include "server/analysis/history/builds.h"
#include "server/analysis/history/drifts.h"
#include "server/analysis/history/readings.h"
#include "server/analysis/history/statistics.h"
#include "server/catalog/xrt.h"

namespace fabscope::history {
namespace {

using catalog::Work;

// By place.
using CountsByPlace = std::map<size_t, double>;

class ShiftFinder {
 public:
  ShiftFinder(const RunHistory& history, const RunHistory& counts, const v1::Policy& policy)
      : counts_(counts), policy_(policy), commits_(history.runs) {
    std::map<v1::Source, CountsByPlace> sums;
    for (const auto& [key, figures] : counts.series) {
      if (key.metric != metric_id::kKernelEnqueues) continue;
      for (const SeriesPoint& point : commits_.PointsOf(figures))
        sums[key.source][point.place] += point.value;
    }
    for (auto& [source, of_source] : sums) enqueues_.merge(of_source);
  }

  void Add(const SeriesKey& key, const std::vector<RunFigure>& figures, MetricShifts& found) const {
    const std::vector<SeriesPoint> points = commits_.PointsOf(figures);
    if (std::ranges::adjacent_find(points, std::not_equal_to(), &SeriesPoint::value) ==
        points.end())
      return;
    ++found.varying;
    const Moves moves = FindMoves(ValuesOf(points));
    for (const LevelShift& level : moves.shifts)
      found.steps.push_back(Describe(key, level, points[level.index - 1], points[level.index]));
    for (const Drift& drift : moves.drifts) {
      const LevelShift level{.index = drift.start + 1,
                             .length = drift.steps(),
                             .before = drift.before,
                             .after = drift.after,
                             .surplus = drift.surplus,
                             .chance = drift.chance};
      found.drifts.push_back(Describe(key, level, points[drift.start], points[drift.last]));
      found.drifts.back().course = {.first_moved = points[level.index],
                                    .is_ongoing = drift.LastsToEndOf(points.size())};
    }
  }

 private:
  MetricShift Describe(const SeriesKey& key, const LevelShift& level, const SeriesPoint& previous,
                       const SeriesPoint& first) const {
    MetricShift shift{.key = &key,
                      .level = level,
                      .previous = previous,
                      .first = first,
                      .traits = TraitsOf(key, policy_),
                      .kind = catalog::KindOfMetric(key.metric, key.source)};
    shift.effect = shift.traits.EffectOf(shift.difference());
    const bool is_time = shift.kind.unit == "ms" && level.before > 0 && level.after > 0;
    if (is_time) WeighByWork(shift);
    return shift;
  }

  // Empty if the figure's work is not counted.
  CountsByPlace CountsOf(const MetricShift& shift) const {
    const SeriesKey& key = *shift.key;
    if (shift.kind.calls.count.empty())
      return key.source != v1::SOURCE_USER && shift.kind.lead ? enqueues_ : CountsByPlace();
    const auto own = counts_.series.find({shift.kind.calls.count, key.subject, key.source});
    CountsByPlace counts;
    if (own == counts_.series.end()) return counts;
    for (const SeriesPoint& point : commits_.PointsOf(own->second))
      counts[point.place] = point.value;
    return counts;
  }

  // The medians of the nearest few on each side. NaN where there are none.
  static diff::Change CountsAround(const MetricShift& shift, const CountsByPlace& counts) {
    constexpr size_t kNearest = 3;
    std::vector<double> before;
    for (auto at = std::reverse_iterator(counts.upper_bound(shift.previous.place));
         at != counts.rend() && before.size() < kNearest; ++at)
      before.push_back(at->second);
    std::vector<double> after;
    for (auto at = counts.lower_bound(shift.first.place);
         at != counts.end() && after.size() < kNearest; ++at)
      after.push_back(at->second);
    if (before.empty() || after.empty()) return {};
    return diff::Change::OfCount({Median(before), Median(after)});
  }

  // As in a diff, the time of each call and the total must agree where the count moved too.
  void WeighByWork(MetricShift& shift) const {
    const diff::Change count = CountsAround(shift, CountsOf(shift));
    const diff::Change time{{shift.level.before, shift.level.after}};
    // A count that varies by nature moves a little with every shift.
    if (!count.is_known() || !count.Exceeds(1 + shift.relative_size() / 4)) return;
    const bool is_total = shift.kind.lead || shift.kind.work == Work::kCalls;
    // The same enqueues in other work groups are the same work.
    const diff::Change enqueues = CountsAround(shift, enqueues_);
    const bool is_regrouped =
        shift.kind.work == Work::kWorkGroups && enqueues.is_known() && !enqueues.changed;
    if (is_regrouped) return;
    shift.calls = {count.values[diff::kBase], count.values[diff::kCandidate]};
    const diff::Change each = is_total ? time.Per(count, diff::kSupportedRatio) : time;
    const diff::Change total = is_total ? time
                                        : diff::Change{{shift.level.before * shift.calls->first,
                                                        shift.level.after * shift.calls->second}};
    if (!each.Exceeds(diff::kSupportedRatio) || !diff::SpeaksForItself(each, count, total))
      shift.effect = v1::EFFECT_NEUTRAL;
  }

  const RunHistory& counts_;
  const v1::Policy& policy_;
  Commits commits_;
  // Of all kernels together.
  CountsByPlace enqueues_;
};

}  // namespace

MetricShifts FindMetricShifts(const RunHistory& history, const RunHistory& counts,
                              const v1::Policy& policy) {
  const ShiftFinder finder(history, counts, policy);
  const Readings readings(history.runs);
  MetricShifts found;
  for (const auto& [key, figures] : history.series) {
    std::map<size_t, double> stages = StagesOf(counts, key);
    for (const std::vector<RunFigure>& read_alike : readings.Separate(key, figures)) {
      std::map<double, std::vector<RunFigure>> by_stage;
      for (const RunFigure& figure : read_alike)
        by_stage[stages.empty() ? 0 : stages[figure.run]].push_back(figure);
      for (const auto& [stage, alike] : by_stage) finder.Add(key, alike, found);
    }
  }
  return found;
}

}  // namespace fabscope::history
