#include "server/service/gate/baselines.h"

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "present/history_text.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/probes.h"
#include "server/service/gate/absences.h"
#include "server/service/gate/recent_runs.h"
#include "server/service/open_run.h"
#include "server/service/run_filter.h"

namespace fabscope {
namespace {

absl::StatusOr<Baseline> NamedBaseline(const CheckedCohort& checked) {
  const v1::Cohort& cohort = checked.candidates.cohort;
  ASSIGN_OR_RETURN(StoredRun stored, LookUpRun(checked.call, checked.request.baseline_run()));
  if (std::ranges::count(checked.candidates.runs, stored.id, &StoredRun::id) > 0)
    return ExplainMistake(checked, "the named run is being checked itself; name another");
  v1::Run& run = stored.run;
  std::string text = fmt::format("The baseline is {}.", BaseName(run.name()));
  if (run.platform() != cohort.platform() || run.target() != cohort.target())
    text += " It ran on another platform or target.";
  if (const std::string why = history::WhyLeftOut(run); !why.empty())
    text += fmt::format(" It is marked as {}.", why);
  history::LetCount(run);
  return Baseline{.runs = {std::move(stored)}, .text = text};
}

absl::StatusOr<Baseline> PinnedBaseline(const CheckedCohort& checked, RunQuery query) {
  query.conditions.push_back({"pinned", "", "=", "true"});
  query.limit = static_cast<int32_t>(checked.candidates.runs.size()) + 1;
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(checked.call.database(), query));
  DropRuns(runs, checked.candidates.runs);
  if (runs.empty())
    return ExplainMistake(checked,
                          "no other comparable run is pinned; `fabscope pin RUN` pins one");
  return Baseline{
      .runs = {runs.front()},
      .text = fmt::format("The baseline is the pinned run {}.", BaseName(runs.front().run.name()))};
}

Baseline OfRecentRuns(RecentRuns recent, const std::string& branch) {
  const std::vector<StoredRun>& runs = recent.runs;
  std::string text = fmt::format(
      "The baseline is {}{}, up to {}{}.", Counted(std::ssize(runs), "recent run"),
      branch.empty() ? "" : " of " + branch, BaseName(runs.back().run.name()),
      recent.are_ancestors ? " of the ancestor " + ShortCommit(runs.back().run.commit()) : "");
  if (runs.size() < history::kRunsForStatistics)
    text += " That is too little history for statistics, so measured figures have wide limits.";
  return {.runs = std::move(recent.runs), .text = text, .notes = std::move(recent.notes)};
}

absl::StatusOr<Baseline> BaselineUpToCommit(const CheckedCohort& checked, const RunQuery& query) {
  const std::string& commit = checked.request.baseline_commit();
  ASSIGN_OR_RETURN(RecentRuns recent, FindRunsUpTo(checked.call, checked.lineage, query, commit));
  DropRuns(recent.runs, checked.candidates.runs);
  if (!recent.runs.empty()) {
    // The level is that of the named commit, however new it is. The others tell the noise.
    recent.runs.back().run.set_review(v1::REVIEW_ACCEPTED);
    return OfRecentRuns(std::move(recent), "");
  }
  return Baseline{.text = fmt::format("There is no baseline: neither {} nor an ancestor has a "
                                      "comparable run; run the test there first.",
                                      ShortCommit(commit)),
                  .absence = history::Absence::kMistake};
}

absl::StatusOr<Baseline> RecentBaseline(const CheckedCohort& checked, RunQuery query) {
  const StoredRun& candidate = checked.candidates.runs.front();
  RETURN_IF_ERROR(
      KeepToBaseBranch(checked.call, checked.project, candidate.run.test(), query).status());
  const std::string branch = query.base_branch.value_or("");
  ASSIGN_OR_RETURN(const std::string unknown, WhyBranchIsUnknown(checked, branch));
  if (!unknown.empty()) return ExplainMistake(checked, unknown);
  ASSIGN_OR_RETURN(const bool is_first_commit, IsFirstCommitOfTest(checked));
  ASSIGN_OR_RETURN(RecentRuns recent, FindRunsBefore(checked.call, checked.lineage, query,
                                                     candidate, is_first_commit));
  if (recent.runs.empty()) return ExplainNoRecentRuns(checked, query);
  return OfRecentRuns(std::move(recent), branch);
}

}  // namespace

absl::StatusOr<Baseline> ChooseBaseline(const CheckedCohort& checked) {
  const v1::CheckRunsRequest& request = checked.request;
  if (request.has_baseline_run()) return NamedBaseline(checked);
  ASSIGN_OR_RETURN(std::vector<RunCondition> conditions,
                   ParseRunFilter(request.baseline_filter(), checked.call.limits()));
  std::ranges::copy(ConditionsOfUsableRuns(), std::back_inserter(conditions));
  RunQuery query = QueryOfCohort(checked.project, checked.candidates.cohort, std::move(conditions));
  if (request.has_baseline_commit()) return BaselineUpToCommit(checked, query);
  return request.pinned() ? PinnedBaseline(checked, std::move(query))
                          : RecentBaseline(checked, std::move(query));
}

void DropRuns(std::vector<StoredRun>& runs, const std::vector<StoredRun>& unwanted) {
  std::erase_if(runs, [&](const StoredRun& run) {
    return std::ranges::count(unwanted, run.id, &StoredRun::id) > 0;
  });
}

}  // namespace fabscope
