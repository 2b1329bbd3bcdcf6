#include "server/analysis/history/check.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/paths.h"
#include "present/history_text.h"
#include "server/analysis/history/budgets.h"
#include "server/analysis/history/builds.h"
#include "server/analysis/history/excuses.h"
#include "server/analysis/history/loops.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/readings.h"
#include "server/analysis/history/subjects.h"
#include "server/analysis/history/tolerance.h"
#include "server/analysis/history/vanished.h"

namespace fabscope::history {
namespace {

constexpr double kFalseAlarms = 0.003;

v1::CheckResult Failure(v1::CheckKind kind, const std::string& name, const std::string& detail) {
  v1::CheckResult result;
  result.set_kind(kind);
  result.set_outcome(v1::CHECK_OUTCOME_FAILED);
  result.set_name(name);
  result.set_detail(detail);
  return result;
}

std::string FaultOf(const v1::Run& run) {
  if (!run.copy_of().empty()) {
    return fmt::format(
        "is stale: its measurements are those of {}, of another commit; empty the folder and run "
        "the test again",
        BaseName(run.copy_of()));
  }
  if (run.status() == v1::RUN_STATUS_OK) return "";
  if (run.status() == v1::RUN_STATUS_HUNG) return "hung; `fabscope show` gives the cause";
  return run.status() == v1::RUN_STATUS_ABORTED ? "was aborted" : "failed";
}

v1::CheckResult JudgeStatus(const std::vector<v1::Run>& runs) {
  std::vector<std::string> faults;
  for (const v1::Run& run : runs) {
    if (const std::string fault = FaultOf(run); !fault.empty())
      faults.push_back(fmt::format("{} {}", BaseName(run.name()), fault));
  }
  v1::CheckResult result =
      Failure(v1::CHECK_KIND_RUN, "status", fmt::format("{}", fmt::join(faults, "; ")));
  if (faults.empty()) result.set_outcome(v1::CHECK_OUTCOME_PASSED);
  return result;
}

// Oldest first.
std::vector<RunHistory*> PartsOf(CheckedRuns& runs) {
  std::vector<RunHistory*> parts = {&runs.baseline};
  for (AcceptedRun& accepted : runs.accepted) parts.push_back(&accepted.figures);
  parts.push_back(&runs.candidates);
  return parts;
}

SubjectChanges AlignAllSubjects(CheckedRuns& runs) {
  const std::vector<RunHistory*> parts = PartsOf(runs);
  RunHistory all;
  for (const RunHistory* part : parts) all.Append(*part);
  SubjectChanges changes = AlignSubjects(all);
  if (changes.successors.empty()) return changes;
  size_t first = 0;
  for (RunHistory* part : parts) {
    *part = all.Part(first, part->runs.size());
    first += part->runs.size();
  }
  return changes;
}

bool IsVerdict(const v1::CheckResult& result) {
  return result.outcome() != v1::CHECK_OUTCOME_SKIPPED &&
         result.outcome() != v1::CHECK_OUTCOME_MISSING;
}

// The newest runs may have the regression already, and a diff with one of them would show nothing.
void ChooseRunForDiff(const CheckedRuns& runs, const v1::Policy& policy, v1::TestCheck& test) {
  const auto failure = std::ranges::find_if(test.results(), [](const v1::CheckResult& result) {
    return result.outcome() == v1::CHECK_OUTCOME_FAILED && result.kind() == v1::CHECK_KIND_FIGURE;
  });
  if (failure == test.results().end()) return;
  const auto is_sound = [&](const Probe& probe) {
    if (FigureName(probe.key.metric, probe.key.subject) != failure->name()) return false;
    if (probe.calls && failure->has_work() &&
        probe.calls->baseline != failure->work().baseline_calls())
      return false;
    return !probe.baseline.empty() &&
           (!failure->has_limit() ||
            probe.traits.EffectOf(probe.baseline.back() - failure->limit()) !=
                v1::EFFECT_REGRESSION);
  };
  const std::vector<v1::Run>& earlier = runs.baseline.runs;
  for (size_t run = earlier.size(); run-- > 0;) {
    const RunHistory alone = runs.baseline.Part(run, 1);
    const bool suits =
        failure->has_value()
            ? std::ranges::any_of(GatherProbes(runs.candidates, alone, policy), is_sound)
            : HasFigure(alone, {failure->metric(), failure->subject(), failure->source()});
    if (!suits) continue;
    test.set_baseline_run(earlier[run].name());
    if (run + 1 < earlier.size()) {
      test.add_notes(
          fmt::format("The baseline's newer runs, from {} on, would not pass either, so the cause "
                      "may lie there.",
                      BaseName(earlier[run + 1].name())));
    }
    return;
  }
}

std::string WhyNothingIsJudged(const RunHistory& candidates, const v1::Policy& policy) {
  for (const auto& [key, figures] : candidates.series) {
    if (key.source == v1::SOURCE_USER && TraitsOf(key, policy).better == v1::BETTER_NEITHER) {
      return fmt::format(
          "{} has no direction, so it is not gated; `fabscope policy --better` gives it one.",
          key.metric);
    }
  }
  return "No gated figure is usable on both sides.";
}

// Whether the candidates have gated figures from their files, and none of those got a verdict.
bool LacksVerdictOnFiles(const RunHistory& candidates, const v1::Policy& policy,
                         const std::vector<v1::CheckResult>& results) {
  std::set<std::string> from_files;
  for (const auto& [key, figures] : candidates.series) {
    if (key.source != v1::SOURCE_USER && TraitsOf(key, policy).gated)
      from_files.insert(FigureName(key.metric, key.subject));
  }
  return !from_files.empty() && std::ranges::none_of(results, [&](const v1::CheckResult& result) {
    return IsVerdict(result) && from_files.contains(result.name());
  });
}

// What it means that there was nothing to compare with. A first run needs no result.
std::optional<v1::CheckResult> JudgeBlindness(const CheckedRuns& runs, const CheckRules& rules) {
  if (rules.require_baseline)
    return Failure(v1::CHECK_KIND_RUN, "baseline", "a baseline is required");
  if (runs.baseline.runs.empty() && runs.absence == Absence::kFirstRun) return std::nullopt;
  const bool is_accepted = runs.absence != Absence::kMistake && runs.IsAccepted();
  v1::CheckResult result =
      Failure(v1::CHECK_KIND_RUN, "baseline",
              is_accepted ? "the run is accepted as a new start" : "there is nothing to judge by");
  result.set_outcome(is_accepted ? v1::CHECK_OUTCOME_ACCEPTED : v1::CHECK_OUTCOME_NO_VERDICT);
  return result;
}

v1::CheckOutcome OutcomeOfResults(const std::vector<v1::CheckResult>& results,
                                  v1::CheckOutcome otherwise) {
  for (const v1::CheckOutcome graver : {v1::CHECK_OUTCOME_FAILED, v1::CHECK_OUTCOME_NO_VERDICT}) {
    if (std::ranges::count(results, graver, &v1::CheckResult::outcome) > 0) return graver;
  }
  return otherwise;
}

std::vector<v1::CheckResult> JudgeBudgetsOf(const CheckedRuns& runs, const v1::Policy& policy) {
  std::vector<SeriesKey> vanished;
  for (const VanishedFigure& figure : FindVanished(runs.candidates, runs.baseline))
    vanished.push_back(figure.key);
  return JudgeBudgets(runs.candidates, vanished, policy);
}

}  // namespace

bool CheckedRuns::IsAccepted() const {
  return std::ranges::count(candidates.runs, v1::REVIEW_ACCEPTED, &v1::Run::review) > 0;
}

size_t RunsBeforeBaseline(const std::vector<v1::Run>& runs) {
  const Commits commits(runs);
  const size_t first_place = commits.size() - std::min(commits.size(), kBaselineCommits);
  size_t before = 0;
  while (before < runs.size() && commits.PlaceOf(before) < first_place) ++before;
  return before;
}

void CheckTest(CheckedRuns runs, const CheckRules& rules, v1::TestCheck& test) {
  for (const v1::Run& run : runs.candidates.runs) test.add_runs(run.name());
  const v1::CheckResult status = JudgeStatus(runs.candidates.runs);
  // A stale run's figures are another commit's.
  if (!runs.candidates.runs.front().copy_of().empty()) {
    *test.add_results() = status;
    test.clear_baseline_text();
    return test.set_outcome(v1::CHECK_OUTCOME_FAILED);
  }
  // A budget needs no comparison, so it holds for every candidate, however it was read.
  const std::vector<v1::CheckResult> budgets = JudgeBudgetsOf(runs, rules.policy);
  const DroppedRuns dropped = DropOtherReadings(runs);
  test.mutable_baseline_text()->append(TextOf(dropped));
  for (const std::string& note : DropUnlikeStages(runs)) test.add_notes(note);
  const std::vector<LoopInDoubt> loops_in_doubt = FollowRenamedLoops(PartsOf(runs));
  const SubjectChanges subjects = AlignAllSubjects(runs);
  for (const auto& [old_name, new_name] : subjects.renamed_kernels)
    test.add_notes(RenameNote(old_name, new_name));
  const v1::Policy policy = subjects.Carry(rules.policy);
  const FigureRules figure_rules{policy, kFalseAlarms / static_cast<double>(rules.tests)};
  // Before merges are marked as accepted, since nobody was asked about their timing.
  const std::vector<AcceptedBuild> accepted_builds = AcceptedBuildsOf(runs);
  StartLevelsAtMerges(runs, figure_rules);
  std::vector<v1::CheckResult> results =
      JudgeWithAcceptances(runs.candidates, runs.baseline, runs.accepted, figure_rules);
  for (v1::CheckResult& result : results) {
    result.set_pooled(subjects.IsPooled({result.metric(), result.subject(), result.source()}));
    if (result.pooled()) result.set_detail("over all its units; " + result.detail());
  }

  JudgeSoundness(runs, accepted_builds, policy, results);
  if (!runs.IsAccepted()) JudgeLoopsInDoubt(loops_in_doubt, policy, results);

  const bool has_baseline = !runs.baseline.runs.empty();
  const bool has_verdict = std::ranges::any_of(results, IsVerdict);
  const bool has_only_budgets = has_baseline && results.empty() && !rules.require_baseline &&
                                std::ranges::any_of(budgets, IsVerdict);
  const bool is_blind =
      (!has_verdict && !has_only_budgets) ||
      (dropped.baseline > 0 && LacksVerdictOnFiles(runs.candidates, policy, results));
  if (is_blind && has_baseline && !has_verdict)
    test.mutable_baseline_text()->append(" " + WhyNothingIsJudged(runs.candidates, policy));
  const bool needs_verdict = is_blind && status.outcome() == v1::CHECK_OUTCOME_PASSED;
  const std::optional<v1::CheckResult> blindness =
      needs_verdict ? JudgeBlindness(runs, rules) : std::nullopt;
  if (blindness) results.push_back(*blindness);
  results.insert(results.end(), budgets.begin(), budgets.end());
  results.push_back(status);

  std::ranges::stable_sort(results, {}, [](const v1::CheckResult& result) {
    return std::tuple(result.outcome(), result.kind(), -std::abs(result.change_pct()));
  });
  test.set_outcome(OutcomeOfResults(
      results, is_blind && !blindness ? v1::CHECK_OUTCOME_SKIPPED : v1::CHECK_OUTCOME_PASSED));
  test.mutable_results()->Add(results.begin(), results.end());
  ChooseRunForDiff(runs, policy, test);
}

v1::TestCheck MissingTest(const std::string& name) {
  v1::TestCheck test;
  test.mutable_cohort()->set_test(name);
  test.set_outcome(v1::CHECK_OUTCOME_FAILED);
  *test.add_results() = Failure(v1::CHECK_KIND_RUN, "status", "it is expected, but has no run");
  return test;
}

}  // namespace fabscope::history
