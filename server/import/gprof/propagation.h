#pragma once

#include "fabscope/stored/v1/calls.pb.h"

namespace fabscope::gprof {

// From self times and the counts of calls, works out the rest: each function's calls and child
// time, and the cycles. Every call of a function is taken to cost the same, and a cycle acts as one
// callee. Takes linear time.
void Propagate(stored::v1::CallProfile& profile);

}  // namespace fabscope::gprof
