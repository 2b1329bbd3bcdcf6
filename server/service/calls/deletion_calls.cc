#include "server/service/calls/deletion_calls.h"

#include <google/protobuf/util/time_util.h>

#include "base/status.h"
#include "server/service/ingest/refresh.h"
#include "server/service/log.h"
#include "server/service/open_run.h"
#include "server/service/paging.h"
#include "server/service/request_checks.h"
#include "server/service/resource_names.h"
#include "server/store/deleted_runs.h"
#include "server/store/sweep.h"

namespace fabscope {

absl::StatusOr<google::protobuf::Empty> DeleteRun(const Call& call,
                                                  const v1::DeleteRunRequest& request) {
  ASSIGN_OR_RETURN(const StoredRun stored, LookUpRun(call, request.name()));
  if (stored.run.name() != request.name()) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "to delete a run, give its own name; the latest is {}", stored.run.name());
  }
  RETURN_IF_ERROR(MoveToDeletedRuns(call.database(), stored));
  LogInfo("run_deleted", {{"run", stored.run.name()}, {"token", call.caller.id()}});
  if (request.purge()) {
    v1::PurgeRunRequest purge;
    purge.set_name(request.name());
    purge.set_id(stored.id);
    RETURN_IF_ERROR(PurgeRun(call, purge).status());
  }
  return google::protobuf::Empty();
}

absl::StatusOr<v1::ListDeletedRunsResponse> ListDeletedRuns(
    const Call& call, const v1::ListDeletedRunsRequest& request) {
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ASSIGN_OR_RETURN(const std::string project, ParseProjectName(request.parent()));
  std::optional<std::pair<int64_t, int64_t>> after;
  if (!page.is_first()) after = {page.number(0), page.number(1)};
  ASSIGN_OR_RETURN(std::vector<v1::DeletedRun> runs,
                   SelectDeletedRuns(call.database(), project, after, page.size() + 1));
  v1::ListDeletedRunsResponse response;
  if (page.Trim(runs)) {
    const int64_t last_time =
        google::protobuf::util::TimeUtil::TimestampToMicroseconds(runs.back().delete_time());
    response.set_next_page_token(page.NextToken({last_time, runs.back().id()}));
  }
  response.mutable_deleted_runs()->Add(runs.begin(), runs.end());
  return response;
}

absl::StatusOr<v1::Run> RestoreRun(const Call& call, const v1::RestoreRunRequest& request) {
  ASSIGN_OR_RETURN(const ResourceName name, ParseResourceName(request.name(), "runs"));
  if (!request.new_run_id().empty()) RETURN_IF_ERROR(CheckRunId(request.new_run_id()));
  const std::string& run_id = request.new_run_id().empty() ? name.id : request.new_run_id();
  const DeletedRunKey key{.project = name.project, .run_id = name.id, .id = request.id()};
  RETURN_IF_ERROR(RestoreDeletedRun(call.database(), key, run_id));
  ASSIGN_OR_RETURN(const StoredRun stored, FindRun(call.database(), name.project, run_id));
  // Otherwise the next survey finds it.
  RefreshFirst(call, {&stored, 1}).status().IgnoreError();
  LogInfo("run_restored", {{"run", stored.run.name()}, {"token", call.caller.id()}});
  return WithLink(call, stored.run);
}

absl::StatusOr<v1::PurgeRunResponse> PurgeRun(const Call& call,
                                              const v1::PurgeRunRequest& request) {
  ASSIGN_OR_RETURN(const ResourceName name, ParseResourceName(request.name(), "runs"));
  const DeletedRunKey key{.project = name.project, .run_id = name.id, .id = request.id()};
  ASSIGN_OR_RETURN(const int32_t count, PurgeDeletedRuns(call.database(), key));
  LogInfo("run_purged", {{"run", request.name()}, {"token", call.caller.id()}});
  // The run is gone either way, and a later sweep does what this one could not.
  SweepExpired(call.database()).IgnoreError();
  v1::PurgeRunResponse response;
  response.set_run_count(count);
  return response;
}

}  // namespace fabscope
