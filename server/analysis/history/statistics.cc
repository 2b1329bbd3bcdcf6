#include "server/analysis/history/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

namespace fabscope::history {
namespace {

size_t StrideOf(std::span<const double> values) {
  constexpr size_t kMostValues = 300;
  return (values.size() + kMostValues - 1) / kMostValues;
}

std::vector<double> SlopesOfPairs(std::span<const double> values) {
  const size_t stride = StrideOf(values);
  std::vector<double> slopes;
  for (size_t i = 0; i < values.size(); i += stride) {
    for (size_t j = i + stride; j < values.size(); j += stride)
      slopes.push_back((values[j] - values[i]) / static_cast<double>(j - i));
  }
  return slopes;
}

}  // namespace

double Mean(std::span<const double> values) {
  // From the first value, so that equal values give exactly that.
  double offset = 0;
  for (const double value : values) offset += value - values.front();
  return values.front() + offset / static_cast<double>(values.size());
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

double Quantile(std::vector<double> values, double share) {
  const auto place =
      values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

double SumOfSquares(std::span<const double> values) {
  const double mean = Mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

std::vector<double> Differences(std::span<const double> values) {
  std::vector<double> steps;
  for (size_t i = 1; i < values.size(); ++i) steps.push_back(values[i] - values[i - 1]);
  return steps;
}

double MedianSlope(std::span<const double> values) { return Median(SlopesOfPairs(values)); }

double ChanceOfTrend(std::span<const double> values) {
  double lead = 0;
  for (const double slope : SlopesOfPairs(values)) {
    if (slope != 0) lead += slope > 0 ? 1 : -1;
  }
  const double count =
      std::ceil(static_cast<double>(values.size()) / static_cast<double>(StrideOf(values)));
  const double variance = count * (count - 1) * (2 * count + 5) / 18;
  return std::erfc(std::max(std::abs(lead) - 1, 0.0) / std::sqrt(2 * variance));
}

bool Wanders(std::span<const double> values) {
  constexpr size_t kFewestValues = 7;
  constexpr double kOnePercent = 2.33;
  if (values.size() < kFewestValues) return false;
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto equal = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>(equal.begin() - sorted.begin()) +
                    static_cast<double>(equal.size()) / 2);
  }
  double between_neighbours = 0;
  for (const double step : Differences(ranks)) between_neighbours += step * step;
  const double deviation = std::sqrt(20 / (5 * static_cast<double>(values.size()) + 7));
  return between_neighbours < (2 - kOnePercent * deviation) * SumOfSquares(ranks);
}

double UpperTail(double t, double degrees_of_freedom) {
  return cdf(complement(boost::math::students_t(degrees_of_freedom), t));
}

double CriticalValue(double upper_tail, double degrees_of_freedom) {
  return quantile(complement(boost::math::students_t(degrees_of_freedom), upper_tail));
}

}  // namespace fabscope::history
