#pragma once

#include "fabscope/v1/query.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::QueryResult> QueryRun(const Call& call, const v1::QueryRunRequest& request);

}  // namespace fabscope
