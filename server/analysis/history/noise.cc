#include "server/analysis/history/noise.h"

#include <algorithm>
#include <utility>

#include "server/analysis/history/statistics.h"

namespace fabscope::history {

ProbeScale::ProbeScale(const Probe& probe)
    : sign_(probe.traits.better == v1::BETTER_LOWER ? 1 : -1) {
  const auto take = [this](const std::vector<double>& values) {
    for (const double value : values) {
      logarithmic_ = logarithmic_ && value > 0;
      unit_ = std::max(unit_, std::abs(value));
    }
  };
  take(probe.candidates);
  take(probe.baseline);
  std::ranges::for_each(probe.earlier_levels, take);
  if (const double level = std::abs(Median(probe.baseline)); level > 1e-100 * unit_) unit_ = level;
}

std::vector<double> ProbeScale::Sorted(std::vector<double> values) const {
  for (double& value : values) value = sign_ * (logarithmic_ ? std::log(value) : value / unit_);
  std::ranges::sort(values);
  return values;
}

std::optional<Noise> TrimmedNoise(const Probe& probe) {
  if (probe.baseline.empty()) return std::nullopt;
  struct Deviation {
    double size = 0;
    size_t level = 0;
    double value = 0;
  };
  const ProbeScale scale(probe);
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

}  // namespace fabscope::history
