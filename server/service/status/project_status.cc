#include "server/service/status/project_status.h"

#include <ctime>

#include "base/status.h"
#include "base/text.h"
#include "present/history_text.h"
#include "server/analysis/history/status.h"
#include "server/service/ingest/current_revisions.h"
#include "server/service/links.h"
#include "server/service/resource_names.h"
#include "server/service/status/standing.h"
#include "server/store/statuses.h"

namespace fabscope {
namespace {

std::string MakerOfStatuses() {
  return fmt::format("{} {}", FABSCOPE_VERSION, SumOfCurrentRevisions());
}

v1::TestStatus StatusWithoutRun(const std::string& test, v1::CheckOutcome outcome,
                                const std::string& reason) {
  v1::TestStatus status;
  status.mutable_cohort()->set_test(test);
  status.mutable_cohort()->set_text(test);
  status.set_outcome(outcome);
  status.set_reason(reason);
  return status;
}

absl::StatusOr<v1::ProjectStatus> WorkOutStatus(const Call& call, const OpenedProject& project,
                                                CachedStatus& cached) {
  const std::string& test = cached.test;
  const bool is_expected = std::ranges::count(project.policy.expected_tests(), test) > 0;
  ASSIGN_OR_RETURN(TestStandings standings, ReadStandings(call, project, test));
  v1::ProjectStatus part;
  for (auto& [members, figures, changes, is_past] : standings.cohorts) {
    if (is_past) continue;
    ASSIGN_OR_RETURN(const v1::TestCheck check,
                     CheckMember(call, project, members, members.runs.size() - 1));
    // The limits widen as more tests of the commit arrive.
    cached.depends_on_others = cached.depends_on_others || HasFailedFigure(check);
    v1::TestStatus& status = *part.add_tests() =
        history::DescribeStanding(std::move(figures), changes, project.policy);
    *status.mutable_cohort() = members.cohort;
    status.set_outcome(check.outcome());
    status.set_reason(std::string(Trim(history::ReasonOfCheck(check) + " " + status.reason())));
  }
  if (standings.cohorts.empty()) {
    *part.add_tests() =
        StatusWithoutRun(test, is_expected ? v1::CHECK_OUTCOME_FAILED : v1::CHECK_OUTCOME_SKIPPED,
                         "It has no run on the base branch that counts.");
  }
  if (standings.hidden_cohorts > 0) {
    part.add_notes(fmt::format("Of {}, {} that ran less lately {} not shown.", test,
                               Counted(standings.hidden_cohorts, "set-up"),
                               standings.hidden_cohorts == 1 ? "is" : "are"));
  }
  return part;
}

absl::StatusOr<v1::ProjectStatus> StatusOfTest(const Call& call, const OpenedProject& project,
                                               CachedStatus cached) {
  v1::ProjectStatus known;
  if (cached.status && known.ParseFromString(*cached.status)) return known;
  absl::StatusOr<v1::ProjectStatus> part = WorkOutStatus(call, project, cached);
  const v1::ErrorReason reason = ReasonOf(part.status());
  // One test that cannot be judged just now must not take the others off the wall.
  if (reason == v1::ERROR_REASON_BUSY || reason == v1::ERROR_REASON_LIMIT_EXCEEDED) {
    *known.add_tests() =
        StatusWithoutRun(cached.test, v1::CHECK_OUTCOME_NO_VERDICT, MessageOf(part.status()) + ".");
    return known;
  }
  RETURN_IF_ERROR(part.status());
  cached.status = part->SerializeAsString();
  // A database that is read-only still answers.
  CacheStatus(call.database(), project.id, cached, MakerOfStatuses()).IgnoreError();
  return part;
}

}  // namespace

absl::StatusOr<v1::ProjectStatus> StatusOfProject(const Call& call, const std::string& parent,
                                                  const std::string& test) {
  // The versions are read before the policy, so that none is cached with an older policy.
  ASSIGN_OR_RETURN(const std::string name, ParseProjectName(parent));
  ASSIGN_OR_RETURN(const int64_t id, FindProject(call.database(), name));
  ASSIGN_OR_RETURN(std::vector<CachedStatus> tests,
                   SelectStatuses(call.database(), id, test, MakerOfStatuses()));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, parent));
  v1::ProjectStatus status;
  for (const std::string& expected : project.policy.expected_tests()) {
    if ((test.empty() || test == expected) &&
        std::ranges::count(tests, expected, &CachedStatus::test) == 0)
      *status.add_tests() = StatusWithoutRun(expected, v1::CHECK_OUTCOME_FAILED,
                                             "It is expected, and has never run.");
  }
  for (CachedStatus& cached : tests) {
    ASSIGN_OR_RETURN(const std::string missed, FindMissedCommit(call, project, cached.test));
    ASSIGN_OR_RETURN(v1::ProjectStatus part, StatusOfTest(call, project, std::move(cached)));
    for (v1::TestStatus& entry : *part.mutable_tests()) {
      if (missed.empty()) break;
      entry.set_outcome(v1::CHECK_OUTCOME_FAILED);
      entry.set_reason(std::string(Trim(fmt::format("It is expected, and has not run commit {}. {}",
                                                    ShortCommit(missed), entry.reason()))));
    }
    status.MergeFrom(part);
  }
  if (status.tests().empty() && !test.empty())
    return Fail(v1::ERROR_REASON_NOT_FOUND, "there is no test '{}'; `fabscope tests` lists them",
                Excerpt(test));
  history::ConcludeStatus(std::time(nullptr), status);
  status.set_link(LinkToProject(call, project.name));
  return status;
}

}  // namespace fabscope
