#include "server/service/calls/check_calls.h"

#include <set>

#include "base/status.h"
#include "base/text.h"
#include "server/analysis/history/check.h"
#include "server/service/baselines.h"
#include "server/service/ingest/refresh.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"
#include "server/store/series.h"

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

// Just after an upgrade, a new run may have no baseline that was read as it was. A check that
// passed then would be blind, so it waits for the runs that matter most.
absl::Status AwaitRefresh(const Call& call, const CohortRuns& candidates, const Baseline& baseline,
                          const std::vector<StoredRun>& accepted) {
  constexpr size_t kAwaitedRuns = 10;
  const std::span<const StoredRun> earlier = baseline.runs;
  const std::span<const StoredRun> newest = earlier.last(std::min(earlier.size(), kAwaitedRuns));
  std::vector<StoredRun> needed = candidates.runs;
  needed.insert(needed.end(), newest.begin(), newest.end());
  needed.insert(needed.end(), accepted.begin(), accepted.end());
  ASSIGN_OR_RETURN(const int64_t waiting, RefreshFirst(call, needed));
  if (waiting == 0) return absl::OkStatus();
  return Fail(
      v1::ERROR_REASON_BUSY,
      "after an upgrade, the server is still reading {} of this check again; try again shortly",
      Counted(waiting, "run"));
}

}  // namespace

absl::StatusOr<v1::Check> CheckRuns(const Call& call, const v1::CheckRunsRequest& request) {
  if (!request.has_run() && request.commit().empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "name the run or the commit to check");
  RETURN_IF_ERROR(CheckTexts("the commit", {request.commit()}, call.limits()));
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

  std::vector<CohortRuns> cohorts = SplitIntoCohorts(std::move(runs), GroupKeys(project.policy));
  for (auto& [cohort, repeats] : cohorts) {
    // The uploads of a changed checkout are edits, not repeats.
    if (repeats.front().run.commit().ends_with("-dirty"))
      repeats.erase(repeats.begin(), repeats.end() - 1);
  }
  const history::CheckRules rules{project.policy, request.require_baseline(), cohorts.size()};
  const int64_t max_figures = call.limits().history_figures;
  std::vector<v1::TestCheck> tests;
  absl::Status awaited;
  for (const CohortRuns& candidates : cohorts) {
    RETURN_IF_ERROR(call.cancellation.Check());
    missing.erase(candidates.cohort.test());
    ASSIGN_OR_RETURN(const Baseline baseline, ChooseBaseline(call, project, request, candidates));
    ASSIGN_OR_RETURN(const std::vector<StoredRun> accepted,
                     AcceptedRuns(call, project, candidates, baseline));
    awaited.Update(AwaitRefresh(call, candidates, baseline, accepted));
    // The other tests' runs go to the front too, so that one wait does for all.
    if (!awaited.ok()) continue;
    history::CheckedRuns figures;
    ASSIGN_OR_RETURN(figures.candidates,
                     SelectHistory(call.database(), candidates.runs, {}, max_figures));
    ASSIGN_OR_RETURN(figures.baseline,
                     SelectHistory(call.database(), baseline.runs, {}, max_figures));
    for (const StoredRun& stored : accepted) {
      ASSIGN_OR_RETURN(figures.accepted.emplace_back(),
                       SelectHistory(call.database(), {&stored, 1}, {}, max_figures));
    }
    v1::TestCheck& test = tests.emplace_back();
    *test.mutable_cohort() = candidates.cohort;
    test.set_link(WithLink(call, candidates.runs.front().run).link());
    test.set_baseline_text(baseline.text);
    if (!baseline.runs.empty()) test.set_baseline_run(baseline.runs.back().run.name());
    history::CheckTest(std::move(figures), rules, test);
  }
  RETURN_IF_ERROR(awaited);
  for (const std::string& name : missing) tests.push_back(history::MissingTest(name));
  return history::Conclude(std::move(tests), {request.budgets().begin(), request.budgets().end()});
}

}  // namespace fabscope
