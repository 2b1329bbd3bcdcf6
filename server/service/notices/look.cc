#include "server/service/notices/look.h"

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
#include "server/service/open_run.h"
#include "server/service/status/standing.h"

namespace fabscope {
namespace {

constexpr int kMostDetails = 10;
// Of one cohort at one look, as after an outage.
constexpr int32_t kMostNewRuns = 100;
// Other tests' uploads show that an expected one is missing, and they bring no look at it.
constexpr int64_t kSecondsBetweenRollCalls = 600;

bool HasId(const google::protobuf::RepeatedField<int64_t>& ids, int64_t id) {
  return std::ranges::count(ids, id) > 0;
}

// Null if it is not among them.
const StoredRun* FindMember(const CohortRuns& members, const std::string& name) {
  const auto found = std::ranges::find(members.runs, name,
                                       [](const StoredRun& stored) { return stored.run.name(); });
  return found == members.runs.end() ? nullptr : &*found;
}

// By the runs' ids. Unlike a history, this counts the commits whose runs failed too.
std::map<int64_t, int64_t> PlacesOfCommits(const CohortRuns& members) {
  std::map<int64_t, int64_t> places;
  std::map<std::string, int64_t> commits;
  for (const StoredRun& stored : members.runs) {
    const std::string_view commit = history::ExactCommitOf(stored.run);
    places[stored.id] = commits
                            .try_emplace(commit.empty() ? stored.run.name() : std::string(commit),
                                         std::ssize(commits))
                            .first->second;
  }
  return places;
}

std::string PlaceText(const v1::Run& run) {
  return run.commit().empty() ? fmt::format("the run {}", BaseName(run.name()))
                              : "commit " + ShortCommit(run.commit());
}

history::Finding FindingOfChange(const CohortRuns& members, const v1::Change& change) {
  history::Finding finding;
  finding.set_previous_run_id(FindMember(members, change.previous_run())->id);
  finding.set_run_id(FindMember(members, change.run())->id);
  finding.set_kind(change.has_drift() ? stored::v1::FINDING_KIND_DRIFT
                                      : stored::v1::FINDING_KIND_STEP);
  finding.set_uncertainty(change.uncertainty());
  finding.set_is_improvement(change.effect() == v1::EFFECT_IMPROVEMENT);
  finding.set_name(FigureName(change.shifts(0).metric(), change.shifts(0).subject()));
  for (const v1::Shift& shift : change.shifts())
    (*finding.mutable_sizes())[FigureName(shift.metric(), shift.subject())] = shift.change_pct();
  return finding;
}

// The failures that are news. All failed figures are one finding, known by the last sound run.
std::vector<v1::CheckResult> NewFailures(const CohortRuns& members, size_t index,
                                         const v1::TestCheck& check,
                                         history::KnownFindings& known) {
  constexpr size_t kMostFiguresKept = 200;
  history::Finding fault;
  fault.set_kind(stored::v1::FINDING_KIND_FAULT);
  fault.set_run_id(members.runs[index].id);
  if (index > 0) fault.set_previous_run_id(members.runs[index - 1].id);
  history::Finding slowdown;
  slowdown.set_kind(stored::v1::FINDING_KIND_FAILED_FIGURE);
  slowdown.set_run_id(fault.run_id());
  if (const StoredRun* sound = FindMember(members, check.baseline_run()))
    slowdown.set_previous_run_id(sound->id);
  std::vector<v1::CheckResult> news;
  std::vector<v1::CheckResult> figures;
  for (const v1::CheckResult& result : check.results()) {
    if (result.outcome() != v1::CHECK_OUTCOME_FAILED) continue;
    fault.set_name(result.name());
    if (result.kind() != v1::CHECK_KIND_FIGURE) {
      if (known.Add(fault)) news.push_back(result);
      continue;
    }
    if (figures.empty()) slowdown.set_name(result.name());
    if (figures.size() < kMostFiguresKept)
      (*slowdown.mutable_sizes())[result.name()] = result.change_pct();
    figures.push_back(result);
  }
  if (!figures.empty() && known.Add(slowdown))
    news.insert(news.end(), figures.begin(), figures.end());
  return news;
}

class Look {
 public:
  Look(const Call& call, const OpenedProject& project, const v1::Webhook& webhook,
       const Watch& watch)
      : call_(call), project_(project), webhook_(webhook), watch_(watch) {}

  absl::StatusOr<News> Take() && {
    if (Wants(v1::NOTICE_EVENT_HUNG_RUN)) RETURN_IF_ERROR(TellOfHungRuns());
    ASSIGN_OR_RETURN(const TestStandings standings, ReadStandings(call_, project_, watch_.test));
    for (const Standing& standing : standings.cohorts) {
      history::KnownFindings known(PlacesOfCommits(standing.members), watch_.state);
      if (Wants(v1::NOTICE_EVENT_FAILED_CHECK))
        RETURN_IF_ERROR(TellOfFailedChecks(standing.members, known));
      // The next run that breaks so is then news again.
      if (standing.is_past) continue;
      if (Wants(v1::NOTICE_EVENT_CHANGE)) TellOfChanges(standing, known);
      if (Wants(v1::NOTICE_EVENT_OVERDUE)) TellIfOverdue(standing.members);
      news_.state.mutable_findings()->Add(known.all().begin(), known.all().end());
    }
    if (Wants(v1::NOTICE_EVENT_FAILED_CHECK) && !standings.cohorts.empty())
      RETURN_IF_ERROR(TellIfMissing(standings.cohorts.front().members));
    return std::move(news_);
  }

 private:
  bool Wants(v1::NoticeEvent event) const {
    return std::ranges::count(webhook_.events(), event) > 0;
  }

  bool CameInTime(const v1::Run& run) const {
    return google::protobuf::util::TimeUtil::TimestampToMicroseconds(run.create_time()) >=
           watch_.start_us;
  }

  void LookAgainBy(int64_t seconds) {
    news_.due_seconds = std::min(seconds, news_.due_seconds.value_or(seconds));
  }

  v1::Notice& Tell(v1::NoticeEvent event, const v1::Cohort& cohort, const v1::Run& run,
                   const std::string& predicate) {
    v1::Notice& notice = news_.notices.emplace_back();
    notice.set_event(event);
    notice.set_project("projects/" + project_.name);
    *notice.mutable_cohort() = cohort;
    notice.set_text(cohort.text() + " " + predicate);
    notice.set_run(run.name());
    notice.set_commit(run.commit());
    return notice;
  }

  absl::Status TellOfHungRuns() {
    ASSIGN_OR_RETURN(std::vector<StoredRun> hung,
                     SelectRuns(call_.database(), {.project = project_.name,
                                                   .conditions = {{"test", "", "=", watch_.test},
                                                                  {"status", "", "=", "hung"}},
                                                   .limit = kMostNewRuns}));
    for (const CohortRuns& members :
         SplitIntoCohorts(std::move(hung), GroupKeys(project_.policy))) {
      for (const auto& [id, upload, run] : members.runs) {
        news_.state.add_hung_run_ids(id);
        if (HasId(watch_.state.hung_run_ids(), id) || !CameInTime(run) || run.excluded()) continue;
        Tell(v1::NOTICE_EVENT_HUNG_RUN, members.cohort, run,
             fmt::format("hung at {}{}.", PlaceText(run),
                         run.branch().empty() ? "" : " of " + run.branch()))
            .set_link(WithLink(call_, run).link());
      }
    }
    return absl::OkStatus();
  }

  absl::Status TellOfFailedChecks(const CohortRuns& members, history::KnownFindings& known) {
    std::set<std::string_view> commits;
    for (size_t i = 0; i < members.runs.size(); ++i) {
      const auto& [id, upload, run] = members.runs[i];
      news_.state.add_checked_run_ids(id);
      const bool is_told_as_hung =
          run.status() == v1::RUN_STATUS_HUNG && Wants(v1::NOTICE_EVENT_HUNG_RUN);
      if (i + kMostNewRuns < members.runs.size() || HasId(watch_.state.checked_run_ids(), id) ||
          !CameInTime(run) || is_told_as_hung)
        continue;
      const std::string_view commit = history::ExactCommitOf(run);
      if (!commit.empty() && !commits.insert(commit).second) continue;
      ASSIGN_OR_RETURN(v1::TestCheck check, CheckMember(call_, project_, members, i));
      if (check.outcome() != v1::CHECK_OUTCOME_FAILED) continue;
      const std::vector<v1::CheckResult> failures = NewFailures(members, i, check, known);
      check.mutable_results()->Assign(failures.begin(), failures.end());
      if (!failures.empty()) TellOfCheck(members.cohort, run, check);
    }
    return absl::OkStatus();
  }

  void TellOfCheck(const v1::Cohort& cohort, const v1::Run& run, const v1::TestCheck& check) {
    v1::Notice& notice = Tell(
        v1::NOTICE_EVENT_FAILED_CHECK, cohort, run,
        fmt::format("failed its check at {}: {}", PlaceText(run), history::ReasonOfCheck(check)));
    if (HasFailedFigure(check)) notice.set_previous_run(check.baseline_run());
    notice.mutable_failures()->Add(
        check.results().begin(),
        check.results().begin() + std::min(check.results_size(), kMostDetails));
    v1::CheckRunsRequest request;
    history::ExactCommitOf(run).empty() ? request.set_run(run.name())
                                        : request.set_commit(run.commit());
    notice.set_link(LinkToCheck(call_, project_.name, request));
  }

  absl::Status TellIfMissing(const CohortRuns& members) {
    if (std::ranges::count(project_.policy.expected_tests(), watch_.test) == 0)
      return absl::OkStatus();
    LookAgainBy(std::time(nullptr) + kSecondsBetweenRollCalls);
    ASSIGN_OR_RETURN(const std::string commit, FindMissedCommit(call_, project_, watch_.test));
    if (commit.empty()) return absl::OkStatus();
    const StoredRun& last = members.runs.back();
    news_.state.add_missed_run_ids(last.id);
    if (HasId(watch_.state.missed_run_ids(), last.id)) return absl::OkStatus();
    v1::Notice& notice =
        Tell(v1::NOTICE_EVENT_FAILED_CHECK, members.cohort, last.run,
             fmt::format("is expected, and has not run commit {}.", ShortCommit(commit)));
    notice.set_commit(commit);
    v1::CheckRunsRequest request;
    request.set_commit(commit);
    notice.set_link(LinkToCheck(call_, project_.name, request));
    return absl::OkStatus();
  }

  void TellOfChanges(const Standing& standing, history::KnownFindings& known) {
    for (const v1::Change& change : standing.changes) {
      const v1::Run& run = FindMember(standing.members, change.run())->run;
      // An old one is kept too, so that it is no news when further runs move it.
      const bool is_news = known.Add(FindingOfChange(standing.members, change));
      if (!is_news || !CameInTime(run) || change.review() != v1::REVIEW_UNSPECIFIED) continue;
      const char* verb = change.effect() == v1::EFFECT_REGRESSION    ? "got worse"
                         : change.effect() == v1::EFFECT_IMPROVEMENT ? "got better"
                                                                     : "changed";
      const char* preposition = change.has_drift()         ? "up to"
                                : change.uncertainty() > 0 ? "at about"
                                                           : "at";
      v1::Notice& notice =
          Tell(v1::NOTICE_EVENT_CHANGE, standing.members.cohort, run,
               fmt::format("{} {} {}: {}", verb, preposition, PlaceText(run), change.text()));
      notice.set_previous_run(change.previous_run());
      notice.mutable_shifts()->Add(
          change.shifts().begin(),
          change.shifts().begin() + std::min(change.shifts_size(), kMostDetails));
      notice.set_link(LinkToChanges(call_, project_.name, watch_.test));
    }
  }

  void TellIfOverdue(const CohortRuns& members) {
    std::vector<int64_t> uploads;
    uploads.reserve(members.runs.size());
    for (const StoredRun& stored : members.runs)
      uploads.push_back(stored.run.create_time().seconds());
    const std::optional<int64_t> due = history::DueTime(uploads, project_.policy);
    if (!due || *due < watch_.start_us / 1'000'000) return;
    if (*due > std::time(nullptr)) return LookAgainBy(*due);
    const StoredRun& last = *std::ranges::max_element(members.runs, {}, &StoredRun::id);
    news_.state.add_overdue_run_ids(last.id);
    if (HasId(watch_.state.overdue_run_ids(), last.id)) return;
    Tell(v1::NOTICE_EVENT_OVERDUE, members.cohort, last.run,
         absl::FormatTime("is overdue: it last ran on %Y-%m-%d at %H:%M UTC.",
                          absl::FromUnixSeconds(std::ranges::max(uploads)), absl::UTCTimeZone()))
        .set_link(LinkToProject(call_, project_.name));
  }

  const Call& call_;
  const OpenedProject& project_;
  const v1::Webhook& webhook_;
  const Watch& watch_;
  News news_;
};

}  // namespace

absl::StatusOr<News> LookForNews(const Call& call, const OpenedProject& project,
                                 const v1::Webhook& webhook, const Watch& watch) {
  return Look(call, project, webhook, watch).Take();
}

}  // namespace fabscope
