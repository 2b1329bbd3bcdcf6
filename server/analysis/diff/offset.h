// How much later than the base the candidate does its work.
#pragma once

#include "server/analysis/diff/plan.h"

namespace fabscope::diff {

struct Offset {
  int64_t ticks = 0;
  // Such as "the first kernel run".
  std::string basis;
};

// Uses the plan's axis and groups, which no filter may have narrowed yet.
absl::StatusOr<Offset> FindOffset(const DiffPlan& plan, const v1::Comparison& comparison);

}  // namespace fabscope::diff
