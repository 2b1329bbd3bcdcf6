#include "server/analysis/diff/metric_changes.h"

#include <set>

#include "server/catalog/build.h"
#include "server/catalog/reported.h"

namespace fabscope::diff {
namespace {

using catalog::BesideTraces;
using catalog::KindOfMetric;
using catalog::MetricKind;

Change ChangeOfMetric(const MetricKind& kind, Both<double> values) {
  if (std::isnan(values[kBase] + values[kCandidate])) return {values, true};
  switch (kind.noise) {
    case catalog::Noise::kNone:
      return Change::OfCount(values);
    case catalog::Noise::kSmall:
      return Change::OfFigure(values, kSupportedRatio);
    case catalog::Noise::kUsual:
      return Change::OfFigure(values, kOverallRatio);
    case catalog::Noise::kLarge:
      break;
  }
  return Change::OfFigure(values, kUnsupportedRatio);
}

bool IsListed(const DiffPlan& plan, const MetricKind& kind, v1::Source source) {
  if (kind.beside_traces == BesideTraces::kNever) return false;
  if (!plan.has_traces || kind.beside_traces == BesideTraces::kAlways) return true;
  return kind.beside_traces == BesideTraces::kIfReported && source == v1::SOURCE_REPORTED;
}

std::string CommonSubject(const DiffPlan& plan, Side side, const MetricKind& kind,
                          const std::string& subject) {
  const bool has_one_card_each = std::ranges::all_of(
      kSides, [&](Side each) { return plan.profile(each).environment().devices_size() == 1; });
  if (kind.subjects_are_cards && has_one_card_each) return std::string(WithoutDeviceIndex(subject));
  return plan.vocabulary.Common(side, subject);
}

// The metrics of stages that differ between the runs.
std::set<std::string_view> UnlikeStages(const Both<std::vector<v1::Metric>>& metrics) {
  std::set<std::string_view> unlike;
  for (const catalog::MetricGroup& group : catalog::BuildSection().metric_groups) {
    const auto base = std::ranges::find(metrics[kBase], group.stage_metric, &v1::Metric::name);
    const auto candidate =
        std::ranges::find(metrics[kCandidate], group.stage_metric, &v1::Metric::name);
    if (base != metrics[kBase].end() && candidate != metrics[kCandidate].end() &&
        base->value() != candidate->value())
      unlike.insert(group.stage_metric);
  }
  return unlike;
}

// Best is a source that both runs have, and that is not known to be wrong.
int WorthOfPair(const Both<const v1::Metric*>& pair) {
  if (pair[kBase] == nullptr || pair[kCandidate] == nullptr) return 0;
  const bool is_wrong = pair[kBase]->quality() == v1::QUALITY_WRONG ||
                        pair[kCandidate]->quality() == v1::QUALITY_WRONG;
  return is_wrong ? 1 : 2;
}

}  // namespace

std::vector<MetricChange> CompareMetrics(
    const DiffPlan& plan, const Both<std::vector<v1::Metric>>& metrics,
    const google::protobuf::RepeatedPtrField<std::string>& subjects) {
  // By name and subject, then by source.
  std::map<std::pair<std::string, std::string>, std::map<v1::Source, Both<const v1::Metric*>>>
      figures;
  Both<std::set<std::pair<std::string_view, v1::Source>>> measured;
  const std::set<std::string_view> unlike_stages = UnlikeStages(metrics);
  for (const Side side : kSides) {
    for (const v1::Metric& metric : metrics[side]) {
      const MetricKind kind = KindOfMetric(metric.name(), metric.source());
      if (!IsListed(plan, kind, metric.source())) continue;
      if (!kind.stage_metric.empty() && unlike_stages.contains(kind.stage_metric)) continue;
      const std::string subject = CommonSubject(plan, side, kind, metric.subject());
      figures[{metric.name(), subject}][metric.source()][side] = &metric;
      measured[side].emplace(metric.name(), metric.source());
    }
  }
  std::vector<MetricChange> changes;
  for (const auto& [key, by_source] : figures) {
    const auto& [name, subject] = key;
    const auto& [source, pair] = *std::ranges::max_element(
        by_source, {}, [](const auto& entry) { return WorthOfPair(entry.second); });
    MetricChange change{
        .name = name, .subject = subject, .source = source, .kind = KindOfMetric(name, source)};
    bool is_chosen = false;
    bool is_comparable = true;
    for (const Side side : kSides) {
      // A figure that one run never measured has not gone away.
      is_comparable =
          is_comparable && (source == v1::SOURCE_USER || measured[side].contains({name, source}));
      if (pair[side] == nullptr) continue;
      change.value.values[side] = pair[side]->value();
      is_chosen = is_chosen || MatchesAny(pair[side]->subject(), subjects);
      if (pair[side]->better() != v1::BETTER_UNSPECIFIED) change.kind.better = pair[side]->better();
      if (change.caveat.empty()) change.caveat = pair[side]->caveat();
    }
    change.value = ChangeOfMetric(change.kind, change.value.values);
    if (is_chosen && is_comparable) changes.push_back(std::move(change));
  }
  std::ranges::stable_sort(changes, {}, [](const MetricChange& change) {
    const bool is_total = change.kind.is_total && change.value.is_known();
    return std::tuple(!change.value.changed, change.kind.diff_rank,
                      is_total ? -std::abs(change.value.difference()) : 0);
  });
  return changes;
}

}  // namespace fabscope::diff
