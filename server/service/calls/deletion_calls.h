// The use cases of v1::RunService that delete runs, and restore or purge them.
#pragma once

#include "fabscope/v1/run.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<google::protobuf::Empty> DeleteRun(const Call& call,
                                                  const v1::DeleteRunRequest& request);
absl::StatusOr<v1::ListDeletedRunsResponse> ListDeletedRuns(
    const Call& call, const v1::ListDeletedRunsRequest& request);
absl::StatusOr<v1::Run> RestoreRun(const Call& call, const v1::RestoreRunRequest& request);
absl::StatusOr<v1::PurgeRunResponse> PurgeRun(const Call& call, const v1::PurgeRunRequest& request);

}  // namespace fabscope
