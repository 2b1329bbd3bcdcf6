// `reimport`, `prune` and `delete`.
#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/value_text.h"
#include "fabscope/v1/run.grpc.pb.h"

namespace fabscope::cli {
namespace {

absl::Status Reimport(Session& session, const v1::ReimportRunRequest& request) {
  ASSIGN_OR_RETURN(const v1::Run run,
                   session.server().Call(&v1::RunService::Stub::ReimportRun, request));
  Report report{{fmt::format("Imported {} again: {}, {}", run.name(), WordOf(run.status()),
                             Counted(run.span_count(), "span"))}};
  report.AddDiagnostics(run.diagnostics());
  session.Print(run, report);
  return absl::OkStatus();
}

absl::Status Prune(Session& session, const v1::PruneRunsRequest& request) {
  ASSIGN_OR_RETURN(const v1::PruneRunsResponse pruned,
                   session.server().Call(&v1::RunService::Stub::PruneRuns, request));
  Report report{
      {fmt::format("{} the files and spans of {} older than {}: {}.",
                   request.dry_run() ? "Would drop" : "Dropped", Counted(pruned.run_count(), "run"),
                   Counted(pruned.keep_days(), "day"), ByteSize(pruned.size_bytes()))}};
  for (const std::string& run : pruned.runs()) report.lines.push_back("  " + ShortRunName(run));
  if (pruned.run_count() > pruned.runs_size())
    report.lines.push_back(fmt::format("  and {} more", pruned.run_count() - pruned.runs_size()));
  session.Print(pruned, report);
  return absl::OkStatus();
}

absl::Status Delete(Session& session, const v1::DeleteRunRequest& request) {
  RETURN_IF_ERROR(session.server().Call(&v1::RunService::Stub::DeleteRun, request).status());
  session.Print(request, {{"Deleted " + request.name()}});
  return absl::OkStatus();
}

}  // namespace

void AddUpkeepCommands(Commands& commands) {
  const auto reimport =
      commands.Add("reimport", "Read a run's files again with the server's importers",
                   "radar/nightly-412", Reimport);
  AddRunArgument(reimport.command, "RUN", *reimport.flags.mutable_name());
  const auto prune =
      commands.Add("prune", "Drop the files and spans of old runs for good, and keep their figures",
                   "--project radar --keep-days 90 --dry-run", Prune);
  v1::PruneRunsRequest& request = prune.flags;
  AddProjectOption(prune.command, *request.mutable_parent());
  AddKeepDaysOption(prune.command,
                    "Spare runs of the last so many days; by default as the policy says",
                    [&request](int days) { request.set_keep_days(days); });
  prune.command.add_flag_callback(
      "--dry-run", [&request] { request.set_dry_run(true); }, "Only say what would go");
  const auto remove =
      commands.Add("delete", "Remove a run and its files for good", "radar/nightly-412", Delete);
  AddRunArgument(remove.command, "RUN", *remove.flags.mutable_name());
}

}  // namespace fabscope::cli
