// The few statistics that history needs.
#pragma once

#include <span>
#include <vector>

namespace fabscope::history {

// All three need at least one value. The quantile is one of the values, rounded down.
double Mean(std::span<const double> values);
double Median(std::vector<double> values);
double Quantile(std::vector<double> values, double share);

// About the mean.
double SumOfSquares(std::span<const double> values);

// Of each value from the one before.
std::vector<double> Differences(std::span<const double> values);

// Both need at least two values, and take 300 evenly spread ones of more. The first is the median
// of the slopes between all pairs (Theil and Sen). The second is the chance that values in random
// order rise or fall as steadily (Mann and Kendall).
double MedianSlope(std::span<const double> values);
double ChanceOfTrend(std::span<const double> values);

// Whether neighbours are more alike than in any but 1% of random orders (Bartels' rank test).
bool Wanders(std::span<const double> values);

// The chance that Student's t is greater than `t`, and the inverse of that.
double UpperTail(double t, double degrees_of_freedom);
double CriticalValue(double upper_tail, double degrees_of_freedom);

}  // namespace fabscope::history
