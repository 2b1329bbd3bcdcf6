#include "server/service/gate/acceptances.h"

#include "base/paths.h"
#include "base/status.h"
#include "server/analysis/history/coverage.h"
#include "server/analysis/history/points.h"

namespace fabscope {
namespace {

constexpr int32_t kNewestAcceptances = 30;
// Where git cannot tell, an acceptance lapses after so many runs of the baseline.
constexpr size_t kLately = 10;

int64_t OrderOfLately(const Baseline& baseline) {
  if (baseline.runs.empty()) return INT64_MIN;
  return baseline.runs[baseline.runs.size() - std::min(baseline.runs.size(), kLately)].run.order();
}

absl::StatusOr<std::vector<StoredRun>> OtherAcceptedRuns(const CheckedCohort& checked,
                                                         const Baseline& baseline) {
  RunQuery query = QueryOfCohort(
      checked.project, checked.candidates.cohort,
      {{"review", "", "=", "accepted"}, {"excluded", "", "=", "false"}, {"copy_of", "", "=", ""}});
  query.limit = kNewestAcceptances;
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, SelectRuns(checked.call.database(), query));
  DropRuns(runs, baseline.runs);
  DropRuns(runs, checked.candidates.runs);
  return runs;
}

absl::StatusOr<Acceptances> WeighOtherRuns(const CheckedCohort& checked, Baseline& baseline) {
  ASSIGN_OR_RETURN(const std::vector<StoredRun> others, OtherAcceptedRuns(checked, baseline));
  Acceptances found;
  if (others.empty()) return found;
  const v1::Run& candidate = checked.candidates.runs.front().run;
  RunQuery of_base;
  RETURN_IF_ERROR(
      KeepToBaseBranch(checked.call, checked.project, candidate.test(), of_base).status());
  std::vector<StoredRun> asked = baseline.runs;
  asked.push_back(checked.candidates.runs.front());
  RETURN_IF_ERROR(checked.lineage.Load(asked));
  RETURN_IF_ERROR(checked.lineage.Load(others));
  const std::vector<std::string> heads = history::CommitIdsOf(RunsOf(asked));
  const int64_t lately = OrderOfLately(baseline);
  for (const StoredRun& accepted : others) {
    const history::Coverage coverage(accepted.run, of_base.base_branch.value_or(""),
                                     checked.lineage.graph(), heads);
    const auto merge = std::ranges::find_if(
        baseline.runs, [&](const StoredRun& stored) { return coverage.IsShownFor(stored.run); });
    if (merge != baseline.runs.end()) {
      merge->run.set_review(v1::REVIEW_ACCEPTED);
      continue;
    }
    const bool is_recent = accepted.run.order() > lately;
    const bool is_likely =
        coverage.IsLikelyFor(candidate) && (is_recent || coverage.HasGitFor(candidate));
    if (is_likely || coverage.IsShownFor(candidate)) {
      found.runs.push_back(accepted);
    } else if (is_recent && found.hint.empty() && coverage.IsOnBase(candidate) &&
               !coverage.IsOnBase(accepted.run)) {
      found.hint = fmt::format(
          "{} was accepted on {}, but git does not show that this commit holds that work.",
          BaseName(accepted.run.name()), accepted.run.branch());
    }
  }
  return found;
}

}  // namespace

absl::StatusOr<Acceptances> ApplyAcceptances(const CheckedCohort& checked, Baseline& baseline) {
  ASSIGN_OR_RETURN(Acceptances found, WeighOtherRuns(checked, baseline));
  const bool needs_start =
      baseline.runs.empty() && baseline.absence == history::Absence::kNothingComparable;
  const auto usable = std::ranges::find_if(
      found.runs, [](const StoredRun& stored) { return history::WhyLeftOut(stored.run).empty(); });
  if (needs_start && usable != found.runs.end()) {
    baseline.text =
        fmt::format("The baseline is the accepted run {}.", BaseName(usable->run.name()));
    baseline.runs = {*usable};
    found.runs.clear();
  }
  for (const StoredRun& candidate : checked.candidates.runs) {
    if (candidate.run.review() == v1::REVIEW_ACCEPTED)
      found.runs.insert(found.runs.begin(), candidate);
  }
  // An acceptance holds whatever else was said about the run.
  for (StoredRun& stored : found.runs) history::LetCount(stored.run);
  return found;
}

}  // namespace fabscope
