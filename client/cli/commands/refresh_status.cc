#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/run.grpc.pb.h"

namespace fabscope::cli {
namespace {

absl::Status ShowRefreshStatus(Session& session, const v1::GetRefreshStatusRequest& request) {
  ASSIGN_OR_RETURN(const v1::RefreshStatus status,
                   session.server().Call(&v1::RunService::Stub::GetRefreshStatus, request));
  v1::Table counts =
      MakeTable("refresh", "", v1::SOURCE_UNSPECIFIED, {{"state", "State"}, {"runs", "Runs"}});
  AddRow(counts, {"up to date", status.current_count()});
  AddRow(counts, {"waiting to be read again", status.waiting_count()});
  AddRow(counts, {"could not be read again", status.failed_count()});
  AddRow(counts, {"outdated, but pruned", status.pruned_count()});
  if (status.paused()) AddNote(counts, "This server reads no run again, as it has --no-refresh.");
  Report report{.tables = {counts}};

  v1::Table failures = MakeTable("failures", "Could not be read again", v1::SOURCE_UNSPECIFIED,
                                 {{"run", "Run"}, {"message", "Cause"}});
  for (const v1::RefreshFailure& failure : status.failures())
    AddRow(failures, {ShortRunName(failure.run()), failure.message()});
  AddNote(failures, "They keep their old figures. `fabscope reimport RUN` tries again.");
  if (!status.failures().empty()) report.tables.push_back(failures);
  session.Print(status, report);
  return absl::OkStatus();
}

}  // namespace

void AddRefreshStatusCommand(Commands& commands) {
  const auto status =
      commands.Add("refresh-status", "Say how many runs wait to be read again after an upgrade",
                   "--project radar", ShowRefreshStatus);
  AddProjectOption(status.command, *status.flags.mutable_parent())->required(false);
}

}  // namespace fabscope::cli
