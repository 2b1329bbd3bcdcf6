// What differs between the tiles of two AI Engine runs.
#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// From each run's table `tiles`, for the cores that both traced.
std::vector<TileChange> CompareTiles(const DiffPlan& plan, const Both<Tables>& traced);

// The gravest first. A faster kernel often stalls more, so stalls speak only where its time stays.
std::vector<v1::Finding> JudgeTiles(const Evidence& evidence);

}  // namespace fabscope::diff
