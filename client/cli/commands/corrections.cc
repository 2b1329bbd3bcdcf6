// `edit`, `rename` and `project`.
#include "base/paths.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/run_table.h"
#include "fabscope/v1/project.grpc.pb.h"
#include "fabscope/v1/run.grpc.pb.h"

namespace fabscope::cli {
namespace {

using ProjectStub = v1::ProjectService::Stub;

absl::Status EditRun(Session& session, const v1::UpdateRunRequest& request) {
  if (!request.has_test() && !request.has_branch() && request.labels().empty() &&
      request.removed_labels().empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "give --test, --branch, --label or --remove-label");
  google::protobuf::RepeatedPtrField<v1::Run> runs;
  ASSIGN_OR_RETURN(*runs.Add(), session.server().Call(&v1::RunService::Stub::UpdateRun, request));
  session.PrintTable(runs[0], RunTable(runs));
  return absl::OkStatus();
}

absl::Status RenameInHistory(Session& session, const v1::RenameInHistoryRequest& request) {
  ASSIGN_OR_RETURN(const v1::RenameInHistoryResponse answer,
                   session.server().Call(&ProjectStub::RenameInHistory, request));
  session.Print(answer, {{fmt::format("The {} '{}' is now '{}' in the history of {}.",
                                      WordOf(request.kind()), request.old_name(),
                                      request.new_name(), Counted(answer.run_count(), "run"))}});
  return absl::OkStatus();
}

absl::Status RenameProject(Session& session, const v1::RenameProjectRequest& request) {
  ASSIGN_OR_RETURN(const google::protobuf::Empty answer,
                   session.server().Call(&ProjectStub::RenameProject, request));
  session.Print(answer, {{fmt::format("The project {} is now {}. Change its name in your jobs too.",
                                      BaseName(request.name()), request.new_project_id())}});
  return absl::OkStatus();
}

absl::Status DeleteProject(Session& session, const v1::DeleteProjectRequest& request) {
  ASSIGN_OR_RETURN(const google::protobuf::Empty answer,
                   session.server().Call(&ProjectStub::DeleteProject, request));
  session.Print(answer, {{fmt::format("The project {} is gone, and its tokens are revoked.",
                                      BaseName(request.name()))}});
  return absl::OkStatus();
}

// Never from the environment, where the name of another project could linger.
void AddProjectArgument(CLI::App& command, std::string& name) {
  AddTextOption(command, "PROJECT", "Its name", [&name](const std::string& id) {
    name = "projects/" + id;
  })->required();
}

void AddProjectGroup(Commands& commands) {
  Commands group = commands.AddGroup("project", "Rename or delete a project", "rename radar sonar");
  const auto rename =
      group.Add("rename", "Give a project another name", "radar sonar", RenameProject);
  AddProjectArgument(rename.command, *rename.flags.mutable_name());
  AddTextOption(rename.command, "NEW", "Its new name", *rename.flags.mutable_new_project_id())
      ->required();
  const auto remove =
      group.Add("delete", "Remove a project for good", "radar --purge", DeleteProject);
  AddProjectArgument(remove.command, *remove.flags.mutable_name());
  remove.command.add_flag_callback(
      "--purge", [&request = remove.flags] { request.set_purge(true); }, "Remove its runs too");
}

}  // namespace

void AddCorrectionCommands(Commands& commands) {
  const auto edit = commands.Add("edit", "Correct a run's test, branch or labels",
                                 "radar/nightly-412 --test fft --label size=1024", EditRun);
  v1::UpdateRunRequest& update = edit.flags;
  AddRunArgument(edit.command, "RUN", *update.mutable_name());
  AddTextOption(edit.command, "--test", "Its test",
                [&update](const std::string& test) { update.set_test(test); });
  AddTextOption(edit.command, "--branch", "Its branch",
                [&update](const std::string& branch) { update.set_branch(branch); });
  AddLabelOption(edit.command, "A label to add or replace", *update.mutable_labels());
  AddRepeatedOption(edit.command, "--remove-label", "A label to remove",
                    [&update](const std::string& key) { update.add_removed_labels(key); })
      ->type_name("KEY");

  const auto rename =
      commands.Add("rename", "Carry a history across a renamed test, kernel or platform",
                   "kernel fft fft_radix4 --project radar", RenameInHistory);
  v1::RenameInHistoryRequest& request = rename.flags;
  AddEnumOption<v1::RenameKind>(rename.command, "KIND", "What was renamed",
                                {"test", "kernel", "platform"},
                                [&request](v1::RenameKind kind) { request.set_kind(kind); })
      ->required();
  AddTextOption(rename.command, "OLD", "Its name in the stored runs", *request.mutable_old_name())
      ->required();
  AddTextOption(rename.command, "NEW", "Its name from now on", *request.mutable_new_name())
      ->required();
  AddProjectOption(rename.command, *request.mutable_parent());
  AddTextOption(rename.command, "--test", "Only in the runs of this test", *request.mutable_test());
  AddProjectGroup(commands);
}

}  // namespace fabscope::cli
