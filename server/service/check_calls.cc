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
#include "server/service/log.h"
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

void DropRuns(std::vector<StoredRun>& runs, const std::vector<StoredRun>& unwanted) {
  std::erase_if(runs, [&](const StoredRun& run) {
    return std::ranges::count(unwanted, run.id, &StoredRun::id) > 0;
  });
}

struct Baseline {
  // Oldest first.
  std::vector<StoredRun> runs;
  std::string text;
};

absl::StatusOr<Baseline> NamedBaseline(const Call& call, const std::string& name,
                                       const CohortRuns& candidates) {
  const v1::Cohort& cohort = candidates.cohort;
  ASSIGN_OR_RETURN(const StoredRun stored, LookUpRun(call, name));
  if (std::ranges::count(candidates.runs, stored.id, &StoredRun::id) > 0)
    return Baseline{{}, "There is no baseline: the named run is being checked itself."};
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

absl::StatusOr<Baseline> PinnedBaseline(const Call& call, const CohortRuns& candidates,
                                        RunQuery query) {
  query.conditions.push_back({"pinned", "", "=", "true"});
  query.limit = static_cast<int32_t>(candidates.runs.size()) + 1;
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call.database(), query));
  DropRuns(runs, candidates.runs);
  if (runs.size() > 1) runs.resize(1);
  if (runs.empty()) return Baseline{{}, "There is no baseline: no other comparable run is pinned."};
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
  if (request.has_baseline_run()) return NamedBaseline(call, request.baseline_run(), candidates);
  ASSIGN_OR_RETURN(std::vector<RunCondition> conditions,
                   ParseRunFilter(request.baseline_filter(), call.limits()));
  conditions.insert(conditions.end(), {{"status", "", "=", "ok"}, {"excluded", "", "=", "false"}});
  RunQuery query = QueryOfCohort(project, candidates.cohort, std::move(conditions));
  return request.pinned()
             ? PinnedBaseline(call, candidates, std::move(query))
             : RecentBaseline(call, project, candidates.runs.front(), std::move(query));
}

// The accepted candidates, and what was lately accepted on other branches, which a merge brings in.
absl::StatusOr<std::vector<RunHistory>> AcceptedRuns(const Call& call, const OpenedProject& project,
                                                     const CohortRuns& candidates,
                                                     const Baseline& baseline) {
  constexpr size_t kLately = 10;
  if (baseline.runs.empty()) return std::vector<RunHistory>();
  const v1::Run& since =
      baseline.runs[baseline.runs.size() - std::min(baseline.runs.size(), kLately)].run;
  RunQuery query = QueryOfCohort(
      project, candidates.cohort,
      {{"review", "", "=", "accepted"}, {"order", "", ">", std::to_string(since.order())}});
  query.after = {candidates.runs.front().run.order(), candidates.runs.front().id};
  query.limit = kLately;
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(call.database(), query));
  DropRuns(runs, baseline.runs);
  std::erase_if(runs, [](const StoredRun& stored) { return stored.run.excluded(); });
  for (const StoredRun& candidate : candidates.runs) {
    if (candidate.run.review() == v1::REVIEW_ACCEPTED) runs.insert(runs.begin(), candidate);
  }
  std::vector<RunHistory> accepted;
  for (StoredRun& stored : runs) {
    stored.run.set_status(v1::RUN_STATUS_OK);
    stored.run.clear_excluded();
    ASSIGN_OR_RETURN(accepted.emplace_back(), SelectHistory(call.database(), {&stored, 1}, {},
                                                            call.limits().history_figures));
  }
  return accepted;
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
  for (const CohortRuns& candidates : cohorts) {
    RETURN_IF_ERROR(call.cancellation.Check());
    missing.erase(candidates.cohort.test());
    ASSIGN_OR_RETURN(const Baseline baseline, ChooseBaseline(call, project, request, candidates));
    history::CheckedRuns figures;
    ASSIGN_OR_RETURN(figures.candidates,
                     SelectHistory(call.database(), candidates.runs, {}, max_figures));
    ASSIGN_OR_RETURN(figures.baseline,
                     SelectHistory(call.database(), baseline.runs, {}, max_figures));
    ASSIGN_OR_RETURN(figures.accepted, AcceptedRuns(call, project, candidates, baseline));
    v1::TestCheck& test = tests.emplace_back();
    *test.mutable_cohort() = candidates.cohort;
    test.set_link(WithLink(call, candidates.runs.front().run).link());
    test.set_baseline_text(baseline.text);
    if (!baseline.runs.empty()) test.set_baseline_run(baseline.runs.back().run.name());
    history::CheckTest(figures, rules, test);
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
  if (!replaced)
    return Fail(v1::ERROR_REASON_EXPIRED, "the policy has changed since it was read; try again");
  LogInfo("policy_changed", {{"project", request.parent()},
                             {"keep_days", policy.keep_days()},
                             {"token", call.caller.id()}});
  return policy;
}

}  // namespace fabscope
