// Cuts a series into straight pieces, each of them level or sloped.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace fabscope::history {

struct Segment {
  size_t size() const { return end - first; }
  double ValueAt(size_t index) const {
    return mean + slope * (static_cast<double>(index) - static_cast<double>(first + end - 1) / 2);
  }

  size_t first = 0;
  size_t end = 0;
  double mean = 0;
  // Exactly 0 for a level.
  double slope = 0;
  // Of the values about the line.
  double squares = 0;
};

// In order: the pieces with the least sum of squares, where each costs `penalty` and a slope as
// much again. There must be at least four values.
std::vector<Segment> FitSegments(std::span<const double> values, double penalty);

}  // namespace fabscope::history
