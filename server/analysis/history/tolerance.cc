#include "server/analysis/history/tolerance.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/history_text.h"
#include "base/text.h"
#include "server/analysis/history/statistics.h"

namespace fabscope::history {
namespace {

// The least effects that fail: against statistics, against a few runs where something else vouches
// for the figure, and where nothing does.
constexpr double kLeastEffect = 0.03;
constexpr double kLeastSupportedEffect = 0.10;
constexpr double kLeastUnsupportedEffect = 0.25;
// Two outliers among three repeats move the median, so the best one must come this close too.
constexpr double kShareForBestRepeat = 0.75;
constexpr double kLeastVariance = 1e-12;

// Maps a probe's values so that more is worse, and a step is a share of the level.
class Scale {
 public:
  explicit Scale(const Probe& probe) : sign_(probe.traits.better == v1::BETTER_LOWER ? 1 : -1) {
    const auto take = [this](const std::vector<double>& values) {
      for (const double value : values) {
        logarithmic_ = logarithmic_ && value > 0;
        unit_ = std::max(unit_, std::abs(value));
      }
    };
    take(probe.candidates);
    take(probe.baseline);
    std::ranges::for_each(probe.earlier_levels, take);
    if (const double level = std::abs(Median(probe.baseline)); level > 1e-100 * unit_)
      unit_ = level;
  }

  std::vector<double> Sorted(std::vector<double> values) const {
    for (double& value : values) value = sign_ * (logarithmic_ ? std::log(value) : value / unit_);
    std::ranges::sort(values);
    return values;
  }
  double Back(double mapped) const {
    return logarithmic_ ? std::exp(sign_ * mapped) : sign_ * mapped * unit_;
  }
  double StepOf(double share) const { return logarithmic_ ? std::log1p(share) : share; }

 private:
  double sign_;
  bool logarithmic_ = true;
  double unit_ = std::numeric_limits<double>::min();
};

struct Noise {
  double center = 0;
  double variance = 0;
  double freedom = 0;
  // Of the values that make the center.
  double count = 0;
};

// About each level's own mean, and without up to a fifth of the values, which lie far from their
// level's median. Nothing if there are too few.
std::optional<Noise> TrimmedNoise(const Probe& probe) {
  if (probe.baseline.empty()) return std::nullopt;
  struct Deviation {
    double size = 0;
    size_t level = 0;
    double value = 0;
  };
  const Scale scale(probe);
  std::vector<Deviation> all;
  std::vector<std::vector<double>> levels = probe.earlier_levels;
  levels.push_back(probe.baseline);
  for (size_t level = 0; level < levels.size(); ++level) {
    const std::vector<double> values = scale.Sorted(std::exchange(levels[level], {}));
    const double median = values[(values.size() - 1) / 2];
    for (const double value : values) all.push_back({std::abs(value - median), level, value});
  }
  if (all.size() + 1 < levels.size() + kRunsForStatistics) return std::nullopt;
  std::ranges::sort(all, {}, &Deviation::size);
  const double usual = all[all.size() / 2].size;
  const auto is_outlier = [&](const Deviation& last) {
    // A coarse figure's other value is no outlier if it comes again.
    return last.size > 4 * std::max(1.4826 * usual, 0.01) &&
           (usual > 0 || std::ranges::count(all, last.value, &Deviation::value) == 1);
  };
  for (size_t spare = (all.size() + 1 - levels.size()) / 5; spare > 0 && is_outlier(all.back());
       --spare)
    all.pop_back();
  for (const Deviation& kept : all) levels[kept.level].push_back(kept.value);
  Noise noise{Mean(levels.back()), 0, static_cast<double>(all.size() - levels.size()),
              static_cast<double>(levels.back().size())};
  for (const std::vector<double>& level : levels)
    noise.variance += SumOfSquares(level) / noise.freedom;
  return noise;
}

// What the metrics of a run say together about the noise of each. It weighs the more, the less
// their variances differ beyond chance (empirical Bayes).
Noise CommonNoise(const std::vector<std::optional<Noise>>& all) {
  constexpr size_t kFewestMetrics = 10;
  constexpr double kMostFreedom = 50;
  std::vector<double> logarithms;
  double by_chance = 0;
  for (const std::optional<Noise>& noise : all) {
    if (!noise || noise->variance < kLeastVariance) continue;
    // The bias and the variance of the logarithm of a sample's variance.
    logarithms.push_back(std::log(noise->variance) + 1 / noise->freedom);
    by_chance += 2 / (noise->freedom - 1);
  }
  if (logarithms.size() < kFewestMetrics) return {};
  const auto count = static_cast<double>(logarithms.size());
  const double excess = SumOfSquares(logarithms) / (count - 1) - by_chance / count;
  return {0, std::exp(Mean(logarithms)), std::min(2 / std::max(excess, 2 / kMostFreedom), count)};
}

struct Bounds {
  double center = 0;
  // Either way.
  double margin = 0;
};

Bounds ByStatistics(const Probe& probe, const Noise& own, const Noise& common, double tail) {
  const double weight = own.variance < kLeastVariance ? 0 : common.freedom;
  const double freedom = own.freedom + weight;
  const double variance = (own.freedom * own.variance + weight * common.variance) / freedom;
  const double by_noise = CriticalValue(tail, freedom) * std::sqrt(variance * (1 + 1 / own.count));
  return {own.center,
          std::max(by_noise, Scale(probe).StepOf(probe.traits.min_effect.value_or(kLeastEffect)))};
}

Bounds ByFewRuns(const Probe& probe) {
  const Scale scale(probe);
  // The newest run says best where the figure stands. From three on, one lucky run does not.
  const ptrdiff_t newest = probe.baseline.size() < 3 ? 1 : 2;
  const double reference =
      scale.Sorted({probe.baseline.end() - newest, probe.baseline.end()}).back();
  const bool is_counted_on_device = probe.key.source != v1::SOURCE_USER && probe.jitter == 0;
  const double effect = probe.traits.min_effect.value_or(
      is_counted_on_device || probe.call_noise ? kLeastSupportedEffect : kLeastUnsupportedEffect);
  const double level = Median(probe.baseline);
  const double by_jitter = level > 0 ? probe.jitter / level : 0;
  return {reference, scale.StepOf(std::max({effect, 3 * probe.call_noise.value_or(0), by_jitter}))};
}

void JudgeByBounds(const Probe& probe, const Bounds& bounds, v1::CheckResult& result) {
  const Scale scale(probe);
  const std::vector<double> repeats = scale.Sorted(probe.candidates);
  const double middle = repeats[(repeats.size() - 1) / 2];
  result.set_baseline(scale.Back(bounds.center));
  const double limit = scale.Back(bounds.center + bounds.margin);
  if (std::isfinite(limit)) result.set_limit(limit);
  const double percent = 100 * ((result.value() - result.baseline()) / std::abs(result.baseline()));
  if (std::isfinite(percent)) result.set_change_pct(percent);
  result.set_detail("against " + Counted(std::ssize(probe.baseline), "run") +
                    (probe.earlier_levels.empty() ? "" : " at this level"));
  result.set_outcome(middle < bounds.center - bounds.margin ? v1::CHECK_OUTCOME_IMPROVED
                                                            : v1::CHECK_OUTCOME_PASSED);
  if (middle <= bounds.center + bounds.margin) return;
  if (repeats.front() > bounds.center + kShareForBestRepeat * bounds.margin) {
    result.set_outcome(v1::CHECK_OUTCOME_FAILED);
  } else {
    result.set_detail(result.detail() + "; the repeats disagree");
  }
}

v1::CheckResult BeginResult(const Probe& probe) {
  v1::CheckResult result;
  result.set_kind(v1::CHECK_KIND_FIGURE);
  result.set_outcome(v1::CHECK_OUTCOME_SKIPPED);
  result.set_name(FigureName(probe.key.metric, probe.key.subject));
  result.set_metric(probe.key.metric);
  result.set_subject(probe.key.subject);
  result.set_source(probe.key.source);
  result.set_per_call(probe.per_call);
  result.set_detail(probe.candidates.empty() ? "the capture is incomplete" : "no baseline has it");
  if (!probe.candidates.empty())
    result.set_value(BetterMedian(probe.candidates, probe.traits.better));
  return result;
}

}  // namespace

double BetterMedian(std::vector<double> values, v1::Better better) {
  std::ranges::sort(values);
  return values[(values.size() - (better == v1::BETTER_LOWER ? 1 : 0)) / 2];
}

std::vector<v1::CheckResult> JudgeProbes(const std::vector<Probe>& probes, double false_alarms) {
  std::vector<std::optional<Noise>> noises(probes.size());
  std::ranges::transform(probes, noises.begin(), TrimmedNoise);
  const Noise common = CommonNoise(noises);
  const double tail = false_alarms / static_cast<double>(probes.size());
  std::vector<v1::CheckResult> results;
  for (size_t i = 0; i < probes.size(); ++i) {
    const Probe& probe = probes[i];
    results.push_back(BeginResult(probe));
    if (probe.candidates.empty() || probe.baseline.empty()) continue;
    const std::optional<Noise>& noise = noises[i];
    JudgeByBounds(probe, noise ? ByStatistics(probe, *noise, common, tail) : ByFewRuns(probe),
                  results.back());
  }
  return results;
}

}  // namespace fabscope::history
