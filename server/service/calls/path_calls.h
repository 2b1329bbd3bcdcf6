// The use cases of v1::PathService.
#pragma once

#include "fabscope/v1/path.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::CriticalPath> GetCriticalPath(const Call& call,
                                                 const v1::GetCriticalPathRequest& request);
absl::StatusOr<v1::WhatIf> GetWhatIf(const Call& call, const v1::GetWhatIfRequest& request);

}  // namespace fabscope
