#pragma once

#include <absl/status/status.h>

#include "server/model/trace.h"

namespace fabscope {

// Gives each device clock the offset, and if need be the rate, that puts its executions inside the
// enqueues that caused them, and says so in the diagnostics. A clock that fits as written is left
// alone. `profile` is the one that `reader` reads, and has no corrections yet.
absl::Status CorrectDeviceClocks(const TraceReader& reader, Profile& profile);

}  // namespace fabscope
