// The use cases of v1::SummaryService.
#pragma once

#include "fabscope/v1/summary.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::Summary> GetSummary(const Call& call, const v1::GetSummaryRequest& request);

}  // namespace fabscope
