// Finds where a series of values changes its level. docs/reference/history.md describes the method.
#pragma once

#include <cstddef>
#include <vector>

namespace fabscope::history {

// A shorter series has no room for two levels.
constexpr size_t kLeastPoints = 6;

struct LevelShift {
  // Whether it stands out from what chance would give among so many series.
  bool StandsOutAmong(size_t series) const;
  // Of a shift that is not sharp, the place may be off by this much.
  size_t uncertainty() const;

  // The first value at the new level.
  size_t index = 0;
  // How many values the new level has. Of a jump right after the start, the short old one.
  size_t length = 0;
  // The means of the levels on either side, without outliers.
  double before = 0;
  double after = 0;
  // The difference, in standard deviations of the noise.
  double sigmas = 0;
  // By how much the square of Student's t is above what a series by itself needs.
  double surplus = 0;
  // That noise alone gives so great a t somewhere in this series.
  double chance = 0;
};

// In order. The values must be finite.
std::vector<LevelShift> FindShifts(std::vector<double> values);

}  // namespace fabscope::history
