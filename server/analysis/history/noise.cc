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

std::vector<double> ProbeScale::Mapped(std::vector<double> values) const {
  for (double& value : values) value = sign_ * (logarithmic_ ? std::log(value) : value / unit_);
  return values;
}

std::vector<double> ProbeScale::Sorted(std::vector<double> values) const {
  values = Mapped(std::move(values));
  std::ranges::sort(values);
  return values;
}

namespace {

// In units of the level.
double OutlierDistance(double usual_deviation) {
  return 4 * std::max(1.4826 * usual_deviation, 0.01);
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
    return last.size > OutlierDistance(usual) &&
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

// A drift about a mean would pass for noise, and widen the limit as it goes.
std::optional<Noise> NoiseBetweenCommits(const Probe& probe, const Noise& about_mean) {
  constexpr ptrdiff_t kNewest = 3;
  const ProbeScale scale(probe);
  std::vector<double> deviations;
  for (const std::vector<double>& level : probe.commit_levels) {
    if (level.size() < 2) continue;
    const std::vector<double> steps = Differences(scale.Mapped(level));
    const double slope = Wanders(level) ? MedianSlope(scale.Mapped(level)) : 0;
    for (const double step : steps) deviations.push_back(std::abs(step - slope));
  }
  const double distance = OutlierDistance(Median(deviations));
  std::erase_if(deviations, [&](double deviation) { return deviation > distance; });
  Noise noise = about_mean;
  // Neighbouring steps share a value, so they say less than as many independent ones.
  noise.freedom = std::max(2.0, 2 * static_cast<double>(deviations.size()) / 3);
  noise.variance = 0;
  for (const double deviation : deviations)
    noise.variance += deviation * deviation / 2 / static_cast<double>(deviations.size());
  const std::vector<double>& now = probe.commit_levels.back();
  if (!Wanders(now)) return noise;
  noise.center = Median(scale.Mapped({now.end() - kNewest, now.end()}));
  // A median of three is as sure as a mean of about two.
  noise.count = 2;
  return noise;
}

}  // namespace

std::optional<Noise> NoiseOfProbe(const Probe& probe) {
  const std::optional<Noise> about_mean = TrimmedNoise(probe);
  const bool wanders = std::ranges::any_of(
      probe.commit_levels, [](const std::vector<double>& level) { return Wanders(level); });
  return about_mean && wanders ? NoiseBetweenCommits(probe, *about_mean) : about_mean;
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
