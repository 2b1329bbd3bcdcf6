// `upload` and `flush`.
#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/run_table.h"
#include "client/cli/render/value_text.h"
#include "client/cli/upload/plan.h"
#include "client/cli/upload/provenance.h"
#include "client/cli/upload/spec_options.h"
#include "client/cli/upload/spool.h"
#include "client/cli/upload/transfer.h"

namespace fabscope::cli {
namespace {

struct SendFlags {
  std::string spool;
  int retries = 5;
};

struct UploadFlags {
  // Without its files and request id.
  v1::CreateUploadRequest request;
  std::vector<std::string> paths;
  FilePatterns patterns;
  std::optional<std::string> commit;
  std::optional<std::string> branch;
  bool dry_run = false;
  SendFlags send;
};

absl::Status ShowPlan(Session& session, const UploadFlags& flags, LocalFiles& files) {
  ASSIGN_OR_RETURN(const v1::PlanUploadResponse plan,
                   PlanLocalFiles(session.server(), flags.request, files));
  v1::Table table = MakeTable("files", "", v1::SOURCE_UNSPECIFIED,
                              {{"action", "Action"}, {"path", "File"}, {"reason", "Reason"}});
  for (const v1::FilePlan& file : plan.files())
    AddRow(table, {file.send() ? "send" : "skip", file.path(), file.reason()});
  session.PrintTable(plan, std::move(table));
  return plan.refusal().empty() ? absl::OkStatus()
                                : MakeError(v1::ERROR_REASON_BAD_REQUEST, plan.refusal());
}

void ShowUploaded(const Session& session, const v1::FinishUploadResponse& finished) {
  const v1::Run& run = finished.run();
  Report report{
      {run.name(), run.link(),
       fmt::format("{}: {}, {}, status {}", finished.already_stored() ? "Already stored" : "Stored",
                   Counted(run.files_size(), "file"), Counted(run.span_count(), "span"),
                   WordOf(run.status()))}};
  report.AddDiagnostics(run.diagnostics());
  // Its status is `ok` even if it misses timing.
  if (run.contents().build())
    report.lines.push_back(fmt::format("`fabscope builds {}` gives the verdict on its build.",
                                       ShortRunName(run.name())));
  if (!run.copy_of().empty()) {
    Tell(fmt::format(
        "warning: the run is stale, as its measurements are those of {}, of another commit; empty "
        "the folder and run the test again",
        ShortRunName(run.copy_of())));
  }
  if (session.format() == "csv") {
    google::protobuf::RepeatedPtrField<v1::Run> runs;
    *runs.Add() = run;
    report.tables.push_back(RunTable(runs));
  }
  session.Print(run, report);
}

// The checkout's branch says nothing about another commit.
void FillProvenance(const UploadFlags& flags, v1::RunSpec& spec) {
  const Provenance found = DetectProvenance();
  const bool is_that_commit =
      !flags.commit || (!flags.commit->empty() && found.commit.starts_with(*flags.commit));
  spec.set_commit(flags.commit.value_or(found.commit));
  spec.set_branch(flags.branch.value_or(is_that_commit ? found.branch : ""));
  if (spec.job_url().empty()) spec.set_job_url(found.job_url);
}

// The server is away or too old, or the token or the way to it is wrong. The run itself is sound.
bool MaySucceedLater(const absl::Status& status) {
  return IsTransient(status) || absl::IsUnauthenticated(status) || absl::IsUnimplemented(status) ||
         IsMisconfiguration(status);
}

absl::Status Upload(Session& session, const UploadFlags& flags) {
  if (flags.paths.empty() && flags.request.spec().metrics().empty() &&
      !flags.request.spec().failed()) {
    return Fail(
        v1::ERROR_REASON_BAD_REQUEST,
        "name the folder that the program ran in, or its files, or give a --metric or --failed");
  }
  FilePatterns patterns = flags.patterns;
  patterns.spool = flags.send.spool;
  ASSIGN_OR_RETURN(LocalFiles files, LocalFiles::Collect(flags.paths, patterns));
  if (flags.dry_run) return ShowPlan(session, flags, files);
  session.server().set_retries(flags.send.retries);
  v1::CreateUploadRequest request = flags.request;
  request.set_request_id(NewRequestId());
  FillProvenance(flags, *request.mutable_spec());
  DescribeCommit(request);

  // Earlier runs go first, so that the server numbers them in their order.
  const Spool spool(flags.send.spool);
  absl::Status held_up =
      flags.send.spool.empty() ? absl::OkStatus() : spool.Flush(session.server()).status;
  if (held_up.ok() || absl::IsInvalidArgument(held_up)) {
    Tell(MessageOf(held_up));
    const absl::StatusOr<v1::FinishUploadResponse> finished =
        SendRun(session.server(), request, files);
    if (finished.ok()) ShowUploaded(session, *finished);
    if (flags.send.spool.empty() || !MaySucceedLater(finished.status())) return finished.status();
    held_up = finished.status();
  }

  ASSIGN_OR_RETURN(const std::string kept, spool.Keep(request, files));
  // Waiting mends no expired token.
  const bool passes = IsTransient(held_up);
  if (passes) Tell(MessageOf(held_up));
  google::protobuf::Struct answer;
  (*answer.mutable_fields())["spooled"].set_string_value(ToText(kept));
  session.Print(answer, {{fmt::format("Kept in {}. `fabscope flush --spool {}` sends it, and so "
                                      "does the next upload with --spool.",
                                      kept, flags.send.spool)}});
  return passes ? absl::OkStatus() : held_up;
}

absl::Status Flush(Session& session, const SendFlags& flags) {
  if (!std::filesystem::is_directory(flags.spool)) {
    return Fail(v1::ERROR_REASON_NOT_FOUND,
                "there is no spool folder {}; give the --spool that `upload` was given",
                flags.spool);
  }
  session.server().set_retries(flags.retries);
  const Spool::Flushed flushed = Spool(flags.spool).Flush(session.server());
  v1::Table table = RunTable(flushed.sent.runs());
  table.set_empty_reason("No run was sent.");
  session.PrintTable(flushed.sent, std::move(table));
  return flushed.status;
}

CLI::Option* AddSendOptions(CLI::App& command, SendFlags& flags) {
  AddIntegerOption<int>(command, "--retries", "How often to try again, after ever longer pauses",
                        [&flags](int count) { flags.retries = count; })
      ->default_str(std::to_string(flags.retries))
      ->check(CLI::Range(0, 1000).description(""));
  return command.add_option("--spool", flags.spool, "Where runs wait while the server is down")
      ->type_name("DIR")
      ->envname("FABSCOPE_SPOOL");
}

}  // namespace

void AddUploadCommands(Commands& commands) {
  const auto upload =
      commands.Add("upload", "Send one run to the server",
                   "build/run --project radar --test fft --label board=u50", Upload);
  CLI::App& command = upload.command;
  FilePatterns& patterns = upload.flags.patterns;
  command
      .add_option("PATH", upload.flags.paths,
                  "Folders, files, a run summary, or tar or zip archives")
      ->type_name("");
  AddProjectOption(command, *upload.flags.request.mutable_parent());
  AddSpecOptions(command, *upload.flags.request.mutable_spec());
  AddTextOption(
      command, "--commit",
      "The commit that was built; by default the CI job's or the checkout's, and '' for none",
      [&commit = upload.flags.commit](const std::string& text) { commit = text; });
  AddTextOption(command, "--branch", "Its branch, with the same default",
                [&branch = upload.flags.branch](const std::string& text) { branch = text; });
  AddArrayOptions(command, *upload.flags.request.mutable_spec());
  AddRepeatedOption(command, "--include", "Also send files that match, such as '*.log'",
                    [&patterns](const std::string& glob) { patterns.include.push_back(glob); })
      ->type_name("GLOB");
  AddRepeatedOption(command, "--exclude", "Leave out files and folders that match",
                    [&patterns](const std::string& glob) { patterns.exclude.push_back(glob); })
      ->type_name("GLOB");
  command.add_flag("--dry-run", upload.flags.dry_run,
                   "Only list each file, and why it would be sent or not");
  AddSendOptions(command, upload.flags.send);

  const auto flush =
      commands.Add("flush", "Send the runs that wait in a spool folder, oldest first",
                   "--spool /var/spool/fabscope", Flush);
  AddSendOptions(flush.command, flush.flags)->required();
}

}  // namespace fabscope::cli
