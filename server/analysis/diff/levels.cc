#include "server/analysis/diff/levels.h"

#include <algorithm>
#include <cmath>

#include "server/analysis/diff/change.h"

namespace fabscope::diff {
namespace {

constexpr size_t kMostStretches = 50;
constexpr size_t kLeastStretches = 6;
constexpr size_t kLeastSpansInStretch = 10;
// A stretch is judged by this many of its spans at most.
constexpr size_t kSampledSpans = 100;
// Less than any change that a diff reports.
constexpr double kLevelWidth = 0.04;

bool IsNear(double value, double level) { return std::abs(value - level) <= kLevelWidth * level; }

bool IsNearlyAll(int64_t part, size_t whole) { return 5 * part >= 4 * static_cast<int64_t>(whole); }

// Nothing if its spans scatter, as they do where fast and slow ones are mixed.
std::optional<double> LevelOf(std::span<const int64_t> stretch) {
  std::vector<double> sample;
  // An odd step, so that spans which alternate are both seen.
  const size_t step = (stretch.size() / kSampledSpans) | 1;
  for (size_t i = 0; i < stretch.size(); i += step)
    sample.push_back(static_cast<double>(stretch[i]));
  const auto middle = sample.begin() + std::ssize(sample) / 2;
  std::ranges::nth_element(sample, middle);
  const double median = *middle;
  const int64_t near =
      std::ranges::count_if(sample, [median](double each) { return IsNear(each, median); });
  return IsNearlyAll(near, sample.size()) ? std::optional(median) : std::nullopt;
}

bool IsMostlyAmong(const std::vector<double>& levels, const std::vector<double>& others) {
  const int64_t found = std::ranges::count_if(levels, [&others](double level) {
    return std::ranges::any_of(others, [level](double other) { return IsNear(other, level); });
  });
  return IsNearlyAll(found, levels.size());
}

}  // namespace

std::vector<double> FindLevels(std::span<const int64_t> durations) {
  const size_t length = std::max(durations.size() / kMostStretches, kLeastSpansInStretch);
  const size_t stretches = durations.size() / length;
  if (stretches < kLeastStretches) return {};
  std::vector<double> levels;
  for (size_t i = 0; i < stretches; ++i) {
    if (const auto level = LevelOf(durations.subspan(i * length, length))) levels.push_back(*level);
  }
  if (3 * levels.size() < 2 * stretches) return {};
  const auto [lowest, highest] = std::ranges::minmax(levels);
  if (highest <= kOverallRatio * lowest) return {};
  return levels;
}

std::optional<LevelRange> SharedLevels(const Both<std::vector<double>>& levels) {
  const auto& [base, candidate] = levels;
  if (base.empty() || candidate.empty()) return std::nullopt;
  if (!IsMostlyAmong(base, candidate) || !IsMostlyAmong(candidate, base)) return std::nullopt;
  return LevelRange{.lowest = std::ranges::min(base), .highest = std::ranges::max(base)};
}

}  // namespace fabscope::diff
