#pragma once

#include "fabscope/v1/run.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::RefreshStatus> GetRefreshStatus(const Call& call,
                                                   const v1::GetRefreshStatusRequest& request);

}  // namespace fabscope
