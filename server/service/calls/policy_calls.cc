#include "server/service/calls/policy_calls.h"

#include "base/status.h"
#include "server/service/cohorts.h"
#include "server/service/log.h"
#include "server/service/request_checks.h"
#include "server/store/settings.h"

namespace fabscope {

absl::StatusOr<v1::Policy> GetPolicy(const Call& call, const v1::GetPolicyRequest& request) {
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  return project.policy;
}

absl::StatusOr<v1::Policy> UpdatePolicy(const Call& call, const v1::UpdatePolicyRequest& request) {
  RETURN_IF_ERROR(CheckPolicy(request.policy(), call.limits()));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  v1::Policy policy = request.policy();
  policy.set_version(project.policy.version() + 1);
  bool replaced = false;
  if (request.policy().version() == project.policy.version()) {
    ASSIGN_OR_RETURN(replaced,
                     ReplaceSetting(call.database(), project.id, policy, project.policy.version()));
  }
  if (!replaced)
    return Fail(v1::ERROR_REASON_CONFLICT, "the policy has changed since it was read; try again");
  LogInfo("policy_changed", {{"project", request.parent()},
                             {"keep_days", policy.keep_days()},
                             {"token", call.caller.id()}});
  return policy;
}

}  // namespace fabscope
