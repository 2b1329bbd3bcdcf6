// The settings that delay a capture, for each flow.
#pragma once

#include "fabscope/v1/stall.pb.h"
#include "server/model/trace.h"

namespace fabscope::stalls {

// For a plan that has all but its recipes. The trace is to start after `start_cycles`, into a
// buffer of so many times the present size.
void AddRecipes(const Profile& profile, int64_t start_cycles, int64_t buffer_factor,
                v1::CapturePlan& plan);

}  // namespace fabscope::stalls
