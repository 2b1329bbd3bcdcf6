#include "server/service/open_run.h"

#include "base/status.h"
#include "server/analysis/trace/host_axis.h"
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
  ASSIGN_OR_RETURN(const auto whole_run, ReadShared<stored::v1::TraceTables>(call));
  return whole_run->tables();
}

void OpenedRun::PlaceOnHostAxisIfAsked(const Call& call, const v1::Window& window) {
  if (!AsksForPlacedClocks(window, profile())) return;
  const std::string key = cache_key + " on the host's axis";
  std::shared_ptr<const Profile> known = call.backend.cache.Find<Profile>(key);
  if (known == nullptr) {
    const auto placed = std::make_shared<Profile>(profile());
    PlaceOnHostAxis(*placed);
    call.backend.cache.Put(key, placed, placed->SpaceUsedLong());
    known = placed;
  }
  shared_profile = std::move(known);
}

absl::StatusOr<StoredRun> LookUpRun(const Call& call, const std::string& name) {
  ASSIGN_OR_RETURN(const ResourceName parts, ParseResourceName(name, "runs"));
  return FindRun(call.database(), parts.project, parts.id);
}

absl::StatusOr<OpenedRun> OpenRun(const Call& call, const std::string& name) {
  OpenedRun run;
  ASSIGN_OR_RETURN(run.stored, LookUpRun(call, name));
  // A database that was restored gives out the same ids again, but to other runs.
  const v1::Run& about = run.stored.run;
  run.cache_key =
      fmt::format("{} {} {}.{} {}", run.stored.id, run.import(), about.create_time().seconds(),
                  about.create_time().nanos(), about.pruned());
  ASSIGN_OR_RETURN(run.shared_profile, run.ReadShared<Profile>(call));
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
