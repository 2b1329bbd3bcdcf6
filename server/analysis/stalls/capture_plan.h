#pragma once

#include "fabscope/v1/stall.pb.h"
#include "server/model/trace.h"

namespace fabscope::stalls {

// A trace with fewer than three iterations is a NO_DATA error.
absl::StatusOr<v1::CapturePlan> PlanNextCapture(const TraceReader& reader,
                                                const v1::PlanCaptureRequest& request);

}  // namespace fabscope::stalls
