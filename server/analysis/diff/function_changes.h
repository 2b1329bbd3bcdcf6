// Compares function profiles, function by function.
#pragma once

#include "server/analysis/diff/evidence.h"

namespace fabscope::diff {

// The greatest change in self time first. Only profiles that both runs have count: those of one
// tile, and the two programs whatever their names.
std::vector<FunctionChange> CompareFunctions(const DiffPlan& plan, const v1::SpanFilter& filter);

std::vector<v1::Finding> JudgeFunctions(const Evidence& evidence);

}  // namespace fabscope::diff
