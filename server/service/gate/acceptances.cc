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

// A request is often merged a few commits after the one that was accepted.
absl::Status AddLaterWork(const CheckedCohort& checked, StoredRun& accepted) {
  constexpr int32_t kLaterRuns = 20;
  if (!accepted.run.has_git() || accepted.run.branch().empty()) return absl::OkStatus();
  RunQuery query = QueryOfCohort(checked.project, checked.candidates.cohort,
                                 {{"branch", "", "=", accepted.run.branch()},
                                  {"order", "", ">", std::to_string(accepted.run.order())}});
  query.limit = kLaterRuns;
  ASSIGN_OR_RETURN(const std::vector<StoredRun> later, SelectRuns(checked.call.database(), query));
  RETURN_IF_ERROR(checked.lineage.Load(later));
  const history::Coverage coverage(accepted.run, "", checked.lineage.graph(),
                                   history::CommitIdsOf(RunsOf(later)));
  v1::Commit with_later = accepted.run.git();
  for (const StoredRun& stored : later) {
    if (coverage.IsShownFor(stored.run))
      with_later.mutable_work_ids()->MergeFrom(stored.run.git().work_ids());
  }
  *accepted.run.mutable_git() = std::move(with_later);
  return absl::OkStatus();
}

history::AcceptedPlace PlaceOfAccepted(const v1::Run& accepted, const history::Coverage& coverage,
                                       const Baseline& baseline, const CommitGraph& graph) {
  const bool has_git = graph.Find(accepted.git().id()) != nullptr;
  const CommitSet ancestors = graph.Reach({accepted.git().id()});
  history::AcceptedPlace place;
  bool was_shown = false;
  for (size_t i = 0; i < baseline.runs.size(); ++i) {
    const v1::Run& run = baseline.runs[i].run;
    if (has_git ? ancestors.contains(run.git().id()) : run.order() < accepted.order())
      place.earlier_runs = i + 1;
    const bool is_shown = coverage.IsShownFor(run);
    if (is_shown && !was_shown) place.merges.push_back(i);
    was_shown = is_shown;
  }
  return place;
}

absl::StatusOr<Acceptances> WeighOtherRuns(const CheckedCohort& checked, const Baseline& baseline) {
  ASSIGN_OR_RETURN(std::vector<StoredRun> others, OtherAcceptedRuns(checked, baseline));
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
  const std::string base = of_base.base_branch.value_or("");
  const CommitGraph& graph = checked.lineage.graph();
  for (StoredRun& accepted : others) {
    if (accepted.run.branch() != base) RETURN_IF_ERROR(AddLaterWork(checked, accepted));
    const history::Coverage coverage(accepted.run, base, graph, heads);
    history::AcceptedPlace place = PlaceOfAccepted(accepted.run, coverage, baseline, graph);
    // The whole baseline has that work.
    if (!place.merges.empty() && place.merges.front() == 0) continue;
    const bool is_recent = accepted.run.order() > lately;
    if (!place.merges.empty() || coverage.IsShownFor(candidate) ||
        (is_recent && coverage.IsLikelyFor(candidate))) {
      found.runs.push_back(accepted);
      found.places.push_back(std::move(place));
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

absl::StatusOr<Acceptances> FindAcceptances(const CheckedCohort& checked, Baseline& baseline) {
  ASSIGN_OR_RETURN(Acceptances found, WeighOtherRuns(checked, baseline));
  const bool needs_start =
      baseline.runs.empty() && baseline.absence == history::Absence::kNothingComparable;
  const auto usable = std::ranges::find_if(
      found.runs, [](const StoredRun& stored) { return history::WhyLeftOut(stored.run).empty(); });
  if (needs_start && usable != found.runs.end()) {
    baseline.text =
        fmt::format("The baseline is the accepted run {}.", BaseName(usable->run.name()));
    baseline.runs = {*usable};
    found = {};
  }
  for (const StoredRun& candidate : checked.candidates.runs) {
    if (candidate.run.review() != v1::REVIEW_ACCEPTED) continue;
    found.runs.insert(found.runs.begin(), candidate);
    found.places.emplace(found.places.begin());
  }
  // An acceptance holds whatever else was said about the run.
  for (StoredRun& stored : found.runs) history::LetCount(stored.run);
  return found;
}

}  // namespace fabscope
