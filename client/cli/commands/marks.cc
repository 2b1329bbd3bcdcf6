// `accept`, `dismiss`, `pin` and `exclude`.
#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/run.grpc.pb.h"

namespace fabscope::cli {
namespace {

struct Mark {
  const char* command;
  const char* description;
  // Follows the run's name.
  const char* done;
  const char* undone;
  // Either a review, of which a run has only one, or a field of the mark's own.
  v1::Review review = v1::REVIEW_UNSPECIFIED;
  void (v1::UpdateRunRequest::*set)(bool) = nullptr;
};

constexpr Mark kMarks[] = {
    {.command = "accept",
     .description = "Say that the change at a run is intended",
     .done = "is accepted: this work passes the check as it is, on its branch and after its merge.",
     .undone = "has no review now.",
     .review = v1::REVIEW_ACCEPTED},
    {.command = "dismiss",
     .description = "Say that the change at a run needs no attention",
     .done = "is dismissed: a change there is no longer listed.",
     .undone = "has no review now.",
     .review = v1::REVIEW_DISMISSED},
    {.command = "pin",
     .description = "Keep a run as a reference",
     .done = "is pinned: `fabscope check --baseline pinned` compares with the newest pinned run.",
     .undone = "is no longer pinned.",
     .set = &v1::UpdateRunRequest::set_pinned},
    {.command = "exclude",
     .description = "Leave a run out of history and baselines",
     .done = "is excluded from history, baselines and the check of its commit.",
     .undone = "counts again.",
     .set = &v1::UpdateRunRequest::set_excluded},
};

struct MarkFlags {
  const Mark* mark = nullptr;
  v1::UpdateRunRequest request;
  bool undo = false;
};

// Makes `request` follow the run's last review, and no later one. Undoing another kind is refused.
absl::Status PrepareReview(Connection& server, const MarkFlags& flags,
                           v1::UpdateRunRequest& request) {
  v1::GetRunRequest get;
  get.set_name(request.name());
  ASSIGN_OR_RETURN(const v1::Run run, server.Call(&v1::RunService::Stub::GetRun, get));
  const v1::Review review = flags.mark->review;
  const bool has_other = run.review() != v1::REVIEW_UNSPECIFIED && run.review() != review;
  const auto* other = std::ranges::find(kMarks, run.review(), &Mark::review);
  if (flags.undo && has_other && other != std::end(kMarks)) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "{0} is {1}, not {2}; `fabscope {3} {0} --undo` takes that back",
                ShortRunName(run.name()), WordOf(run.review()), WordOf(review), other->command);
  }
  if (run.review() != v1::REVIEW_UNSPECIFIED)
    Tell("note: until now it was " + Printable(ReviewText(run.last_review())));
  // `latest` may be another run by now.
  request.set_name(run.name());
  request.set_review(flags.undo ? v1::REVIEW_UNSPECIFIED : review);
  request.set_after_review(run.last_review().number());
  return absl::OkStatus();
}

absl::Status SetMark(Session& session, const MarkFlags& flags) {
  v1::UpdateRunRequest request = flags.request;
  if (flags.mark->set != nullptr) {
    (request.*flags.mark->set)(!flags.undo);
  } else {
    RETURN_IF_ERROR(PrepareReview(session.server(), flags, request));
  }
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
    AddTextOption(added.command, "--note",
                  mark.set == nullptr ? "Why" : "Why; it replaces the run's note",
                  [&request](const std::string& note) { request.set_note(note); });
    added.command.add_flag("--undo", added.flags.undo, "Take it back");
  }
}

}  // namespace fabscope::cli
