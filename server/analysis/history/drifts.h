// Finds where a series moves by many small steps. docs/reference/history.md describes the method.
#pragma once

#include <cstddef>
#include <vector>

#include "server/analysis/history/shifts.h"

namespace fabscope::history {

// Fewer values that move one way can do so by chance.
constexpr size_t kShortestDrift = 10;

struct Drift {
  size_t steps() const { return last - start; }
  // Of a series of so many values. The end of a drift is never sharp.
  bool LastsToEndOf(size_t values) const { return last + 3 >= values; }

  // The last value that had not moved, and the last that has.
  size_t start = 0;
  size_t last = 0;
  // The fitted values there.
  double before = 0;
  double after = 0;
  // That noise alone puts the values so nearly in order somewhere in this series.
  double chance = 0;
  // As in LevelShift.
  double surplus = 0;
};

// Each list is in order. No part of a drift is among the shifts.
struct Moves {
  std::vector<LevelShift> shifts;
  std::vector<Drift> drifts;
};

// The values must be finite.
Moves FindMoves(const std::vector<double>& values);

}  // namespace fabscope::history
