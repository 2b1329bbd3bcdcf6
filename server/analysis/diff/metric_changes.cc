#include "server/analysis/diff/metric_changes.h"

#include <set>

#include "server/model/reported.h"

namespace fabscope::diff {
namespace {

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
