#pragma once

#include "fabscope/v1/history.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::ListTestsResponse> ListTests(const Call& call,
                                                const v1::ListTestsRequest& request);
absl::StatusOr<v1::ListSeriesResponse> ListSeries(const Call& call,
                                                  const v1::ListSeriesRequest& request);
absl::StatusOr<v1::History> GetHistory(const Call& call, const v1::GetHistoryRequest& request);
absl::StatusOr<v1::ListChangesResponse> ListChanges(const Call& call,
                                                    const v1::ListChangesRequest& request);

}  // namespace fabscope
