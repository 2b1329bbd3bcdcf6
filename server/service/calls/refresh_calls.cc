#include "server/service/calls/refresh_calls.h"

#include "base/status.h"
#include "server/service/cohorts.h"
#include "server/service/ingest/current_revisions.h"
#include "server/store/refreshes.h"

namespace fabscope {

absl::StatusOr<v1::RefreshStatus> GetRefreshStatus(const Call& call,
                                                   const v1::GetRefreshStatusRequest& request) {
  constexpr int32_t kShownFailures = 100;
  OpenedProject project;
  if (!request.parent().empty()) {
    ASSIGN_OR_RETURN(project, OpenProject(call, request.parent()));
  }
  v1::RefreshStatus status;
  *status.mutable_revisions() = ListOfRevisions(CurrentRevisions());
  status.set_paused(!call.backend.refreshes);

  ASSIGN_OR_RETURN(const std::vector<RunsOfRevisions> groups,
                   CountRunsByRevisions(call.database(), project.id));
  for (const RunsOfRevisions& group : groups) {
    if (group.failed) {
      status.set_failed_count(status.failed_count() + group.count);
    } else if (!IsBehind(ParseRevisions(group.revisions), CurrentRevisions())) {
      status.set_current_count(status.current_count() + group.count);
    } else if (group.pruned) {
      status.set_pruned_count(status.pruned_count() + group.count);
    } else {
      status.set_waiting_count(status.waiting_count() + group.count);
    }
  }
  ASSIGN_OR_RETURN(const std::vector<v1::RefreshFailure> failures,
                   SelectRefreshFailures(call.database(), project.id, kShownFailures));
  status.mutable_failures()->Add(failures.begin(), failures.end());
  return status;
}

}  // namespace fabscope
