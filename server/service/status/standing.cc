#include "server/service/status/standing.h"

#include "base/commit_ids.h"
#include "base/status.h"
#include "server/analysis/history/changes.h"
#include "server/analysis/history/points.h"
#include "server/service/gate/cohort_check.h"
#include "server/store/series.h"
#include "server/store/statuses.h"

namespace fabscope {
namespace {

// As many as a list of changes goes by.
constexpr int32_t kRunsOfStanding = 300;
constexpr int32_t kRunsThatShowCohorts = 1000;
constexpr size_t kMostCohorts = 50;
// A cohort that lags its test's others by so much was replaced, as an old platform is.
constexpr int64_t kRetiredAfterSeconds = int64_t{30} * 24 * 3600;

int64_t LastUploadOf(const CohortRuns& cohort) {
  int64_t last = 0;
  for (const StoredRun& stored : cohort.runs)
    last = std::max(last, stored.run.create_time().seconds());
  return last;
}

// Returns how many it drops.
int64_t KeepLivingCohorts(std::vector<CohortRuns>& cohorts) {
  const int64_t all = std::ssize(cohorts);
  if (all == 0) return 0;
  std::ranges::stable_sort(cohorts, std::greater(), LastUploadOf);
  const int64_t newest = LastUploadOf(cohorts.front());
  std::erase_if(cohorts, [&](const CohortRuns& cohort) {
    return LastUploadOf(cohort) < newest - kRetiredAfterSeconds;
  });
  cohorts.resize(std::min(cohorts.size(), kMostCohorts));
  return all - std::ssize(cohorts);
}

// The figures that a list of changes would read: those of the platform's newest runs.
void KeepRunsOfChanges(std::vector<StoredRun>& runs) {
  std::map<std::pair<std::string, v1::Target>, int32_t> counts;
  std::erase_if(runs, [&](const StoredRun& stored) {
    return ++counts[{stored.run.platform(), stored.run.target()}] > kRunsOfStanding;
  });
}

// A test that only a feature branch has must not make that its base branch.
absl::StatusOr<std::string> BaseBranchOfStatus(const Call& call, const OpenedProject& project,
                                               const std::string& test) {
  RunQuery query;
  RETURN_IF_ERROR(KeepToBaseBranch(call, project, test, query).status());
  std::string own = query.base_branch.value_or("");
  if (own.empty() || own == "main" || own == "master" || !project.policy.base_branch().empty())
    return own;
  for (const char* usual : {"main", "master"}) {
    ASSIGN_OR_RETURN(const std::vector<StoredRun> any,
                     SelectRuns(call.database(), {.project = project.name,
                                                  .conditions = {{"branch", "", "=", usual}},
                                                  .limit = 1}));
    if (!any.empty()) return usual;
  }
  return own;
}

// Somebody's uncommitted edit says nothing of the branch.
void DropEdits(std::vector<StoredRun>& runs) {
  const auto is_edit = [](const StoredRun& stored) {
    return stored.run.commit().ends_with(kDirtySuffix);
  };
  if (!std::ranges::all_of(runs, is_edit)) std::erase_if(runs, is_edit);
}

bool IsPastBreakage(const CohortRuns& broken, const std::vector<Standing>& all) {
  const v1::Run& last = broken.runs.back().run;
  const auto has_ended_well = [](const StoredRun& stored) {
    return stored.run.status() == v1::RUN_STATUS_OK;
  };
  if (!last.platform().empty() || std::ranges::any_of(broken.runs, has_ended_well)) return false;
  return std::ranges::any_of(all, [&](const Standing& other) {
    const StoredRun& newest = other.members.runs.back();
    return has_ended_well(newest) && newest.run.order() > last.order() &&
           (last.commit().empty() || newest.run.commit() != last.commit());
  });
}

}  // namespace

absl::StatusOr<TestStandings> ReadStandings(const Call& call, const OpenedProject& project,
                                            const std::string& test) {
  ASSIGN_OR_RETURN(const std::string branch, BaseBranchOfStatus(call, project, test));
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs,
                   SelectRuns(call.database(), {.project = project.name,
                                                .conditions = {{"test", "", "=", test},
                                                               {"excluded", "", "=", "false"}},
                                                .base_branch = branch,
                                                .limit = kRunsThatShowCohorts}));
  TestStandings standings;
  DropEdits(runs);
  KeepRunsOfChanges(runs);
  Lineage lineage(call, project.name, Ancestry::kBetweenHeads);
  RETURN_IF_ERROR(lineage.DropRewritten(runs).status());
  RETURN_IF_ERROR(lineage.DropStrays(runs).status());
  std::vector<CohortRuns> cohorts = SplitIntoCohorts(std::move(runs), GroupKeys(project.policy));
  standings.hidden_cohorts = KeepLivingCohorts(cohorts);
  for (CohortRuns& cohort : cohorts) {
    RETURN_IF_ERROR(lineage.Sort(cohort.runs));
    ASSIGN_OR_RETURN(RunHistory figures, SelectHistory(call.database(), cohort.runs, {},
                                                       call.limits().history_figures));
    std::vector<v1::Change> changes = history::FindChanges(figures, project.policy);
    standings.cohorts.push_back({std::move(cohort), std::move(figures), std::move(changes)});
  }
  for (Standing& standing : standings.cohorts)
    standing.is_past = IsPastBreakage(standing.members, standings.cohorts);
  return standings;
}

absl::StatusOr<std::string> FindMissedCommit(const Call& call, const OpenedProject& project,
                                             const std::string& test) {
  if (std::ranges::count(project.policy.expected_tests(), test) == 0) return "";
  ASSIGN_OR_RETURN(const std::string branch, BaseBranchOfStatus(call, project, test));
  ASSIGN_OR_RETURN(const std::vector<StoredRun> newest,
                   SelectRuns(call.database(), {.project = project.name,
                                                .conditions = {{"test", "", "=", test}},
                                                .base_branch = branch,
                                                .limit = 1}));
  if (newest.empty()) return "";
  ASSIGN_OR_RETURN(
      const std::vector<std::string> later,
      SelectCommitsWithout(call.database(), project.id, test, branch, newest.front().run.order()));
  // Its run of the newest may still come.
  return later.size() > 1 ? later.front() : "";
}

absl::StatusOr<v1::TestCheck> CheckMember(const Call& call, const OpenedProject& project,
                                          const CohortRuns& members, size_t index) {
  const StoredRun& member = members.runs[index];
  const std::string_view commit = history::ExactCommitOf(member.run);
  CohortRuns candidates{.cohort = members.cohort};
  std::ranges::copy_if(members.runs, std::back_inserter(candidates.runs),
                       [&](const StoredRun& other) {
                         return other.id == member.id ||
                                (!commit.empty() && history::ExactCommitOf(other.run) == commit);
                       });
  KeepRepeats(candidates.runs);
  v1::CheckRunsRequest request;
  request.set_commit(member.run.commit());
  // The commit's tests share the chance of a false failure, as they do in its check.
  int64_t tests = 1;
  if (!commit.empty()) {
    const auto& labels = project.policy.series_labels();
    ASSIGN_OR_RETURN(tests, CountCohortsOfCommit(call.database(), project.id, member.run.commit(),
                                                 {labels.begin(), labels.end()}));
  }
  Lineage lineage(call, project.name, Ancestry::kNearest);
  return CheckCohort(
      {call, project, request, candidates, lineage},
      {.policy = project.policy, .tests = static_cast<size_t>(std::max<int64_t>(tests, 1))});
}

}  // namespace fabscope
