#include "server/analysis/diff/summary_changes.h"

#include <set>

#include "server/model/clock.h"
#include "server/model/reported.h"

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
  for (const auto& [name, ms] : JoinRows(traced, table, "phase", "time_ms")) {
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

bool StartsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

Change ChangeOfMetric(std::string_view name, v1::Source source, Both<double> values) {
  if (std::isnan(values[kBase] + values[kCandidate])) return {values, true};
  if (source == v1::SOURCE_USER) return Change::OfFigure(values, kSupportedRatio);
  const std::string_view figure = name.substr(name.find('.') + 1);
  if (StartsWithAny(figure, {"calls", "enqueues", "transfers", "count", "clock", "lut", "reg",
                             "bram", "dsp", "uram"}) ||
      name.starts_with("clock."))
    return Change::OfCount(values);
  if (StartsWithAny(figure, {"min", "max", "p9", "peak"}))
    return Change::OfFigure(values, kUnsupportedRatio);
  return Change::OfFigure(values, name.starts_with("cu.") ? kSupportedRatio : kOverallRatio);
}

// The design's own figures come before the host's.
size_t RankOfMetric(const MetricChange& metric) {
  constexpr std::array<std::string_view, 7> kFamilies = {"cu.",    "kernel.",   "dpu.", "device.",
                                                         "range.", "transfer.", "port."};
  if (metric.source == v1::SOURCE_USER) return 0;
  return 1 +
         (std::ranges::find_if(
              kFamilies, [&](std::string_view family) { return metric.name.starts_with(family); }) -
          kFamilies.begin());
}

std::string CommonSubject(const DiffPlan& plan, Side side, const v1::Metric& metric) {
  const bool of_only_device = StartsWithAny(metric.name(), {"device.", "power."}) &&
                              std::ranges::all_of(kSides, [&](Side each) {
                                return plan.profile(each).environment().devices_size() == 1;
                              });
  return of_only_device ? std::string(WithoutDeviceIndex(metric.subject()))
                        : plan.vocabulary.Common(side, metric.subject());
}

}  // namespace

void ComparePhases(const Both<Tables>& traced, Both<Extent> extents, Evidence& evidence) {
  const auto has = [&](std::string_view table) {
    return [&traced, table](Side side) { return FindTable(traced[side], table) != nullptr; };
  };
  if (!std::ranges::all_of(kSides, has("wall_time")) ||
      std::ranges::none_of(kSides, has("active_window"))) {
    evidence.wall_time = PhasesOfExtents(evidence.plan, extents);
    return;
  }
  evidence.wall_time = PhasesOf(traced, "wall_time");
  evidence.active_window = PhasesOf(traced, "active_window");
  const Both<double> active_ns = evidence.Phase(kActivePhase).values;
  const auto per_second = [&](Both<double> amounts) {
    return Change::OfFigure({1e9 * amounts[kBase] / active_ns[kBase],
                             1e9 * amounts[kCandidate] / active_ns[kCandidate]},
                            kOverallRatio);
  };
  const auto megabytes = JoinRows(traced, "host_transfers", "direction", "total_mb");
  for (const auto& [direction, counts] :
       JoinRows(traced, "host_transfers", "direction", "transfers")) {
    const Both<double> data = megabytes[evidence.transfers.size()].second;
    evidence.transfers.push_back({direction, Change::OfCount(counts),
                                  Change::OfFigure(data, kSupportedRatio), per_second(counts),
                                  per_second(data)});
  }
}

std::vector<MetricChange> CompareMetrics(
    const DiffPlan& plan, const Both<std::vector<v1::Metric>>& metrics,
    const google::protobuf::RepeatedPtrField<std::string>& subjects) {
  // By name and subject, then by source.
  std::map<std::pair<std::string, std::string>, std::map<v1::Source, Both<const v1::Metric*>>>
      figures;
  Both<std::set<std::pair<std::string_view, v1::Source>>> measured;
  for (const Side side : kSides) {
    for (const v1::Metric& metric : metrics[side]) {
      const bool beyond_trace =
          metric.source() == v1::SOURCE_USER || metric.name().starts_with("power.") ||
          (metric.source() == v1::SOURCE_REPORTED &&
           StartsWithAny(metric.name(), {"cu.", "port.", "dpu.", "build.", "plio.", "tile.",
                                         "design.", "clock."}));
      // Functions have a table of their own, with all of them.
      if ((plan.has_traces && !beyond_trace) ||
          (metric.name().starts_with("function.") && metric.source() != v1::SOURCE_USER))
        continue;
      figures[{metric.name(), CommonSubject(plan, side, metric)}][metric.source()][side] = &metric;
      measured[side].emplace(metric.name(), metric.source());
    }
  }
  std::vector<MetricChange> changes;
  for (const auto& [key, by_source] : figures) {
    const auto& [name, subject] = key;
    // One that both have, and that is not known to be wrong.
    const auto& [source, pair] = *std::ranges::max_element(by_source, {}, [](const auto& entry) {
      const auto& [base, candidate] = entry.second;
      return base == nullptr || candidate == nullptr ? 0
             : base->quality() == v1::QUALITY_WRONG || candidate->quality() == v1::QUALITY_WRONG
                 ? 1
                 : 2;
    });
    MetricChange change{name, subject, source};
    bool is_chosen = false;
    bool is_comparable = true;
    for (const Side side : kSides) {
      // A figure that one run never measured has not gone away.
      is_comparable =
          is_comparable && (source == v1::SOURCE_USER || measured[side].contains({name, source}));
      if (pair[side] == nullptr) continue;
      change.value.values[side] = pair[side]->value();
      is_chosen = is_chosen || MatchesAny(pair[side]->subject(), subjects);
      if (change.caveat.empty()) change.caveat = pair[side]->caveat();
    }
    change.value = ChangeOfMetric(name, source, change.value.values);
    if (is_chosen && is_comparable) changes.push_back(std::move(change));
  }
  std::ranges::stable_sort(changes, {}, [](const MetricChange& change) {
    const bool is_total = change.name.ends_with(".total_ms") && change.value.is_known();
    return std::tuple(!change.value.changed, RankOfMetric(change),
                      is_total ? -std::abs(change.value.difference()) : 0);
  });
  return changes;
}

}  // namespace fabscope::diff
