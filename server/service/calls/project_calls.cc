#include "server/service/calls/project_calls.h"

#include "base/enum_words.h"
#include "base/status.h"
#include "present/history_text.h"
#include "server/catalog/kernel_names.h"
#include "server/service/cohorts.h"
#include "server/service/log.h"
#include "server/service/request_checks.h"
#include "server/service/resource_names.h"
#include "server/store/corrections.h"
#include "server/store/projects.h"
#include "server/store/settings.h"

namespace fabscope {
namespace {

// An entry under the old name would judge nothing any more. Where only one test is renamed in, an
// entry for all tests is needed under both names.
template <typename Entry>
void RenameKernelIn(google::protobuf::RepeatedPtrField<Entry>& entries,
                    const v1::RenameInHistoryRequest& rename) {
  for (int i = 0, count = entries.size(); i < count; ++i) {
    const std::string subject = catalog::SubjectAfterRename(
        entries[i].metric(), entries[i].subject(), rename.old_name(), rename.new_name());
    if (subject == entries[i].subject()) continue;
    bool is_shared = !rename.test().empty();
    if constexpr (std::is_same_v<Entry, v1::Budget>) {
      if (is_shared && !entries[i].test().empty() && entries[i].test() != rename.test()) continue;
      is_shared = is_shared && entries[i].test().empty();
    }
    if (is_shared) entries.Add()->CopyFrom(entries[i]);
    entries[i].set_subject(subject);
  }
}

v1::Policy PolicyAfterRename(v1::Policy policy, const v1::RenameInHistoryRequest& rename) {
  if (rename.kind() == v1::RENAME_KIND_TEST) {
    std::ranges::replace(*policy.mutable_expected_tests(), rename.old_name(), rename.new_name());
    for (v1::Budget& budget : *policy.mutable_budgets()) {
      if (budget.test() == rename.old_name()) budget.set_test(rename.new_name());
    }
  }
  if (rename.kind() != v1::RENAME_KIND_KERNEL) return policy;
  RenameKernelIn(*policy.mutable_budgets(), rename);
  RenameKernelIn(*policy.mutable_metrics(), rename);
  for (int i = 0, count = policy.status_figures_size(); i < count; ++i) {
    MetricName name = ParseMetricName(policy.status_figures(i));
    if (name.subject)
      name.subject = catalog::SubjectAfterRename(name.metric, *name.subject, rename.old_name(),
                                                 rename.new_name());
    if (MetricText(name) == policy.status_figures(i)) continue;
    if (!rename.test().empty()) policy.add_status_figures(std::string(policy.status_figures(i)));
    policy.set_status_figures(i, MetricText(name));
  }
  return policy;
}

absl::Status RenameInPolicy(const Call& call, const v1::RenameInHistoryRequest& rename) {
  for (bool is_done = false; !is_done;) {
    ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, rename.parent()));
    v1::Policy policy = PolicyAfterRename(project.policy, rename);
    if (policy.SerializeAsString() == project.policy.SerializeAsString()) break;
    policy.set_version(project.policy.version() + 1);
    ASSIGN_OR_RETURN(is_done,
                     ReplaceSetting(call.database(), project.id, policy, project.policy.version()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<google::protobuf::Empty> RenameProject(const Call& call,
                                                      const v1::RenameProjectRequest& request) {
  if (!call.caller.project().empty())
    return Fail(v1::ERROR_REASON_FORBIDDEN,
                "renaming a project needs an admin's token for all projects");
  ASSIGN_OR_RETURN(const std::string project, ParseProjectName(request.name()));
  RETURN_IF_ERROR(CheckId("a project's name", request.new_project_id()));
  RETURN_IF_ERROR(ChangeProjectName(call.database(), project, request.new_project_id()));
  LogInfo(
      "project_renamed",
      {{"project", request.name()}, {"to", request.new_project_id()}, {"token", call.caller.id()}});
  return google::protobuf::Empty();
}

absl::StatusOr<google::protobuf::Empty> DeleteProject(const Call& call,
                                                      const v1::DeleteProjectRequest& request) {
  ASSIGN_OR_RETURN(const std::string project, ParseProjectName(request.name()));
  RETURN_IF_ERROR(RemoveProject(call.database(), project, request.purge()));
  LogInfo("project_deleted", {{"project", request.name()}, {"token", call.caller.id()}});
  return google::protobuf::Empty();
}

absl::StatusOr<v1::RenameInHistoryResponse> RenameInHistory(
    const Call& call, const v1::RenameInHistoryRequest& request) {
  ASSIGN_OR_RETURN(const std::string project, ParseProjectName(request.parent()));
  RETURN_IF_ERROR(CheckTexts("a name", {request.old_name(), request.new_name(), request.test()},
                             call.limits()));
  // Runs without a profile have no platform.
  const bool lacks_name =
      request.new_name().empty() ||
      (request.old_name().empty() && request.kind() != v1::RENAME_KIND_PLATFORM);
  if (WordOf(request.kind()).empty() || lacks_name || request.old_name() == request.new_name())
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "say whether a test, kernel or platform is renamed, and give two different names");
  ASSIGN_OR_RETURN(const int64_t count, RenameInRuns(call.database(), project, request));
  RETURN_IF_ERROR(RenameInPolicy(call, request));
  LogInfo("history_renamed", {{"project", request.parent()},
                              {"kind", WordOf(request.kind())},
                              {"from", request.old_name()},
                              {"to", request.new_name()},
                              {"token", call.caller.id()}});
  v1::RenameInHistoryResponse response;
  response.set_run_count(count);
  return response;
}

}  // namespace fabscope
