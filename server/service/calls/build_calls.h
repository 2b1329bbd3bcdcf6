// The use cases of v1::BuildService.
#pragma once

#include "fabscope/v1/build.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::BuildReport> GetBuildReport(const Call& call,
                                               const v1::GetBuildReportRequest& request);

}  // namespace fabscope
