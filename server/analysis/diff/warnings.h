// Why a diff's figures may mislead.
#pragma once

#include "server/analysis/diff/plan.h"

namespace fabscope::diff {

// Why no difference in time can be called better or worse; empty if it can.
std::string WhyIncomparable(const DiffPlan& plan);

// Reads the diff's track matches.
void AddWarnings(const DiffPlan& plan, v1::Diff& diff);

// False if an emulator or a simulator ran only one of the two.
bool CanCompareTimes(const DiffPlan& plan);

}  // namespace fabscope::diff
