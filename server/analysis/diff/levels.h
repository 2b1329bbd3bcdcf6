// Times that stay at one level for many spans and then move to another, as when a clock is scaled
// or a thread moves between cores. How long a run stays at each level is chance.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "server/analysis/diff/sides.h"

namespace fabscope::diff {

struct LevelRange {
  double lowest = 0;
  double highest = 0;
};

// The level of each steady stretch of the durations, which are in the order of their spans. Empty
// unless most stretches are steady, and at more than one level.
std::vector<double> FindLevels(std::span<const int64_t> durations);

// Nothing unless both runs have levels, and nearly all of each run's are the other's too.
std::optional<LevelRange> SharedLevels(const Both<std::vector<double>>& levels);

}  // namespace fabscope::diff
