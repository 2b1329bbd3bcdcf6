// What a diff says about each kernel.
#pragma once

#include "server/analysis/diff/evidence.h"
#include "server/analysis/diff/phrases.h"

namespace fabscope::diff {

// A finding for each kernel that ran, by the best figures that both runs have, the gravest first.
// Findings on queueing follow.
std::vector<WeighedFinding> JudgeKernels(const Evidence& evidence);

}  // namespace fabscope::diff
