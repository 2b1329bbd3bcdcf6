// The use cases of v1::RunService, but for those in deletion_calls.h.
#pragma once

#include "fabscope/v1/run.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::ListProjectsResponse> ListProjects(const Call& call,
                                                      const v1::ListProjectsRequest& request);
absl::StatusOr<v1::ListRunsResponse> ListRuns(const Call& call, const v1::ListRunsRequest& request);
absl::StatusOr<v1::Run> GetRun(const Call& call, const v1::GetRunRequest& request);
absl::StatusOr<v1::ListMetricsResponse> ListMetrics(const Call& call,
                                                    const v1::ListMetricsRequest& request);
absl::Status DownloadFile(const Call& call, const v1::DownloadFileRequest& request,
                          const SendChunk& send);
absl::StatusOr<v1::Run> UpdateRun(const Call& call, const v1::UpdateRunRequest& request);
absl::StatusOr<v1::Run> ReimportRun(const Call& call, const v1::ReimportRunRequest& request);
absl::StatusOr<v1::PruneRunsResponse> PruneRuns(const Call& call,
                                                const v1::PruneRunsRequest& request);

}  // namespace fabscope
