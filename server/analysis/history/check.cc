#include "server/analysis/history/check.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/text.h"
#include "present/history_text.h"
#include "server/analysis/history/budgets.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/readings.h"
#include "server/analysis/history/tolerance.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {
namespace {

constexpr size_t kBaselineCommits = 30;
constexpr double kFalseAlarms = 0.003;

v1::CheckResult Failure(v1::CheckKind kind, const std::string& name, const std::string& detail) {
  v1::CheckResult result;
  result.set_kind(kind);
  result.set_outcome(v1::CHECK_OUTCOME_FAILED);
  result.set_name(name);
  result.set_detail(detail);
  return result;
}

v1::CheckResult JudgeStatus(const std::vector<v1::Run>& runs) {
  std::vector<std::string> faults;
  for (const v1::Run& run : runs) {
    if (run.status() == v1::RUN_STATUS_OK) continue;
    faults.push_back(fmt::format("{} {}", BaseName(run.name()),
                                 run.status() == v1::RUN_STATUS_HUNG
                                     ? "hung; `fabscope show` gives the cause"
                                 : run.status() == v1::RUN_STATUS_ABORTED ? "was aborted"
                                                                          : "failed"));
  }
  v1::CheckResult result =
      Failure(v1::CHECK_KIND_RUN, "status", fmt::format("{}", fmt::join(faults, "; ")));
  if (faults.empty()) result.set_outcome(v1::CHECK_OUTCOME_PASSED);
  return result;
}

// What the baseline's newest run has, and no candidate. A device's name varies with the card.
std::vector<SeriesKey> VanishedFigures(const RunHistory& candidates, const RunHistory& baseline) {
  std::vector<SeriesKey> keys;
  for (const auto& [key, figures] : baseline.series) {
    const bool any_subject_will_do =
        catalog::KindOfMetric(key.metric, key.source).subjects_are_cards;
    const auto same =
        candidates.series.lower_bound({key.metric, any_subject_will_do ? "" : key.subject});
    const bool stays = same != candidates.series.end() && same->first.metric == key.metric &&
                       (same->first.subject == key.subject || any_subject_will_do);
    const bool is_listed =
        !keys.empty() && keys.back().metric == key.metric && keys.back().subject == key.subject;
    if (!stays && !is_listed && figures.back().run + 1 == baseline.runs.size()) keys.push_back(key);
  }
  return keys;
}

// A regression passes if an accepted run was as bad, to within the figure's own margin.
void Excuse(const RunHistory& candidates, const RunHistory& accepted, const v1::Policy& policy,
            std::vector<v1::CheckResult>& results) {
  std::map<std::string, Probe> probes;
  for (Probe& probe : GatherProbes(candidates, accepted, policy))
    probes[FigureName(probe.key.metric, probe.key.subject)] = std::move(probe);
  for (v1::CheckResult& result : results) {
    const Probe& probe = probes[result.name()];
    if (result.outcome() != v1::CHECK_OUTCOME_FAILED || probe.baseline.empty() ||
        probe.candidates.empty())
      continue;
    const double margin =
        result.baseline() == 0 ? 0 : std::abs(result.limit() / result.baseline() - 1);
    const double difference =
        BetterMedian(probe.candidates, probe.traits.better) - probe.baseline.back();
    if (probe.traits.EffectOf(difference) == v1::EFFECT_REGRESSION &&
        std::abs(difference) > margin * std::abs(probe.baseline.back()))
      continue;
    result.set_outcome(v1::CHECK_OUTCOME_ACCEPTED);
    result.set_detail(fmt::format("as accepted in {}", BaseName(accepted.runs.back().name())));
  }
}

RunHistory OnlyRun(const RunHistory& history, size_t run) {
  RunHistory one{.runs = {history.runs[run]}};
  for (const auto& [key, figures] : history.series) {
    const auto figure = std::ranges::find(figures, run, &RunFigure::run);
    if (figure != figures.end()) one.series[key] = {{0, figure->value, figure->quality}};
  }
  return one;
}

// The newest runs may have the regression already, and a diff with one of them would show nothing.
void ChooseRunForDiff(const CheckedRuns& runs, const v1::Policy& policy, v1::TestCheck& test) {
  const auto failure = std::ranges::find_if(test.results(), [](const v1::CheckResult& result) {
    return result.outcome() == v1::CHECK_OUTCOME_FAILED && result.kind() == v1::CHECK_KIND_FIGURE;
  });
  if (failure == test.results().end()) return;
  const auto is_within_limit = [&](const Probe& probe) {
    return FigureName(probe.key.metric, probe.key.subject) == failure->name() &&
           !probe.baseline.empty() &&
           probe.traits.EffectOf(probe.baseline.back() - failure->limit()) != v1::EFFECT_REGRESSION;
  };
  for (size_t run = runs.baseline.runs.size(); run-- > 0;) {
    if (std::ranges::any_of(GatherProbes(runs.candidates, OnlyRun(runs.baseline, run), policy),
                            is_within_limit))
      return test.set_baseline_run(runs.baseline.runs[run].name());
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
    return result.outcome() != v1::CHECK_OUTCOME_SKIPPED && from_files.contains(result.name());
  });
}

}  // namespace

size_t StaleRuns(const std::vector<v1::Run>& runs) {
  const Commits commits(runs);
  const size_t first_place = commits.size() - std::min(commits.size(), kBaselineCommits);
  size_t stale = 0;
  while (stale < runs.size() && commits.PlaceOf(stale) < first_place) ++stale;
  return stale;
}

void CheckTest(CheckedRuns runs, const CheckRules& rules, v1::TestCheck& test) {
  // A budget needs no comparison, so it holds for every candidate, however it was read.
  const RunHistory all_candidates = runs.candidates;
  const DroppedRuns dropped = DropOtherReadings(runs);
  test.mutable_baseline_text()->append(TextOf(dropped));
  const auto& [candidates, baseline, accepted] = runs;
  for (const v1::Run& run : candidates.runs) test.add_runs(run.name());
  std::vector<v1::CheckResult> results =
      JudgeProbes(GatherProbes(candidates, baseline, rules.policy),
                  kFalseAlarms / static_cast<double>(rules.tests));
  for (const RunHistory& run : accepted) Excuse(candidates, run, rules.policy, results);
  const auto has_judged = [&] {
    return std::ranges::any_of(results, [](const v1::CheckResult& result) {
      return result.outcome() != v1::CHECK_OUTCOME_SKIPPED;
    });
  };
  if (!has_judged() && !baseline.runs.empty())
    test.set_baseline_text(test.baseline_text() + " " +
                           WhyNothingIsJudged(candidates, rules.policy));
  const bool is_blinded =
      dropped.baseline > 0 && LacksVerdictOnFiles(candidates, rules.policy, results);
  if ((!has_judged() || is_blinded) && rules.require_baseline)
    results.push_back(Failure(v1::CHECK_KIND_RUN, "baseline", "a baseline is required"));
  const std::vector<SeriesKey> vanished = VanishedFigures(candidates, baseline);
  std::ranges::move(JudgeBudgets(all_candidates, vanished, rules.policy),
                    std::back_inserter(results));
  test.set_outcome(has_judged() && !is_blinded ? v1::CHECK_OUTCOME_PASSED
                                               : v1::CHECK_OUTCOME_SKIPPED);
  for (const SeriesKey& key : vanished) {
    if (!TraitsOf(key, rules.policy).gated) continue;
    results.push_back(Failure(v1::CHECK_KIND_FIGURE, FigureName(key.metric, key.subject),
                              "only the baseline has it"));
    results.back().set_outcome(v1::CHECK_OUTCOME_MISSING);
  }
  results.push_back(JudgeStatus(candidates.runs));
  std::ranges::stable_sort(results, {}, [](const v1::CheckResult& result) {
    return std::tuple(result.outcome(), result.kind(), -std::abs(result.change_pct()));
  });
  if (results.front().outcome() == v1::CHECK_OUTCOME_FAILED)
    test.set_outcome(v1::CHECK_OUTCOME_FAILED);
  test.mutable_results()->Add(results.begin(), results.end());
  ChooseRunForDiff(runs, rules.policy, test);
}

v1::TestCheck MissingTest(const std::string& name) {
  v1::TestCheck test;
  test.mutable_cohort()->set_test(name);
  test.set_outcome(v1::CHECK_OUTCOME_FAILED);
  *test.add_results() = Failure(v1::CHECK_KIND_RUN, "status", "it is expected, but has no run");
  return test;
}

v1::Check Conclude(std::vector<v1::TestCheck> tests, const std::vector<v1::Budget>& asked) {
  FlagIdleBudgets(tests, asked);
  std::ranges::stable_sort(tests, {}, &v1::TestCheck::outcome);
  const auto count = [&](v1::CheckOutcome outcome) {
    return std::ranges::count(tests, outcome, &v1::TestCheck::outcome);
  };
  const int64_t failed = count(v1::CHECK_OUTCOME_FAILED);
  const int64_t skipped = count(v1::CHECK_OUTCOME_SKIPPED);
  const std::string all = Counted(std::ssize(tests), "test");
  v1::Check check;
  check.set_outcome(failed > 0 ? v1::CHECK_OUTCOME_FAILED : v1::CHECK_OUTCOME_PASSED);
  check.set_text(
      failed > 0 ? fmt::format("Failed: {} of {}.", failed, all)
      : skipped > 0
          ? fmt::format(
                "Passed, but {} of {} had too little history, or no gated figure, to judge.",
                skipped, all)
          : fmt::format("Passed: no regression in {}.", all));
  int64_t missing = 0;
  for (const v1::TestCheck& test : tests)
    missing +=
        std::ranges::count(test.results(), v1::CHECK_OUTCOME_MISSING, &v1::CheckResult::outcome);
  if (failed == 0 && missing > 0)
    check.set_text(fmt::format("{} Missing, and so not judged: {}.", check.text(),
                               Counted(missing, "figure")));
  check.mutable_tests()->Add(tests.begin(), tests.end());
  return check;
}

}  // namespace fabscope::history
