// `accept`, `dismiss`, `pin` and `exclude`.
#include "client/cli/commands/commands.h"
#include "client/cli/run_table.h"
#include "fabscope/v1/run.grpc.pb.h"

namespace fabscope::cli {
namespace {

struct Mark {
  const char* command;
  const char* description;
  // Follows the run's name.
  const char* done;
  const char* undone;
  void (*set)(v1::UpdateRunRequest& request, bool on);
};

constexpr Mark kMarks[] = {
    {"accept", "Say that the change at a run is intended",
     "is accepted: a regression of this size passes the check, here and after a merge.",
     "has no review now.",
     [](v1::UpdateRunRequest& request, bool on) {
       request.set_review(on ? v1::REVIEW_ACCEPTED : v1::REVIEW_UNSPECIFIED);
     }},
    {"dismiss", "Say that the change at a run needs no attention",
     "is dismissed: a change there is no longer listed.", "has no review now.",
     [](v1::UpdateRunRequest& request, bool on) {
       request.set_review(on ? v1::REVIEW_DISMISSED : v1::REVIEW_UNSPECIFIED);
     }},
    {"pin", "Keep a run as a reference",
     "is pinned: `fabscope check --baseline pinned` compares with the newest pinned run.",
     "is no longer pinned.",
     [](v1::UpdateRunRequest& request, bool on) { request.set_pinned(on); }},
    {"exclude", "Leave a run out of history and baselines",
     "is excluded from history, baselines and the check of its commit.", "counts again.",
     [](v1::UpdateRunRequest& request, bool on) { request.set_excluded(on); }},
};

struct MarkFlags {
  const Mark* mark = nullptr;
  v1::UpdateRunRequest request;
  bool undo = false;
};

absl::Status SetMark(Session& session, const MarkFlags& flags) {
  v1::UpdateRunRequest request = flags.request;
  flags.mark->set(request, !flags.undo);
  ASSIGN_OR_RETURN(const v1::Run run,
                   session.server().Call(&v1::RunService::Stub::UpdateRun, request));
  if (request.pinned() && run.pruned())
    Tell("warning: the run was pruned before, and pinning does not bring its files and spans back");
  session.Print(run, {{ShortRunName(run.name()) + " " +
                       (flags.undo ? flags.mark->undone : flags.mark->done)}});
  return absl::OkStatus();
}

}  // namespace

void AddMarkCommands(Commands& commands) {
  for (const Mark& mark : kMarks) {
    const auto added = commands.Add(mark.command, mark.description,
                                    "radar/nightly-412 --note 'See ticket 88'", SetMark);
    v1::UpdateRunRequest& request = added.flags.request;
    added.flags.mark = &mark;
    AddRunArgument(added.command, "RUN", *request.mutable_name());
    added.command
        .add_option_function<std::string>(
            "--note", [&request](const std::string& note) { request.set_note(note); },
            "Why; it replaces the run's note")
        ->check(Utf8());
    added.command.add_flag("--undo", added.flags.undo, "Take it back");
  }
}

}  // namespace fabscope::cli
