#include "server/analysis/history/traits.h"

#include "base/text.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {

bool MatchesWhole(std::string_view text, std::string_view pattern) {
  const std::vector<std::string_view> parts = Split(pattern, '*');
  if (parts.size() == 1) return text == pattern;
  if (!text.starts_with(parts.front())) return false;
  size_t at = parts.front().size();
  for (size_t i = 1; i + 1 < parts.size(); ++i) {
    at = text.find(parts[i], at);
    if (at == std::string_view::npos) return false;
    at += parts[i].size();
  }
  return text.substr(at).ends_with(parts.back());
}

v1::Effect Traits::EffectOf(double difference) const {
  if (better == v1::BETTER_NEITHER) return v1::EFFECT_NEUTRAL;
  return (difference > 0) == (better == v1::BETTER_LOWER) ? v1::EFFECT_REGRESSION
                                                          : v1::EFFECT_IMPROVEMENT;
}

Traits TraitsOf(const SeriesKey& key, const v1::Policy& policy) {
  const catalog::MetricKind kind = catalog::KindOfMetric(key.metric, key.source);
  return WithSettings({.better = kind.better, .gated = kind.gated}, key, policy);
}

void DescribeSeries(const v1::Policy& policy, v1::Series& series) {
  const catalog::MetricKind kind = catalog::KindOfMetric(series.metric(), series.source());
  series.set_unit(std::string(kind.unit));
  series.set_prominence(kind.prominence);
  series.set_better(TraitsOf({series.metric(), series.subject(), series.source()}, policy).better);
}

void DescribeMetric(const v1::Policy& policy, v1::Metric& metric) {
  metric.set_unit(std::string(catalog::KindOfMetric(metric.name(), metric.source()).unit));
  metric.set_better(TraitsOf({metric.name(), metric.subject(), metric.source()}, policy).better);
}

Traits WithSettings(Traits traits, const SeriesKey& key, const v1::Policy& policy) {
  for (const v1::MetricSetting& setting : policy.metrics()) {
    if (!MatchesWhole(key.metric, setting.metric()) ||
        (setting.has_subject() && !MatchesWhole(key.subject, setting.subject())))
      continue;
    if (setting.better() != v1::BETTER_UNSPECIFIED) traits.better = setting.better();
    if (setting.has_gated()) traits.gated = setting.gated();
    if (setting.has_min_effect_pct()) traits.min_effect = setting.min_effect_pct() / 100;
  }
  traits.gated = traits.gated && traits.better != v1::BETTER_NEITHER;
  return traits;
}

}  // namespace fabscope::history
