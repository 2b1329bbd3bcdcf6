#include "server/service/status/standing.h"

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

}  // namespace

absl::StatusOr<TestStandings> ReadStandings(const Call& call, const OpenedProject& project,
                                            const std::string& test) {
  RunQuery query{.project = project.name,
                 .conditions = {{"test", "", "=", test}, {"excluded", "", "=", "false"}},
                 .limit = kRunsThatShowCohorts};
  RETURN_IF_ERROR(KeepToBaseBranch(call, project, test, query).status());
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call.database(), query));
  KeepRunsOfChanges(runs);
  Lineage lineage(call, project.name, Ancestry::kBetweenHeads);
  RETURN_IF_ERROR(lineage.Load(runs));
  RETURN_IF_ERROR(lineage.DropStrays(runs).status());
  std::vector<CohortRuns> cohorts = SplitIntoCohorts(std::move(runs), GroupKeys(project.policy));
  TestStandings standings{.hidden_cohorts = KeepLivingCohorts(cohorts)};
  for (CohortRuns& cohort : cohorts) {
    RETURN_IF_ERROR(lineage.Sort(cohort.runs));
    ASSIGN_OR_RETURN(RunHistory figures, SelectHistory(call.database(), cohort.runs, {},
                                                       call.limits().history_figures));
    std::vector<v1::Change> changes = history::FindChanges(figures, project.policy);
    standings.cohorts.push_back({std::move(cohort), std::move(figures), std::move(changes)});
  }
  return standings;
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
  // All tests share the chance of a false failure, as they do in the check of a commit.
  ASSIGN_OR_RETURN(const int64_t tests, CountTests(call.database(), project.id));
  Lineage lineage(call, project.name, Ancestry::kNearest);
  return CheckCohort(
      {call, project, request, candidates, lineage},
      {.policy = project.policy, .tests = static_cast<size_t>(std::max<int64_t>(tests, 1))});
}

}  // namespace fabscope
