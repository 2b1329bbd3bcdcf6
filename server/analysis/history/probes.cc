#include "server/analysis/history/probes.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "server/analysis/history/baseline_counts.h"
#include "server/analysis/history/levels.h"
#include "server/analysis/history/points.h"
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

bool IsKnown(const Sides& sides) { return !Known(sides[0]).empty() && !Known(sides[1]).empty(); }

Sides KeepWhereKnown(Sides counts, const Sides& values) {
  for (size_t side = 0; side < counts.size(); ++side) {
    for (size_t run = 0; run < counts[side].size(); ++run) {
      if (!std::isfinite(values[side][run])) counts[side][run] = NAN;
    }
  }
  return counts;
}

template <typename Operation>
void Apply(Operation operation, const Sides& counts, Sides& values) {
  for (size_t side = 0; side < values.size(); ++side)
    std::ranges::transform(values[side], counts[side], values[side].begin(), operation);
}

class ProbeGatherer {
 public:
  ProbeGatherer(const RunHistory& candidates, const RunHistory& baseline)
      : candidates_(candidates),
        baseline_(baseline),
        commits_(baseline.runs),
        accepted_(AcceptedPlaces(baseline, commits_)),
        enqueues_{EnqueuesOf(candidates), EnqueuesOf(baseline)} {}

  Sides Of(const SeriesKey& key) const {
    return {ColumnOf(candidates_, key), ColumnOf(baseline_, key)};
  }

  Probe Gather(SeriesKey key, const Traits& traits) const {
    key = WithoutOverlap(key);
    const MetricKind kind = KindOfMetric(key.metric, key.source);
    Probe probe{key, traits};
    Sides values = Of(key);
    const auto ended_well = [](const v1::Run& run) { return run.status() == v1::RUN_STATUS_OK; };
    for (size_t run = 0; run < values[0].size(); ++run) {
      if (!ended_well(candidates_.runs[run]) && std::ranges::any_of(candidates_.runs, ended_well))
        values[0][run] = NAN;
    }
    std::set<size_t> starts = accepted_;
    const Sides counts = KeepWhereKnown(CountsOf(key, kind), values);
    if (IsKnown(counts)) WeighByCounts(counts, kind.work, values, starts, probe);
    // Enqueues stood in for the unit's calls, and would be misread as them.
    if (kind.work == Work::kWorkGroups && HasUsualEnqueues() && probe.calls)
      probe.calls->work = Work::kEnqueues;
    probe.candidates = Known(values[0]);
    std::vector<RunFigure> figures;
    for (size_t run = 0; run < values[1].size(); ++run) {
      if (std::isfinite(values[1][run])) figures.push_back({run, values[1][run]});
    }
    FindLevels(baseline_, commits_, figures, std::move(starts), candidates_.runs.back().binary_id(),
               probe);
    probe.call_noise = CallNoise(key, kind);
    const double calls = probe.per_call ? Median(Known(counts[0])) : 1;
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

  BaselineCounts BaselineCountsOf(const Column& column) const {
    std::vector<RunCount> counts;
    for (size_t run = 0; run < column.size(); ++run) {
      if (std::isfinite(column[run])) counts.push_back({commits_.PlaceOf(run), column[run]});
    }
    return {counts, accepted_.empty() ? 0 : *accepted_.rbegin()};
  }

  bool HasUsualEnqueues() const {
    if (!IsKnown(enqueues_)) return false;
    const BaselineCounts counts = BaselineCountsOf(enqueues_[1]);
    return !counts.varies() && std::ranges::all_of(Known(enqueues_[0]), [&](double count) {
      return count == counts.usual();
    });
  }

  // Of what the figure grows with. All NaN if there is no such thing.
  Sides CountsOf(const SeriesKey& key, const MetricKind& kind) const {
    // The same enqueues in other work groups are the same work.
    if (kind.work == Work::kEnqueues || (kind.work == Work::kWorkGroups && HasUsualEnqueues()))
      return enqueues_;
    return Of(Sibling(key, kind.work == Work::kUnknown ? "" : kind.calls.count));
  }

  void WeighByCounts(const Sides& counts, Work work, Sides& values, std::set<size_t>& starts,
                     Probe& probe) const {
    const BaselineCounts known = BaselineCountsOf(counts[1]);
    const std::vector<double> repeats = Known(counts[0]);
    const double oddest = std::ranges::max(
        repeats, {}, [&](double count) { return std::abs(count - known.usual()); });
    const bool is_natural = known.varies() || (oddest != known.usual() && known.Tolerates(oddest));
    const double fewest = std::ranges::min(repeats);
    if (is_natural && fewest > 0 && !known.IsFarBelow(fewest)) {
      // A device's time includes costs that less work does not shrink.
      probe.per_call = work == Work::kEnqueues ? Median(repeats) > Median(Known(counts[1]))
                                               : work != Work::kMeanOfCalls;
      if (probe.per_call) Apply(std::divides(), counts, values);
      return;
    }
    const double count = is_natural ? fewest : oddest;
    probe.calls = ProbeCalls{.baseline = known.usual(), .candidate = count, .work = work};
    for (const auto& [place, held] : known.held()) {
      if (place != known.held().begin()->first) starts.insert(place);
    }
    for (size_t run = 0; run < counts[1].size(); ++run) {
      if (!known.Holds({commits_.PlaceOf(run), counts[1][run]})) values[1][run] = NAN;
    }
    if (!probe.calls->differ()) return;
    // As with a repeat that failed, one that did other work decides.
    for (size_t run = 0; run < counts[0].size(); ++run) {
      if (counts[0][run] != count) values[0][run] = NAN;
    }
    if (work == Work::kMeanOfCalls) Apply(std::multiplies(), counts, values);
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
  std::set<size_t> accepted_;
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
