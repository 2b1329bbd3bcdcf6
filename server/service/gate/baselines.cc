#include "server/service/baselines.h"

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/analysis/history/check.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/tolerance.h"
#include "server/service/open_run.h"
#include "server/service/run_filter.h"
#include "server/store/series.h"

namespace fabscope {
namespace {

constexpr int32_t kMaxBaselineRuns = 150;

void DropRuns(std::vector<StoredRun>& runs, const std::vector<StoredRun>& unwanted) {
  std::erase_if(runs, [&](const StoredRun& run) {
    return std::ranges::count(unwanted, run.id, &StoredRun::id) > 0;
  });
}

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

}  // namespace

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

absl::StatusOr<std::vector<StoredRun>> AcceptedRuns(const Call& call, const OpenedProject& project,
                                                    const CohortRuns& candidates,
                                                    const Baseline& baseline) {
  constexpr size_t kLately = 10;
  if (baseline.runs.empty()) return std::vector<StoredRun>();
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
  // An acceptance holds whatever else was said about the run.
  for (StoredRun& stored : runs) {
    stored.run.set_status(v1::RUN_STATUS_OK);
    stored.run.clear_excluded();
  }
  return runs;
}

}  // namespace fabscope
