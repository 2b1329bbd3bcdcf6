// `reimport` and `delete`.
#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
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
  const auto remove =
      commands.Add("delete", "Remove a run and its files for good", "radar/nightly-412", Delete);
  AddRunArgument(remove.command, "RUN", *remove.flags.mutable_name());
}

}  // namespace fabscope::cli
