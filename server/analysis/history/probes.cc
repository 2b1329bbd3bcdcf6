#include "server/analysis/history/probes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "server/analysis/history/points.h"
#include "server/analysis/history/shifts.h"
#include "server/analysis/history/statistics.h"
#include "server/catalog/catalog.h"
#include "server/catalog/reported.h"
#include "server/catalog/xrt.h"

namespace fabscope::history {
namespace {

using catalog::KindOfMetric;
using catalog::MetricKind;
using catalog::Work;

constexpr double kHostJitterMs = 0.05;

// By run; NaN where it has no good figure.
using Column = std::vector<double>;

std::vector<double> Known(Column column) {
  std::erase_if(column, [](double value) { return !std::isfinite(value); });
  return column;
}

void Fill(const std::vector<RunFigure>& figures, Column& column) {
  for (const RunFigure& figure : figures) {
    if (figure.quality == v1::QUALITY_GOOD) column[figure.run] = figure.value;
  }
}

Column ColumnOf(const RunHistory& history, const SeriesKey& key) {
  Column column(history.runs.size(), NAN);
  // A machine with several cards of one kind gives a job any of them.
  if (KindOfMetric(key.metric, key.source).subjects_are_cards) {
    for (auto other = history.series.lower_bound({key.metric});
         other != history.series.end() && other->first.metric == key.metric; ++other) {
      if (other->first.source == key.source &&
          WithoutDeviceIndex(other->first.subject) == WithoutDeviceIndex(key.subject))
        Fill(other->second, column);
    }
  }
  if (const auto found = history.series.find(key); found != history.series.end())
    Fill(found->second, column);
  return column;
}

// Of all kernels together.
Column EnqueuesOf(const RunHistory& history) {
  Column most(history.runs.size(), NAN);
  for (const v1::Source source : {v1::SOURCE_REPORTED, v1::SOURCE_TRACE, v1::SOURCE_USER}) {
    std::map<size_t, double> sums;
    for (const auto& [key, figures] : history.series) {
      if (key.metric != metric_id::kKernelEnqueues || key.source != source) continue;
      for (const RunFigure& figure : figures) sums[figure.run] += figure.value;
    }
    for (const auto& [run, sum] : sums) most[run] = std::fmax(most[run], sum);
  }
  return most;
}

// Another metric of the same subject and source.
SeriesKey Sibling(SeriesKey key, std::string_view metric) {
  key.metric = metric;
  return key;
}

bool AddsUpCalls(const MetricKind& kind) {
  return kind.work == Work::kCalls || kind.work == Work::kWorkGroups;
}

// The candidates, then the baseline.
using Sides = std::array<Column, 2>;

bool Varies(const Sides& counts) {
  std::set<double> seen;
  for (const Column& side : counts) std::ranges::copy(Known(side), std::inserter(seen, seen.end()));
  return seen.size() > 1;
}

bool IsKnown(const Sides& sides) { return !Known(sides[0]).empty() && !Known(sides[1]).empty(); }

class ProbeGatherer {
 public:
  ProbeGatherer(const RunHistory& candidates, const RunHistory& baseline)
      : candidates_(candidates),
        baseline_(baseline),
        commits_(baseline.runs),
        enqueues_{EnqueuesOf(candidates), EnqueuesOf(baseline)} {}

  Sides Of(const SeriesKey& key) const {
    return {ColumnOf(candidates_, key), ColumnOf(baseline_, key)};
  }

  Probe Gather(SeriesKey key, const Traits& traits) const {
    key = WithoutOverlap(key);
    const MetricKind kind = KindOfMetric(key.metric, key.source);
    Probe probe{key, traits};
    Sides values = Of(key);
    double calls = 1;
    if (const std::optional<Sides> counts = DifferingCounts(key, kind, values)) {
      probe.per_call = true;
      calls = Median(Known(counts->front()));
      for (size_t side = 0; side < values.size(); ++side)
        std::ranges::transform(values[side], (*counts)[side], values[side].begin(), std::divides());
    }
    const auto ended_well = [](const v1::Run& run) { return run.status() == v1::RUN_STATUS_OK; };
    for (size_t run = 0; run < values[0].size(); ++run) {
      if (!ended_well(candidates_.runs[run]) && std::ranges::any_of(candidates_.runs, ended_well))
        values[0][run] = NAN;
    }
    probe.candidates = Known(values[0]);
    probe.earlier_levels = LevelsOf(values[1]);
    if (!probe.earlier_levels.empty()) {
      probe.baseline = std::move(probe.earlier_levels.back());
      probe.earlier_levels.pop_back();
    }
    probe.call_noise = CallNoise(key, kind);
    if (kind.has_jitter) probe.jitter = kHostJitterMs / std::max(calls, 1.0);
    return probe;
  }

 private:
  // The key itself, unless its calls overlap. Each then includes its wait for the others, which
  // grows as a design improves, so the metric that counts an overlap once takes its place.
  SeriesKey WithoutOverlap(const SeriesKey& key) const {
    const std::string_view substitute = KindOfMetric(key.metric, key.source).without_overlap;
    if (substitute.empty()) return key;
    const SeriesKey traced{key.metric, key.subject, v1::SOURCE_TRACE};
    const Sides total = Of(traced);
    const Sides busy = Of(Sibling(traced, substitute));
    const auto overlap = [&](size_t side) {
      return !std::ranges::equal(total[side], busy[side],
                                 [](double all, double once) { return !(all > 1.02 * once); });
    };
    const bool overlaps = IsKnown(busy) && (overlap(0) || overlap(1));
    return overlaps ? Sibling(traced, substitute) : key;
  }

  std::optional<Sides> DifferingCounts(const SeriesKey& key, const MetricKind& kind,
                                       const Sides& values) const {
    if (!IsKnown(values)) return std::nullopt;
    if (kind.work == Work::kEnqueues) {
      // It includes costs that less work does not shrink, so only more work excuses it.
      const bool does_more =
          IsKnown(enqueues_) && Median(Known(enqueues_[0])) > Median(Known(enqueues_[1]));
      return does_more ? std::optional(enqueues_) : std::nullopt;
    }
    if (!AddsUpCalls(kind)) return std::nullopt;
    // The same enqueues in other work groups are the same work.
    if (kind.work == Work::kWorkGroups && IsKnown(enqueues_) && !Varies(enqueues_))
      return std::nullopt;
    Sides counts = Of(Sibling(key, kind.calls.count));
    return IsKnown(counts) && Varies(counts) ? std::optional(std::move(counts)) : std::nullopt;
  }

  // Each shift and each accepted run starts a level. None is empty.
  std::vector<std::vector<double>> LevelsOf(const Column& column) const {
    std::vector<RunFigure> figures;
    for (size_t run = 0; run < column.size(); ++run) {
      if (std::isfinite(column[run])) figures.push_back({run, column[run]});
    }
    const std::vector<SeriesPoint> points = commits_.PointsOf(figures);
    std::set<size_t> starts = {0};
    for (const LevelShift& shift : FindShifts(ValuesOf(points)))
      starts.insert(points[shift.index].place);
    for (size_t run = 0; run < baseline_.runs.size(); ++run) {
      if (baseline_.runs[run].review() == v1::REVIEW_ACCEPTED) starts.insert(commits_.PlaceOf(run));
    }
    std::map<size_t, std::vector<double>> by_start;
    for (const RunFigure& figure : figures)
      by_start[*std::prev(starts.upper_bound(commits_.PlaceOf(figure.run)))].push_back(
          figure.value);
    std::vector<std::vector<double>> levels;
    levels.reserve(by_start.size());
    for (auto& [start, values] : by_start) levels.push_back(std::move(values));
    return levels;
  }

  // No variance is greater than (max - mean) (mean - min).
  std::optional<double> CallNoise(const SeriesKey& key, const MetricKind& kind) const {
    if (!AddsUpCalls(kind)) return std::nullopt;
    const Sides calls = Of(Sibling(key, kind.calls.count));
    const Sides mean = Of(Sibling(key, kind.calls.mean));
    const Sides least = Of(Sibling(key, kind.calls.least));
    const Sides most = Of(Sibling(key, kind.calls.greatest));
    double variance = 0;
    for (size_t side = 0; side < calls.size(); ++side) {
      Column of_means(calls[side].size(), NAN);
      for (size_t run = 0; run < of_means.size(); ++run) {
        if (calls[side][run] < 3) continue;
        of_means[run] = std::abs((most[side][run] / mean[side][run] - 1) *
                                 (1 - least[side][run] / mean[side][run])) /
                        calls[side][run];
      }
      if (Known(of_means).empty()) return std::nullopt;
      variance += Median(Known(of_means));
    }
    return std::sqrt(variance);
  }

  const RunHistory& candidates_;
  const RunHistory& baseline_;
  Commits commits_;
  Sides enqueues_;
};

}  // namespace

std::vector<Probe> GatherProbes(const RunHistory& candidates, const RunHistory& baseline,
                                const v1::Policy& policy) {
  const ProbeGatherer gatherer(candidates, baseline);
  std::map<std::pair<std::string, std::string>, std::map<v1::Source, size_t>> sources;
  for (const auto& [key, figures] : candidates.series) {
    if (!TraitsOf(key, policy).gated) continue;
    const Sides values = gatherer.Of(key);
    // A source that both sides have beats any that one lacks.
    sources[{key.metric, key.subject}][key.source] =
        Known(values[0]).empty() ? 0 : 1 + 2 * Known(values[1]).size();
  }
  std::vector<Probe> probes;
  std::set<SeriesKey> taken;
  for (const auto& [name, counts] : sources) {
    const SeriesKey key{name.first, name.second, ChooseSource(counts)};
    Probe probe = gatherer.Gather(key, TraitsOf(key, policy));
    probe.traits = WithSettings(probe.traits, probe.key, policy);
    if (probe.traits.gated && taken.insert(probe.key).second) probes.push_back(std::move(probe));
  }
  return probes;
}

}  // namespace fabscope::history
