#pragma once

#include "fabscope/v1/dashboard.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::ProjectStatus> GetStatus(const Call& call, const v1::GetStatusRequest& request);
absl::Status GetBadge(const Call& call, const v1::GetBadgeRequest& request, const SendChunk& send);
absl::StatusOr<v1::RunTable> GetRunTable(const Call& call, const v1::GetRunTableRequest& request);

}  // namespace fabscope
