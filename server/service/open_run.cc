#include "server/service/open_run.h"

#include "base/status.h"
#include "server/service/ingest/current_revisions.h"
#include "server/service/resource_names.h"

namespace fabscope {

absl::Status OpenedRun::Blame(const absl::Status& status) const {
  const v1::ErrorReason reason = ReasonOf(status);
  if (reason == v1::ERROR_REASON_CONFLICT) RETURN_IF_ERROR(CheckNotPruned(stored.run));
  const bool about_data =
      reason == v1::ERROR_REASON_DAMAGED_DATA || reason == v1::ERROR_REASON_CONFLICT;
  return about_data ? InContext(name(), status) : status;
}

absl::StatusOr<Tables> OpenedRun::TracedTables(const Call& call) const {
  stored::v1::TraceTables whole_run;
  RETURN_IF_ERROR(Blame(ReadPart(call.database(), import(), whole_run)));
  return std::move(*whole_run.mutable_tables());
}

absl::StatusOr<StoredRun> LookUpRun(const Call& call, const std::string& name) {
  ASSIGN_OR_RETURN(const ResourceName parts, ParseResourceName(name, "runs"));
  return FindRun(call.database(), parts.project, parts.id);
}

absl::StatusOr<OpenedRun> OpenRun(const Call& call, const std::string& name) {
  OpenedRun run;
  ASSIGN_OR_RETURN(run.stored, LookUpRun(call, name));
  RETURN_IF_ERROR(run.Blame(ReadPart(call.database(), run.import(), run.profile)));
  return run;
}

absl::Status CheckNotPruned(const v1::Run& run) {
  if (!run.pruned()) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_NO_DATA,
              "{} was pruned, so its files and spans are gone; its summary and metrics remain",
              run.name());
}

v1::Run WithLink(const Call& call, v1::Run run) {
  run.set_link(call.backend.web_address + "/" + run.name());
  run.set_outdated(IsOutdated(run));
  return run;
}

v1::Run WithDetails(v1::Run run, const Profile& profile) {
  *run.mutable_environment() = profile.environment();
  *run.mutable_files() = profile.files();
  *run.mutable_diagnostics() = profile.diagnostics();
  v1::RunContents& contents = *run.mutable_contents();
  contents.set_design(!profile.designs().empty());
  contents.set_build(profile.has_build());
  contents.set_array(profile.has_array());
  contents.set_functions(!profile.call_profiles().empty());
  return run;
}

}  // namespace fabscope
