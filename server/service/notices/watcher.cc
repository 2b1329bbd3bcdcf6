#include "server/service/notices/watcher.h"

#include <ctime>
#include <set>

#include <absl/time/time.h>
#include <google/protobuf/util/time_util.h>

#include "base/paths.h"
#include "base/status.h"
#include "present/history_text.h"
#include "server/analysis/history/findings.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/status.h"
#include "server/service/links.h"
#include "server/service/log.h"
#include "server/service/notices/forms.h"
#include "server/service/open_run.h"
#include "server/service/status/standing.h"
#include "server/service/upkeep.h"
#include "server/store/watches.h"

namespace fabscope {
namespace {

constexpr int kMostDetails = 10;
// Of one test at one look, as after an outage.
constexpr int32_t kMostNewRuns = 100;
constexpr int64_t kSecondsAfterFailure = 30;

// One look at one test, for one webhook.
class Look {
 public:
  Look(const Call& call, const OpenedProject& project, const v1::Webhook& webhook, Watch& watch)
      : call_(call), project_(project), webhook_(webhook), watch_(watch) {}

  absl::Status Take() {
    if (Wants(v1::NOTICE_EVENT_HUNG_RUN)) RETURN_IF_ERROR(TellOfHungRuns());
    ASSIGN_OR_RETURN(const TestStandings standings, ReadStandings(call_, project_, watch_.test));
    for (const Standing& standing : standings.cohorts) {
      stored::v1::CohortWatch& told =
          (*watch_.state.mutable_cohorts())[standing.members.cohort.text()];
      history::KnownFindings known(standing.figures.runs, told);
      if (Wants(v1::NOTICE_EVENT_FAILED_CHECK))
        RETURN_IF_ERROR(TellOfFailedChecks(standing.members, told, known));
      if (Wants(v1::NOTICE_EVENT_CHANGE)) TellOfChanges(standing, known);
      if (Wants(v1::NOTICE_EVENT_OVERDUE)) TellIfOverdue(standing.members, told);
    }
    watch_.state.set_last_run_id(std::max(watch_.state.last_run_id(), watch_.newest_run_id));
    return absl::OkStatus();
  }

  const std::vector<v1::Notice>& notices() const { return notices_; }
  std::optional<int64_t> due_seconds() const { return due_seconds_; }

 private:
  bool Wants(v1::NoticeEvent event) const {
    return std::ranges::count(webhook_.events(), event) > 0;
  }

  bool CameInTime(const v1::Run& run) const {
    return google::protobuf::util::TimeUtil::TimestampToMicroseconds(run.create_time()) >=
           watch_.start_us;
  }

  bool IsUnseen(const StoredRun& stored) const {
    return stored.id > watch_.state.last_run_id() && stored.id <= watch_.newest_run_id &&
           CameInTime(stored.run);
  }

  static const v1::Run* FindMember(const CohortRuns& members, const std::string& name) {
    const auto found = std::ranges::find(members.runs, name,
                                         [](const StoredRun& stored) { return stored.run.name(); });
    return found == members.runs.end() ? nullptr : &found->run;
  }

  static std::string PlaceOf(const v1::Run& run) {
    return run.commit().empty() ? fmt::format("the run {}", BaseName(run.name()))
                                : "commit " + ShortCommit(run.commit());
  }

  v1::Notice& Tell(v1::NoticeEvent event, const v1::Cohort& cohort, const v1::Run& run,
                   const std::string& predicate) {
    v1::Notice& notice = notices_.emplace_back();
    notice.set_event(event);
    notice.set_project("projects/" + project_.name);
    *notice.mutable_cohort() = cohort;
    notice.set_text(cohort.text() + " " + predicate);
    notice.set_run(run.name());
    notice.set_commit(run.commit());
    return notice;
  }

  absl::Status TellOfHungRuns() {
    ASSIGN_OR_RETURN(
        std::vector<StoredRun> hung,
        SelectRuns(call_.database(),
                   {.project = project_.name,
                    .conditions = {{"test", "", "=", watch_.test},
                                   {"status", "", "=", "hung"},
                                   {"excluded", "", "=", "false"},
                                   {"id", "", ">", std::to_string(watch_.state.last_run_id())}},
                    .limit = kMostNewRuns}));
    for (const CohortRuns& members :
         SplitIntoCohorts(std::move(hung), GroupKeys(project_.policy))) {
      for (const StoredRun& stored : members.runs) {
        if (!IsUnseen(stored)) continue;
        const v1::Run& run = stored.run;
        Tell(v1::NOTICE_EVENT_HUNG_RUN, members.cohort, run,
             fmt::format("hung at {}{}.", PlaceOf(run),
                         run.branch().empty() ? "" : " of " + run.branch()))
            .set_link(WithLink(call_, run).link());
      }
    }
    return absl::OkStatus();
  }

  absl::Status TellOfFailedChecks(const CohortRuns& members, stored::v1::CohortWatch& told,
                                  history::KnownFindings& known) {
    std::set<std::string_view> commits;
    const size_t count = members.runs.size();
    for (size_t i = count - std::min<size_t>(count, kMostNewRuns); i < count; ++i) {
      const v1::Run& run = members.runs[i].run;
      const std::string_view commit = history::ExactCommitOf(run);
      const bool is_told_as_hung =
          run.status() == v1::RUN_STATUS_HUNG && Wants(v1::NOTICE_EVENT_HUNG_RUN);
      if (!IsUnseen(members.runs[i]) || is_told_as_hung ||
          (!commit.empty() && !commits.insert(commit).second))
        continue;
      ASSIGN_OR_RETURN(const v1::TestCheck check, CheckMember(call_, project_, members, i));
      TellOfCheck(members, run, check, told, known);
    }
    return absl::OkStatus();
  }

  // A failed figure is known by the last run that was sound. Anything else is known while it lasts.
  void TellOfCheck(const CohortRuns& members, const v1::Run& run, const v1::TestCheck& check,
                   stored::v1::CohortWatch& told, history::KnownFindings& known) {
    const std::set<std::string> lasting(told.failures().begin(), told.failures().end());
    told.clear_failures();
    std::vector<v1::CheckResult> failures;
    bool has_fresh_fault = false;
    for (const v1::CheckResult& result : check.results()) {
      if (result.outcome() != v1::CHECK_OUTCOME_FAILED) continue;
      if (std::ssize(failures) < kMostDetails) failures.push_back(result);
      if (result.kind() == v1::CHECK_KIND_FIGURE) continue;
      told.add_failures(result.name());
      has_fresh_fault = has_fresh_fault || !lasting.contains(result.name());
    }
    const v1::Run* sound =
        HasFailedFigure(check) ? FindMember(members, check.baseline_run()) : nullptr;
    if (check.outcome() != v1::CHECK_OUTCOME_FAILED ||
        (!has_fresh_fault && !HasFailedFigure(check)))
      return;
    stored::v1::Finding finding;
    finding.set_order(run.order());
    finding.set_previous_order(sound != nullptr ? sound->order() : run.order());
    if (!known.Add(finding) && !has_fresh_fault) return;
    v1::Notice& notice = Tell(
        v1::NOTICE_EVENT_FAILED_CHECK, members.cohort, run,
        fmt::format("failed its check at {}: {}", PlaceOf(run), history::ReasonOfCheck(check)));
    if (sound != nullptr) notice.set_previous_run(sound->name());
    notice.mutable_failures()->Add(failures.begin(), failures.end());
    v1::CheckRunsRequest request;
    history::ExactCommitOf(run).empty() ? request.set_run(run.name())
                                        : request.set_commit(run.commit());
    notice.set_link(LinkToCheck(call_, project_.name, request));
  }

  void TellOfChanges(const Standing& standing, history::KnownFindings& known) {
    for (const v1::Change& change : standing.changes) {
      const v1::Run& run = *FindMember(standing.members, change.run());
      stored::v1::Finding finding;
      finding.set_previous_order(FindMember(standing.members, change.previous_run())->order());
      finding.set_order(run.order());
      finding.set_uncertainty(change.uncertainty());
      finding.set_is_improvement(change.effect() == v1::EFFECT_IMPROVEMENT);
      finding.set_is_drift(change.has_drift());
      finding.set_metric(change.shifts(0).metric());
      // An old one is kept too, so that it is no news when further runs move it.
      if (!known.Add(finding) || !CameInTime(run) || change.review() != v1::REVIEW_UNSPECIFIED)
        continue;
      const char* verb = change.effect() == v1::EFFECT_REGRESSION ? "got worse"
                         : finding.is_improvement()               ? "got better"
                                                                  : "changed";
      v1::Notice& notice = Tell(v1::NOTICE_EVENT_CHANGE, standing.members.cohort, run,
                                fmt::format("{} {} {}: {}", verb,
                                            change.has_drift()         ? "up to"
                                            : change.uncertainty() > 0 ? "at about"
                                                                       : "at",
                                            PlaceOf(run), change.text()));
      notice.set_previous_run(change.previous_run());
      notice.mutable_shifts()->Add(
          change.shifts().begin(),
          change.shifts().begin() + std::min(change.shifts_size(), kMostDetails));
      notice.set_link(LinkToChanges(call_, project_.name, watch_.test));
    }
  }

  void TellIfOverdue(const CohortRuns& members, stored::v1::CohortWatch& told) {
    std::vector<int64_t> uploads;
    uploads.reserve(members.runs.size());
    for (const StoredRun& stored : members.runs)
      uploads.push_back(stored.run.create_time().seconds());
    const auto last = std::ranges::max_element(uploads);
    const std::optional<int64_t> due = history::DueTime(uploads, project_.policy);
    if (!due || told.overdue_after() == *last || *due < watch_.start_us / 1'000'000) return;
    if (*due > std::time(nullptr)) {
      due_seconds_ = std::min(*due, due_seconds_.value_or(*due));
      return;
    }
    told.set_overdue_after(*last);
    Tell(v1::NOTICE_EVENT_OVERDUE, members.cohort, members.runs[last - uploads.begin()].run,
         absl::FormatTime("is overdue: it last ran on %Y-%m-%d at %H:%M UTC.",
                          absl::FromUnixSeconds(*last), absl::UTCTimeZone()))
        .set_link(LinkToProject(call_, project_.name));
  }

  const Call& call_;
  const OpenedProject& project_;
  const v1::Webhook& webhook_;
  Watch& watch_;
  std::vector<v1::Notice> notices_;
  std::optional<int64_t> due_seconds_;
};

absl::Status LookAndQueue(const Call& call, Watch watch) {
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, "projects/" + watch.project));
  ASSIGN_OR_RETURN(const std::vector<StoredWebhook> found,
                   SelectWebhooks(call.database(), project.id, watch.webhook));
  if (found.empty()) return absl::OkStatus();
  Look look(call, project, found.front().webhook, watch);
  RETURN_IF_ERROR(look.Take());
  std::vector<Outgoing> outgoing;
  for (const v1::Notice& notice : look.notices())
    outgoing.push_back(InForm(notice, found.front().webhook.form()));
  return CommitWatch(call.database(), watch, look.due_seconds(), outgoing);
}

// False if no test needed a look.
absl::StatusOr<bool> LookAtDueTests(const Call& call) {
  ASSIGN_OR_RETURN(const std::vector<Watch> watches, SelectDueWatches(call.database()));
  for (const Watch& watch : watches) {
    const absl::Status status = LookAndQueue(call, watch);
    if (status.ok()) continue;
    RETURN_IF_ERROR(call.cancellation.Check());
    // It waits, as it was, so that the other tests get their look.
    LogWarning("watch_failed",
               {{"project", watch.project}, {"test", watch.test}, {"message", MessageOf(status)}});
    RETURN_IF_ERROR(
        CommitWatch(call.database(), watch, std::time(nullptr) + kSecondsAfterFailure, {}));
  }
  return !watches.empty();
}

}  // namespace

void WatchUntilStopped(Backend& backend, const std::stop_token& stop) {
  const Call call{.backend = backend,
                  .cancellation = Cancellation([&stop] { return stop.stop_requested(); })};
  WorkUntilStopped([&] { return LookAtDueTests(call); }, stop);
}

}  // namespace fabscope
