// `reimport`, `prune`, `delete`, `restore` and `purge`.
#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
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
  Report report{{"Deleted " + request.name()}};
  report.lines.push_back(request.purge()
                             ? "It is gone for good."
                             : fmt::format("For a week, `fabscope restore {}` brings it back.",
                                           ShortRunName(request.name())));
  session.Print(request, report);
  return absl::OkStatus();
}

absl::Status Restore(Session& session, const v1::RestoreRunRequest& request) {
  ASSIGN_OR_RETURN(const v1::Run run,
                   session.server().Call(&v1::RunService::Stub::RestoreRun, request));
  session.Print(run, {{"Restored " + run.name(), run.link()}});
  return absl::OkStatus();
}

absl::Status Purge(Session& session, const v1::PurgeRunRequest& request) {
  ASSIGN_OR_RETURN(const v1::PurgeRunResponse purged,
                   session.server().Call(&v1::RunService::Stub::PurgeRun, request));
  session.Print(purged, {{fmt::format("Removed {} named {} for good.",
                                      Counted(purged.run_count(), "deleted run"),
                                      ShortRunName(request.name()))}});
  return absl::OkStatus();
}

void AddDeletionCommands(Commands& commands) {
  const auto remove = commands.Add("delete", "Remove a run, which can be restored for a week",
                                   "radar/nightly-412", Delete);
  AddRunArgument(remove.command, "RUN", *remove.flags.mutable_name());
  remove.command.add_flag_callback(
      "--purge", [&request = remove.flags] { request.set_purge(true); },
      "Remove it for good at once");

  const auto restore =
      commands.Add("restore", "Bring a deleted run back", "radar/nightly-412", Restore);
  AddRunArgument(restore.command, "RUN", *restore.flags.mutable_name());
  AddTextOption(restore.command, "--name", "A new name, if another run has the old one",
                *restore.flags.mutable_new_run_id());
  AddIntegerOption<int64_t>(
      restore.command, "--id",
      "Which of that name, as `runs --deleted` lists them; by default the last deleted",
      [&request = restore.flags](int64_t id) { request.set_id(id); });

  const auto purge = commands.Add("purge", "Remove a deleted run for good, before its week is over",
                                  "radar/nightly-412", Purge);
  AddRunArgument(purge.command, "RUN", *purge.flags.mutable_name());
  AddIntegerOption<int64_t>(purge.command, "--id",
                            "Which of that name, as `runs --deleted` lists them; by default all",
                            [&request = purge.flags](int64_t id) { request.set_id(id); });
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
  AddDeletionCommands(commands);
}

}  // namespace fabscope::cli
