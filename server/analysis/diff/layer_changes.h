// What differs between two timelines of a neural network's layers.
#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// The inference, and then the layers that changed most. They go by medians, since a timeline holds
// as many inferences as its buffer does.
std::vector<v1::Finding> JudgeLayers(const Evidence& evidence);

}  // namespace fabscope::diff
