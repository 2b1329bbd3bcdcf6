#include "server/service/calls/check_calls.h"

#include <set>

#include "base/commit_ids.h"
#include "base/status.h"
#include "server/analysis/history/verdict.h"
#include "server/service/gate/cohort_check.h"
#include "server/service/links.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"

namespace fabscope {
namespace {

// Newest first, without the excluded.
absl::StatusOr<std::vector<StoredRun>> RunsOfCommit(const Call& call, const std::string& project,
                                                    const std::string& commit) {
  const auto limit = static_cast<int32_t>(call.limits().history_runs);
  const auto select = [&](const char* comparison) {
    return SelectRuns(call.database(), {.project = project,
                                        .conditions = {{"commit", "", comparison, commit},
                                                       {"excluded", "", "=", "false"}},
                                        .limit = limit + 1});
  };
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, select("="));
  if (runs.empty()) {
    ASSIGN_OR_RETURN(runs, select("^@"));
  }
  if (std::ssize(runs) > limit)
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                "a check takes at most {} runs; exclude some, or check one run", limit);
  for (const StoredRun& other : runs) {
    if (other.run.commit() == runs.front().run.commit()) continue;
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "'{}' could be {} or {}; give more of the commit",
                commit, runs.front().run.commit(), other.run.commit());
  }
  return runs;
}

}  // namespace

absl::StatusOr<v1::Check> CheckRuns(const Call& call, const v1::CheckRunsRequest& request) {
  if (!request.has_run() && request.commit().empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "name the run or the commit to check");
  RETURN_IF_ERROR(CheckTexts("the commit", {request.commit()}, call.limits()));
  if (request.has_baseline_commit() && !IsWholeHash(request.baseline_commit()))
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "the baseline's commit is a whole hash in lower case");
  std::string parent = request.parent();
  std::vector<StoredRun> runs;
  if (request.has_run()) {
    ASSIGN_OR_RETURN(runs.emplace_back(), LookUpRun(call, request.run()));
    parent = request.run().substr(0, request.run().rfind("/runs/"));
  }
  ASSIGN_OR_RETURN(OpenedProject project, OpenProject(call, parent));
  v1::Policy added;
  added.set_base_branch(request.base_branch());
  *added.mutable_budgets() = request.budgets();
  *added.mutable_expected_tests() = request.expected_tests();
  RETURN_IF_ERROR(CheckPolicy(added, call.limits()));
  if (request.has_run()) project.policy.clear_expected_tests();
  project.policy.MergeFrom(added);
  std::set<std::string> missing(project.policy.expected_tests().begin(),
                                project.policy.expected_tests().end());
  if (!request.has_run()) {
    ASSIGN_OR_RETURN(runs, RunsOfCommit(call, project.name, request.commit()));
  }
  if (runs.empty() && missing.empty()) {
    return Fail(v1::ERROR_REASON_NOT_FOUND,
                "project {} has no run of the commit '{}'; upload it first", project.name,
                request.commit());
  }

  // `latest` will be another run by the time that somebody follows the link.
  v1::CheckRunsRequest linked = request;
  if (request.has_run()) linked.set_run(runs.front().run.name());
  if (!request.has_run() && !runs.empty()) linked.set_commit(runs.front().run.commit());
  std::vector<CohortRuns> cohorts = SplitIntoCohorts(std::move(runs), GroupKeys(project.policy));
  const history::CheckRules rules{project.policy, request.require_baseline(), cohorts.size()};
  Lineage lineage(call, project.name, Ancestry::kNearest);
  std::vector<v1::TestCheck> tests;
  absl::Status awaited;
  for (CohortRuns& candidates : cohorts) {
    RETURN_IF_ERROR(call.cancellation.Check());
    missing.erase(candidates.cohort.test());
    KeepRepeats(candidates.runs);
    absl::StatusOr<v1::TestCheck> test =
        CheckCohort({call, project, request, candidates, lineage}, rules);
    // The other tests' runs go to the front too, so that one wait does for all.
    if (ReasonOf(test.status()) == v1::ERROR_REASON_BUSY) {
      awaited.Update(test.status());
      continue;
    }
    ASSIGN_OR_RETURN(tests.emplace_back(), std::move(test));
  }
  RETURN_IF_ERROR(awaited);
  for (const std::string& name : missing) tests.push_back(history::MissingTest(name));
  v1::Check check =
      history::Conclude(std::move(tests), {request.budgets().begin(), request.budgets().end()});
  check.set_link(LinkToCheck(call, project.name, std::move(linked)));
  return check;
}

}  // namespace fabscope
