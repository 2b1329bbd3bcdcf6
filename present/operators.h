#pragma once

#include <cmath>

#include "fabscope/v1/guidance.pb.h"

namespace fabscope {

// A size of exactly 0.512 KB must not pass for more through a division's rounding.
inline bool Meets(double actual, v1::Operator met_if, double threshold) {
  if (std::abs(actual - threshold) <= 1e-9 * std::abs(threshold))
    return met_if == v1::OPERATOR_AT_LEAST || met_if == v1::OPERATOR_AT_MOST;
  return (actual > threshold) == (met_if == v1::OPERATOR_ABOVE || met_if == v1::OPERATOR_AT_LEAST);
}

}  // namespace fabscope
