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

// The chance that Student's t is greater than `t`, and the inverse of that.
double UpperTail(double t, double degrees_of_freedom);
double CriticalValue(double upper_tail, double degrees_of_freedom);

}  // namespace fabscope::history
