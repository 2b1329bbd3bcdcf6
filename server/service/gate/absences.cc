#include "server/service/gate/absences.h"

#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"
#include "server/analysis/history/points.h"
#include "server/store/series.h"

namespace fabscope {
namespace {

// The newest runs of the test that came before, from other commits, wherever they ran.
absl::StatusOr<std::vector<StoredRun>> EarlierRunsOfTest(const CheckedCohort& checked,
                                                         int32_t limit) {
  const StoredRun& candidate = checked.candidates.runs.front();
  RunQuery query{
      .project = checked.project.name,
      .conditions = {{"test", "", "=", candidate.run.test()}, {"excluded", "", "=", "false"}},
      .after = std::pair(candidate.run.order(), candidate.id),
      .limit = limit};
  if (!history::ExactCommitOf(candidate.run).empty())
    query.conditions.push_back({"commit", "", "!=", candidate.run.commit()});
  return SelectRuns(checked.call.database(), query);
}

Baseline OfFirstRun() {
  return {.text = "There is no baseline: this is the test's first run.",
          .absence = history::Absence::kFirstRun};
}

absl::StatusOr<bool> FindsAny(const Call& call, RunQuery query) {
  query.limit = 1;
  ASSIGN_OR_RETURN(const std::vector<StoredRun> runs, SelectRuns(call.database(), query));
  return !runs.empty();
}

// Empty if a usable one of the earlier runs is of the candidates' cohort.
std::string WhyNoneCompares(const CheckedCohort& checked, const std::string& branch,
                            std::vector<StoredRun> earlier) {
  std::erase_if(earlier,
                [](const StoredRun& stored) { return !history::WhyLeftOut(stored.run).empty(); });
  if (earlier.empty()) return "The test's earlier runs did not end well.";
  const v1::Cohort& own = checked.candidates.cohort;
  const std::vector<std::string> keys = GroupKeys(checked.project.policy);
  for (const CohortRuns& other : SplitIntoCohorts(earlier, keys)) {
    if (other.cohort.text() == own.text() && other.cohort.target() == own.target()) return "";
  }
  std::ranges::stable_partition(
      earlier, [&](const StoredRun& stored) { return stored.run.branch() == branch; });
  const v1::Cohort last = SplitIntoCohorts({earlier.front()}, keys).front().cohort;
  const bool lacks_profile = own.platform().empty() && own.target() == v1::TARGET_UNSPECIFIED &&
                             (!last.platform().empty() || last.target() != v1::TARGET_UNSPECIFIED);
  if (lacks_profile && checked.candidates.runs.front().run.status() == v1::RUN_STATUS_FAILED) {
    return fmt::format(
        "The test last ran as {}, but this run failed before any file named a platform. After a "
        "good rerun, `fabscope exclude` takes it out.",
        last.text());
  }
  if (lacks_profile) {
    return fmt::format(
        "The test last ran as {}, but this run has no profile that names a platform; check that "
        "its files were written and uploaded.",
        last.text());
  }
  std::string change =
      fmt::format("This is {}, but the test last ran as {}.", own.text(), last.text());
  const auto never_ran = [](const v1::Cohort& cohort) {
    return !cohort.platform().empty() && cohort.target() == v1::TARGET_UNSPECIFIED;
  };
  if (never_ran(own) == never_ran(last)) return change;
  return change +
         " If one of them is a build that never ran, upload every build's reports as a test of "
         "their own, so that those with and without a run are compared.";
}

}  // namespace

absl::StatusOr<bool> IsFirstCommitOfTest(const CheckedCohort& checked) {
  ASSIGN_OR_RETURN(const std::vector<StoredRun> earlier, EarlierRunsOfTest(checked, 1));
  return earlier.empty();
}

absl::StatusOr<std::string> WhyBranchIsUnknown(const CheckedCohort& checked,
                                               const std::string& branch) {
  if (checked.project.policy.base_branch().empty() || branch.empty()) return "";
  ASSIGN_OR_RETURN(std::vector<std::string> branches,
                   SelectBranches(checked.call.database(), checked.project.id,
                                  checked.candidates.cohort.test()));
  // Where most runs have no branch, they are the base branch's.
  if (branches.empty() || branches.front().empty() || std::ranges::count(branches, branch) > 0)
    return "";
  ASSIGN_OR_RETURN(const bool is_known,
                   FindsAny(checked.call, {.project = checked.project.name,
                                           .conditions = {{"branch", "", "=", branch}}}));
  if (is_known) return "";
  constexpr size_t kShownBranches = 4;
  std::erase(branches, "");
  branches.resize(std::min(branches.size(), kShownBranches));
  return fmt::format(
      "no run is on the base branch '{}', and the test has runs on {}; correct the name, or run "
      "the job on that branch",
      Excerpt(branch), fmt::join(branches, ", "));
}

absl::StatusOr<Baseline> ExplainMistake(const CheckedCohort& checked, const std::string& cause) {
  ASSIGN_OR_RETURN(const bool is_first, IsFirstCommitOfTest(checked));
  if (is_first) return OfFirstRun();
  return Baseline{.text = fmt::format("There is no baseline: {}.", cause),
                  .absence = history::Absence::kMistake};
}

absl::StatusOr<Baseline> ExplainNoRecentRuns(const CheckedCohort& checked, RunQuery query) {
  constexpr int32_t kNewest = 100;
  ASSIGN_OR_RETURN(const std::vector<StoredRun> earlier, EarlierRunsOfTest(checked, kNewest));
  if (earlier.empty()) return OfFirstRun();
  const std::string branch = query.base_branch.value_or("");
  query.after = {checked.candidates.runs.front().run.order(), checked.candidates.runs.front().id};
  if (const v1::Run& own = checked.candidates.runs.front().run; !own.commit().empty())
    query.conditions.push_back({"commit", "", "!=", own.commit()});
  ASSIGN_OR_RETURN(const bool has_unrelated_runs, FindsAny(checked.call, query));
  std::string cause = WhyNoneCompares(checked, branch, earlier);
  if (has_unrelated_runs) {
    cause = "Its runs are of no ancestor of this commit; rebase, or run the test on an ancestor.";
  } else if (cause.empty() && !checked.request.baseline_filter().empty()) {
    cause = "Check --baseline-filter.";
  } else if (cause.empty()) {
    cause = "The test has run only on other branches; run it on the base branch.";
  }
  return Baseline{.text = fmt::format("There is no baseline: no comparable run{} came before. {}",
                                      branch.empty() ? "" : " of " + branch, cause)};
}

}  // namespace fabscope
