#include "server/service/check_calls.h"

#include <set>

#include "base/history_text.h"
#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/analysis/history/check.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/tolerance.h"
#include "server/service/cohorts.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"
#include "server/service/resource_names.h"
#include "server/service/run_filter.h"
#include "server/store/series.h"
#include "server/store/settings.h"

namespace fabscope {
namespace {

constexpr int32_t kMaxBaselineRuns = 150;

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
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "a check takes at most {} runs", limit);
  for (const StoredRun& other : runs) {
    if (other.run.commit() == runs.front().run.commit()) continue;
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "'{}' could be {} or {}; give more of the commit",
                commit, runs.front().run.commit(), other.run.commit());
  }
  return runs;
}

struct Baseline {
  // Oldest first.
  std::vector<StoredRun> runs;
  std::string text;
};

absl::StatusOr<Baseline> NamedBaseline(const Call& call, const std::string& name,
                                       const v1::Cohort& cohort) {
  ASSIGN_OR_RETURN(const StoredRun stored, LookUpRun(call, name));
  const v1::Run& run = stored.run;
  std::string text = fmt::format("The baseline is {}.", BaseName(run.name()));
  if (run.platform() != cohort.platform() || run.target() != cohort.target())
    text += " It ran on another platform or target.";
  if (const std::string why = history::WhyLeftOut(run); !why.empty())
    text += fmt::format(" It is marked as {}.", why);
  Baseline baseline{{stored}, text};
  baseline.runs.front().run.set_status(v1::RUN_STATUS_OK);
  baseline.runs.front().run.clear_excluded();
  return baseline;
}

absl::StatusOr<Baseline> PinnedBaseline(const Call& call, RunQuery query) {
  query.conditions.push_back({"pinned", "", "=", "true"});
  query.limit = 1;
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call.database(), query));
  if (runs.empty()) return Baseline{{}, "There is no baseline: no comparable run is pinned."};
  return Baseline{
      runs, fmt::format("The baseline is the pinned run {}.", BaseName(runs.front().run.name()))};
}

absl::StatusOr<Baseline> RecentBaseline(const Call& call, const OpenedProject& project,
                                        const StoredRun& candidate, RunQuery query) {
  RETURN_IF_ERROR(KeepToBaseBranch(call, project, candidate.run.test(), query).status());
  query.after = {candidate.run.order(), candidate.id};
  query.limit = kMaxBaselineRuns;
  // A commit is no measure of itself, unless nothing else ever ran.
  RunQuery of_others = query;
  if (!candidate.run.commit().empty() && !candidate.run.commit().ends_with("-dirty"))
    of_others.conditions.push_back({"commit", "", "!=", candidate.run.commit()});
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call.database(), of_others));
  if (runs.empty()) {
    ASSIGN_OR_RETURN(runs, SelectRuns(call.database(), query));
  }
  const std::string branch =
      query.base_branch.value_or("").empty() ? "" : " of " + query.base_branch.value_or("");
  if (runs.empty())
    return Baseline{{},
                    fmt::format("There is no baseline: no comparable run{} came before.", branch)};
  std::ranges::reverse(runs);
  std::vector<v1::Run> described(runs.size());
  std::ranges::transform(runs, described.begin(), &StoredRun::run);
  runs.erase(runs.begin(), runs.begin() + static_cast<ptrdiff_t>(history::StaleRuns(described)));
  return Baseline{
      runs,
      fmt::format("The baseline is {}{}, up to {}.{}", Counted(std::ssize(runs), "recent run"),
                  branch, BaseName(runs.back().run.name()),
                  runs.size() < history::kRunsForStatistics
                      ? " That is too little history for statistics, so only a large change fails."
                      : "")};
}

absl::StatusOr<Baseline> ChooseBaseline(const Call& call, const OpenedProject& project,
                                        const v1::CheckRunsRequest& request,
                                        const CohortRuns& candidates) {
  if (request.has_baseline_run())
    return NamedBaseline(call, request.baseline_run(), candidates.cohort);
  ASSIGN_OR_RETURN(std::vector<RunCondition> conditions,
                   ParseRunFilter(request.baseline_filter(), call.limits()));
  conditions.insert(conditions.end(), {{"status", "", "=", "ok"}, {"excluded", "", "=", "false"}});
  RunQuery query = QueryOfCohort(project, candidates.cohort, std::move(conditions));
  return request.pinned()
             ? PinnedBaseline(call, std::move(query))
             : RecentBaseline(call, project, candidates.runs.front(), std::move(query));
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

  const std::vector<CohortRuns> cohorts =
      SplitIntoCohorts(std::move(runs), GroupKeys(project.policy));
  const history::CheckRules rules{project.policy, request.require_baseline(), cohorts.size()};
  const int64_t max_figures = call.limits().history_figures;
  std::vector<v1::TestCheck> tests;
  for (const CohortRuns& candidates : cohorts) {
    RETURN_IF_ERROR(call.cancellation.Check());
    missing.erase(candidates.cohort.test());
    ASSIGN_OR_RETURN(const Baseline baseline, ChooseBaseline(call, project, request, candidates));
    ASSIGN_OR_RETURN(const RunHistory now,
                     SelectHistory(call.database(), candidates.runs, {}, max_figures));
    ASSIGN_OR_RETURN(const RunHistory before,
                     SelectHistory(call.database(), baseline.runs, {}, max_figures));
    v1::TestCheck& test = tests.emplace_back();
    *test.mutable_cohort() = candidates.cohort;
    test.set_link(WithLink(call, now.runs.front()).link());
    test.set_baseline_text(baseline.text);
    if (!before.runs.empty()) test.set_baseline_run(before.runs.back().name());
    history::CheckTest(now, before, rules, test);
  }
  for (const std::string& name : missing) tests.push_back(history::MissingTest(name));
  return history::Conclude(std::move(tests));
}

absl::StatusOr<v1::Policy> GetPolicy(const Call& call, const v1::GetPolicyRequest& request) {
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  return project.policy;
}

absl::StatusOr<v1::Policy> UpdatePolicy(const Call& call, const v1::UpdatePolicyRequest& request) {
  RETURN_IF_ERROR(CheckPolicy(request.policy(), call.limits()));
  ASSIGN_OR_RETURN(const OpenedProject project, OpenProject(call, request.parent()));
  v1::Policy policy = request.policy();
  policy.set_version(project.policy.version() + 1);
  bool replaced = false;
  if (request.policy().version() == project.policy.version()) {
    ASSIGN_OR_RETURN(replaced,
                     ReplaceSetting(call.database(), project.id, policy, project.policy.version()));
  }
  if (replaced) return policy;
  return Fail(v1::ERROR_REASON_EXPIRED, "the policy has changed since it was read; try again");
}

}  // namespace fabscope
