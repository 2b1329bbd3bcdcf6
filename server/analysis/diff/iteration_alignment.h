// Aligns a core's stalls, which all have one name, by the kernel's iterations.
#pragma once

#include "server/analysis/diff/alignment.h"

namespace fabscope::diff {

// `starts` are those of each run's iterations, in order.
Alignment AlignByIterations(Both<Lane> lanes, const Both<std::vector<int64_t>>& starts);

}  // namespace fabscope::diff
