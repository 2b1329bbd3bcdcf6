#include "server/service/gate/cohort_check.h"

#include "base/commit_ids.h"
#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "present/history_text.h"
#include "server/service/gate/acceptances.h"
#include "server/service/ingest/refresh.h"
#include "server/service/open_run.h"
#include "server/store/series.h"

namespace fabscope {
namespace {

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

absl::StatusOr<history::CheckedRuns> ReadFigures(const CheckedCohort& checked,
                                                 const Baseline& baseline,
                                                 const Acceptances& accepted) {
  const auto read = [&call = checked.call](std::span<const StoredRun> runs) {
    return SelectHistory(call.database(), runs, {}, call.limits().history_figures);
  };
  history::CheckedRuns figures{.absence = baseline.absence};
  ASSIGN_OR_RETURN(figures.candidates, read(checked.candidates.runs));
  ASSIGN_OR_RETURN(figures.baseline, read(baseline.runs));
  for (size_t i = 0; i < accepted.runs.size(); ++i) {
    ASSIGN_OR_RETURN(RunHistory own, read({&accepted.runs[i], 1}));
    figures.accepted.push_back({.figures = std::move(own), .place = accepted.places[i]});
  }
  return figures;
}

absl::Status AddRange(const CheckedCohort& checked, const Baseline& baseline, v1::TestCheck& test) {
  const auto sound = std::ranges::find(baseline.runs, test.baseline_run(),
                                       [](const StoredRun& stored) { return stored.run.name(); });
  const StoredRun& candidate = checked.candidates.runs.front();
  if (sound == baseline.runs.end() || !sound->run.has_git() || !candidate.run.has_git())
    return absl::OkStatus();
  RETURN_IF_ERROR(checked.lineage.Load(std::vector{*sound, candidate}));
  const CommitGraph& graph = checked.lineage.graph();
  v1::CommitRange& range = *test.mutable_range();
  ASSIGN_OR_RETURN(
      range, checked.lineage.RangeBetween(sound->run, candidate.run, {}, checked.project.policy));
  if (range.unmeasured_count() == 0) return absl::OkStatus();
  // The check of a run in between says more than a new run would.
  RunQuery query =
      QueryOfCohort(checked.project, checked.candidates.cohort, ConditionsOfUsableRuns());
  query.of_commits = graph.Between(sound->run.git().id(), candidate.run.git().id());
  query.limit = 1;
  ASSIGN_OR_RETURN(const std::vector<StoredRun> between,
                   SelectRuns(checked.call.database(), query));
  if (between.empty()) return absl::OkStatus();
  range.clear_unmeasured_count();
  range.clear_next_commit();
  range.clear_next_commit_url();
  return absl::OkStatus();
}

// One run that passes may be the retry of one that did not.
absl::Status NoteOtherRepeats(const CheckedCohort& checked, v1::TestCheck& test) {
  constexpr int32_t kMostCounted = 100;
  const std::string& commit = checked.candidates.runs.front().run.commit();
  if (!checked.request.has_run() || !IsExactCommit(commit)) return absl::OkStatus();
  RunQuery query = QueryOfCohort(checked.project, checked.candidates.cohort,
                                 {{"commit", "", "=", commit}, {"excluded", "", "=", "false"}});
  query.limit = kMostCounted;
  ASSIGN_OR_RETURN(std::vector<StoredRun> others, SelectRuns(checked.call.database(), query));
  DropRuns(others, checked.candidates.runs);
  if (others.empty()) return absl::OkStatus();
  test.add_notes(
      fmt::format("The commit has {}; `fabscope check --commit {}` judges them together.",
                  Counted(std::ssize(others), "other repeat"), ShortCommit(commit)));
  return absl::OkStatus();
}

}  // namespace

void KeepRepeats(std::vector<StoredRun>& runs) {
  // The uploads of a changed checkout are edits.
  if (runs.front().run.commit().ends_with(kDirtySuffix)) runs.erase(runs.begin(), runs.end() - 1);
  // A fresh run makes up for a stale one.
  const auto is_stale = [](const StoredRun& stored) { return !stored.run.copy_of().empty(); };
  if (!std::ranges::all_of(runs, is_stale)) std::erase_if(runs, is_stale);
}

absl::StatusOr<v1::TestCheck> CheckCohort(const CheckedCohort& checked,
                                          const history::CheckRules& rules) {
  ASSIGN_OR_RETURN(Baseline baseline, ChooseBaseline(checked));
  ASSIGN_OR_RETURN(const Acceptances accepted, FindAcceptances(checked, baseline));
  RETURN_IF_ERROR(AwaitRefresh(checked.call, checked.candidates, baseline, accepted.runs));
  ASSIGN_OR_RETURN(history::CheckedRuns figures, ReadFigures(checked, baseline, accepted));
  v1::TestCheck test;
  *test.mutable_cohort() = checked.candidates.cohort;
  test.set_link(WithLink(checked.call, checked.candidates.runs.front().run).link());
  test.set_baseline_text(baseline.text);
  test.mutable_notes()->Add(baseline.notes.begin(), baseline.notes.end());
  if (!baseline.runs.empty()) test.set_baseline_run(baseline.runs.back().run.name());
  history::CheckTest(std::move(figures), rules, test);
  if (test.outcome() == v1::CHECK_OUTCOME_NO_VERDICT &&
      baseline.absence != history::Absence::kMistake) {
    test.add_notes(fmt::format("If this is meant as a new start: fabscope accept {}/{}",
                               checked.project.name, BaseName(test.runs(0))));
  }
  if (test.outcome() == v1::CHECK_OUTCOME_PASSED) RETURN_IF_ERROR(NoteOtherRepeats(checked, test));
  if (!HasFailedFigure(test)) return test;
  if (!accepted.hint.empty()) test.add_notes(accepted.hint);
  RETURN_IF_ERROR(AddRange(checked, baseline, test));
  return test;
}

}  // namespace fabscope
