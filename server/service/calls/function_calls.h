// The use cases of v1::FunctionService.
#pragma once

#include "fabscope/v1/function.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::ListFunctionsResponse> ListFunctions(const Call& call,
                                                        const v1::ListFunctionsRequest& request);
absl::StatusOr<v1::ListCallsResponse> ListCalls(const Call& call,
                                                const v1::ListCallsRequest& request);

}  // namespace fabscope
