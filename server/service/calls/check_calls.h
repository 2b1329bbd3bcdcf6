#pragma once

#include "fabscope/v1/check.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::Check> CheckRuns(const Call& call, const v1::CheckRunsRequest& request);

}  // namespace fabscope
