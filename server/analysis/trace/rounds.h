// Where several kernels of a core call event0() in turn, the periods repeat only after a round.
#pragma once

#include "server/analysis/trace/cores.h"

namespace fabscope {

inline constexpr size_t kMostKindsOfCall = 4;

// From each start to the one that comes `step` later.
std::vector<int64_t> Differences(const std::vector<int64_t>& starts, size_t step);

// The iterations in a round. 1 if the periods are alike, or follow no pattern.
size_t RoundLength(const std::vector<int64_t>& starts);

// The times that part the calls into kinds of clearly different length, rising. Empty if they show
// no such kinds, or too many.
std::vector<int64_t> BoundsBetweenKinds(const std::vector<KernelCall>& calls);

}  // namespace fabscope
