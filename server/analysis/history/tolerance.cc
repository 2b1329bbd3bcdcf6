#include "server/analysis/history/tolerance.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "base/text.h"
#include "present/figures.h"
#include "present/history_text.h"
#include "server/analysis/history/statistics.h"
#include "server/analysis/history/work.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {
namespace {

// The least effects that fail: against statistics, against a few runs where something else vouches
// for the figure, and where nothing does.
constexpr double kLeastEffect = 0.03;
constexpr double kLeastSupportedEffect = 0.10;
constexpr double kLeastUnsupportedEffect = 0.25;
// Two outliers among three repeats move the median, so the best one must come this close too.
constexpr double kShareForBestRepeat = 0.75;

struct Bounds {
  double center = 0;
  // Either way.
  double margin = 0;
  // How much better than the center a recent run already was. Only beating that is an improvement.
  double lead = 0;
};

Bounds ByStatistics(const Probe& probe, const Noise& own, const Noise& common, double tail) {
  const double weight = own.variance < kLeastVariance ? 0 : common.freedom;
  const double freedom = own.freedom + weight;
  const double variance = (own.freedom * own.variance + weight * common.variance) / freedom;
  const double by_noise = CriticalValue(tail, freedom) * std::sqrt(variance * (1 + 1 / own.count));
  return {
      own.center,
      std::max(by_noise, ProbeScale(probe).StepOf(probe.traits.min_effect.value_or(kLeastEffect)))};
}

Bounds ByFewRuns(const Probe& probe) {
  const ProbeScale scale(probe);
  // The newest run says best where the figure stands. From three on, one lucky run does not.
  const ptrdiff_t newest = probe.baseline.size() < 3 ? 1 : 2;
  const std::vector<double> recent =
      scale.Sorted({probe.baseline.end() - newest, probe.baseline.end()});
  const bool is_counted_on_device = probe.key.source != v1::SOURCE_USER && probe.jitter == 0;
  const double effect = probe.traits.min_effect.value_or(
      is_counted_on_device || probe.call_noise ? kLeastSupportedEffect : kLeastUnsupportedEffect);
  const double level = Median(probe.baseline);
  const double by_jitter = level > 0 ? probe.jitter / level : 0;
  return {recent.back(),
          scale.StepOf(std::max({effect, 3 * probe.call_noise.value_or(0), by_jitter})),
          recent.back() - recent.front()};
}

void JudgeByBounds(const Probe& probe, const Bounds& bounds, v1::CheckResult& result) {
  const ProbeScale scale(probe);
  const std::vector<double> repeats = scale.Sorted(probe.candidates);
  const double middle = repeats[(repeats.size() - 1) / 2];
  result.set_baseline(scale.Back(bounds.center));
  const double limit = scale.Back(bounds.center + bounds.margin);
  if (std::isfinite(limit)) result.set_limit(limit);
  const double percent = 100 * ((result.value() - result.baseline()) / std::abs(result.baseline()));
  if (std::isfinite(percent)) result.set_change_pct(percent);
  result.set_detail("against " + Counted(std::ssize(probe.baseline), "run") +
                    (probe.is_of_one_binary         ? " of the same build"
                     : probe.earlier_levels.empty() ? ""
                                                    : " at this level"));
  const double bound = bounds.center + bounds.margin;
  if (middle > bound && repeats.front() > bounds.center + kShareForBestRepeat * bounds.margin)
    return result.set_outcome(v1::CHECK_OUTCOME_FAILED);
  const auto slow = std::ranges::count_if(repeats, [&](double repeat) { return repeat > bound; });
  const bool improves = slow == 0 && middle < bounds.center - bounds.lead - bounds.margin;
  result.set_outcome(improves ? v1::CHECK_OUTCOME_IMPROVED : v1::CHECK_OUTCOME_PASSED);
  if (slow == 0) return;
  result.set_slow_repeat(probe.traits.better == v1::BETTER_LOWER
                             ? std::ranges::max(probe.candidates)
                             : std::ranges::min(probe.candidates));
  result.set_detail(fmt::format("{}; the repeats disagree: {} of {} past the limit, at worst {}",
                                result.detail(), slow, repeats.size(),
                                Rounded(result.slow_repeat())));
}

// A tool computes such a figure, so repeats say nothing about its noise.
void JudgeByAllowance(const Probe& probe, const catalog::Allowance& allowance,
                      v1::CheckResult& result) {
  constexpr size_t kRecent = 5;
  const double sign = probe.traits.better == v1::BETTER_LOWER ? 1 : -1;
  const auto recent = std::span(probe.baseline).last(std::min(probe.baseline.size(), kRecent));
  double baseline = BetterMedian({recent.begin(), recent.end()}, probe.traits.better);
  const auto margin_at = [&](double level) {
    if (probe.traits.min_effect) return *probe.traits.min_effect * std::abs(level);
    return allowance.holds_zero && level == 0
               ? 0
               : std::max(allowance.share * std::abs(level), allowance.amount);
  };
  // An improvement sets the level at once, but one lucky placement does not.
  if (sign * (baseline - recent.back()) > margin_at(baseline)) baseline = recent.back();
  const double margin = margin_at(baseline);
  result.set_baseline(baseline);
  result.set_limit(baseline + sign * margin);
  if (baseline != 0) result.set_change_pct(100 * (result.value() - baseline) / std::abs(baseline));
  result.set_detail("against " + Counted(std::ssize(recent), "run"));
  const double worse_by = sign * (result.value() - baseline);
  result.set_outcome(worse_by > margin    ? v1::CHECK_OUTCOME_FAILED
                     : worse_by < -margin ? v1::CHECK_OUTCOME_IMPROVED
                                          : v1::CHECK_OUTCOME_PASSED);
}

void NoteDrift(const Probe& probe, v1::CheckResult& result) {
  if (!probe.drift) return;
  const Drift& drift = *probe.drift;
  if (probe.traits.EffectOf(drift.after - drift.before) != v1::EFFECT_REGRESSION) return;
  result.set_drifting(true);
  result.set_detail(
      fmt::format("{}; the baseline drifted from {} to {} in its last {} measured commits",
                  result.detail(), Rounded(drift.before), Rounded(drift.after), drift.steps()));
}

v1::CheckResult BeginResult(const Probe& probe) {
  v1::CheckResult result = ResultOnFigure(probe.key);
  result.set_outcome(v1::CHECK_OUTCOME_SKIPPED);
  result.set_per_call(probe.per_call);
  result.set_detail(probe.candidates.empty() ? "the capture is incomplete" : "no baseline has it");
  if (probe.candidates.empty() && !probe.baseline.empty())
    result.set_outcome(v1::CHECK_OUTCOME_MISSING);
  if (!probe.candidates.empty())
    result.set_value(BetterMedian(probe.candidates, probe.traits.better));
  return result;
}

}  // namespace

double BetterMedian(std::vector<double> values, v1::Better better) {
  std::ranges::sort(values);
  return values[(values.size() - (better == v1::BETTER_LOWER ? 1 : 0)) / 2];
}

v1::CheckResult ResultOnFigure(const SeriesKey& key) {
  v1::CheckResult result;
  result.set_kind(v1::CHECK_KIND_FIGURE);
  result.set_name(FigureName(key.metric, key.subject));
  result.set_metric(key.metric);
  result.set_subject(key.subject);
  result.set_source(key.source);
  return result;
}

std::vector<v1::CheckResult> JudgeProbes(const std::vector<Probe>& probes, double false_alarms) {
  const auto allowance_of = [](const Probe& probe) {
    return probe.key.source == v1::SOURCE_USER
               ? std::nullopt
               : catalog::KindOfMetric(probe.key.metric, probe.key.source).allowance;
  };
  std::vector<std::optional<Noise>> noises(probes.size());
  std::ranges::transform(probes, noises.begin(), [&](const Probe& probe) {
    return allowance_of(probe) ? std::nullopt : NoiseOfProbe(probe);
  });
  const Noise common = CommonNoise(noises);
  const auto measured =
      std::ranges::count_if(probes, [&](const Probe& probe) { return !allowance_of(probe); });
  const double tail = false_alarms / static_cast<double>(measured);
  std::vector<v1::CheckResult> results;
  for (size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    results.push_back(BeginResult(probe));
    if (probe.candidates.empty() || probe.baseline.empty()) continue;
    if (const std::optional<catalog::Allowance> allowance = allowance_of(probe)) {
      JudgeByAllowance(probe, *allowance, results.back());
      continue;
    }
    const std::optional<Noise>& noise = noises[i];
    JudgeByBounds(probe, noise ? ByStatistics(probe, *noise, common, tail) : ByFewRuns(probe),
                  results.back());
    NoteDrift(probe, results.back());
    JudgeWork(probe, results.back());
  }
  return results;
}

}  // namespace fabscope::history
