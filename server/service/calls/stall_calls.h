// The methods of StallService.
#pragma once

#include "fabscope/v1/stall.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::StallReport> GetStallReport(const Call& call,
                                               const v1::GetStallReportRequest& request);
absl::StatusOr<v1::ListStallsResponse> ListStalls(const Call& call,
                                                  const v1::ListStallsRequest& request);
absl::StatusOr<v1::Diagnosis> ExplainStall(const Call& call,
                                           const v1::ExplainStallRequest& request);
absl::StatusOr<v1::Graph> GetGraph(const Call& call, const v1::GetGraphRequest& request);
absl::StatusOr<v1::CapturePlan> PlanCapture(const Call& call,
                                            const v1::PlanCaptureRequest& request);

}  // namespace fabscope
