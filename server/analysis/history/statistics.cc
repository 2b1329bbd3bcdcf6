#include "server/analysis/history/statistics.h"

#include <algorithm>
#include <numeric>

#include <boost/math/distributions/students_t.hpp>

namespace fabscope::history {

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

double UpperTail(double t, double degrees_of_freedom) {
  return cdf(complement(boost::math::students_t(degrees_of_freedom), t));
}

double CriticalValue(double upper_tail, double degrees_of_freedom) {
  return quantile(complement(boost::math::students_t(degrees_of_freedom), upper_tail));
}

}  // namespace fabscope::history
