// How the critical path moved.
#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// Fills `evidence.path` where both runs have a path in the plan's window. `traced` is of the whole
// runs.
absl::Status ComparePaths(const Both<Tables>& traced, Evidence& evidence);

}  // namespace fabscope::diff
