// What an import finds by reading an AI Engine's trace once it is stored.
#pragma once

#include "server/model/trace.h"

namespace fabscope::stalls {

// Notes lost events. For an MLIR design it also names each lock stall and each kernel call, or
// warns that the design does not fit. `reader` reads `profile`.
absl::Status ReviewArrayTrace(const TraceReader& reader, Profile& profile);

}  // namespace fabscope::stalls
