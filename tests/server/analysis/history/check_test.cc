#include "server/analysis/history/check.h"

#include <gmock/gmock.h>

#include "server/analysis/history/verdict.h"
#include "tests/support/synthetic_history.h"
#include "tests/support/synthetic_series.h"

namespace fabscope::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

RunHistory HistoryOf(const std::vector<NamedFigures>& runs,
                     v1::Source source = v1::SOURCE_REPORTED) {
  RunHistory history;
  for (const NamedFigures& figures : runs) AddRun(history, figures, source);
  return history;
}

// The names of what fails.
std::vector<std::string> FailuresOf(const RunHistory& candidates, const RunHistory& baseline,
                                    const history::CheckRules& rules = {},
                                    const std::vector<RunHistory>& accepted = {}) {
  v1::TestCheck test;
  history::CheckedRuns runs{candidates, baseline};
  for (const RunHistory& run : accepted) runs.accepted.push_back({.figures = run});
  history::CheckTest(runs, rules, test);
  std::vector<std::string> names;
  for (const v1::CheckResult& result : test.results()) {
    if (result.outcome() == v1::CHECK_OUTCOME_FAILED)
      names.push_back(result.name() + (result.per_call() ? " each" : ""));
  }
  EXPECT_EQ(test.outcome() == v1::CHECK_OUTCOME_FAILED, !names.empty());
  return names;
}

std::vector<std::string> FailuresAgainst(const NamedFigures& base, const NamedFigures& candidate,
                                         v1::Source source = v1::SOURCE_REPORTED) {
  return FailuresOf(HistoryOf({candidate}, source), HistoryOf({base}, source));
}

struct Trial {
  // Names the test in ctest's list.
  friend void PrintTo(const Trial& trial, std::ostream* out) {
    *out << fmt::format("{}Runs{}Repeats{}", trial.baseline_runs, trial.repeats,
                        trial.shape == NoiseShape::kNormal ? "" : "Skewed");
  }

  int baseline_runs = 0;
  int repeats = 1;
  double candidate_outliers = 0;
  NoiseShape shape = NoiseShape::kNormal;
};

// The percentages of unchanged runs that fail, and of 15 % slowdowns of one kernel in 200 that do.
std::pair<double, double> FailureRates(const Trial& trial) {
  constexpr int kRounds = 500;
  std::vector<std::string> names(200);
  for (size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("kernel.total_ms[k{}]", i);
  std::pair<double, double> rates;
  for (int seed = 0; seed < kRounds; ++seed) {
    NoisyMeter meter(seed, 0.02, trial.shape);
    const auto measure = [&](int runs, double outliers, double slowdown) {
      RunHistory history;
      for (int run = 0; run < runs; ++run) AddRun(history, {});
      for (size_t i = 0; i < names.size(); ++i) {
        auto& figures =
            history.series[{"kernel.total_ms", fmt::format("k{}", i), v1::SOURCE_REPORTED}];
        for (size_t run = 0; run < history.runs.size(); ++run)
          figures.push_back(
              {run, meter.Measure(static_cast<double>(i + 1) * (i == 7 ? slowdown : 1), outliers)});
      }
      return history;
    };
    const RunHistory baseline = measure(trial.baseline_runs, 0.02, 1);
    if (!FailuresOf(measure(trial.repeats, trial.candidate_outliers, 1), baseline).empty())
      rates.first += 100.0 / kRounds;
    if (std::ranges::count(
            FailuresOf(measure(trial.repeats, trial.candidate_outliers, 1.15), baseline),
            names[7]) > 0)
      rates.second += 100.0 / kRounds;
  }
  fmt::print("{} runs, {} repeats, skewness {}: {:.1f} % false, {:.1f} % caught\n",
             trial.baseline_runs, trial.repeats, static_cast<int>(trial.shape), rates.first,
             rates.second);
  return rates;
}

class CheckRatesTest : public ::testing::TestWithParam<Trial> {};

TEST_P(CheckRatesTest, FewFalseFailuresAndFewMisses) {
  const auto [false_failures, caught] = FailureRates(GetParam());
  EXPECT_LE(false_failures, 2);
  EXPECT_GE(caught, 95);
}

INSTANTIATE_TEST_SUITE_P(, CheckRatesTest,
                         ::testing::Values(Trial{10}, Trial{30}, Trial{10, 3, 0.02},
                                           Trial{30, 3, 0.02},
                                           Trial{30, 3, 0.02, NoiseShape::kGamma}));

TEST(CheckTest, AMetricThatNeverVariedMayMoveByTheLeastEffect) {
  const RunHistory steady = HistoryOf(
      std::vector<NamedFigures>(10, {{"fps", 100}, {"errors", 0}, {"score", 1}}), v1::SOURCE_USER);
  const auto failures = [&](const NamedFigures& figures, const history::CheckRules& rules = {}) {
    return FailuresOf(HistoryOf({figures}, v1::SOURCE_USER), steady, rules);
  };
  EXPECT_THAT(failures({{"fps", 98}, {"errors", 0}, {"score", 9}}), IsEmpty());
  EXPECT_THAT(failures({{"fps", 300}, {"errors", 0}}), IsEmpty());
  EXPECT_THAT(failures({{"fps", 96}, {"errors", 1}}), ElementsAre("fps", "errors"));
  history::CheckRules strict;
  v1::MetricSetting& setting = *strict.policy.add_metrics();
  setting.set_metric("*");
  setting.set_min_effect_pct(1);
  EXPECT_THAT(failures({{"fps", 98}, {"errors", 0}}, strict), ElementsAre("fps"));
}

TEST(CheckTest, TheBaselineStartsAgainAfterAShiftOrAnAcceptedRun) {
  std::vector<NamedFigures> runs(20, {{"cu.total_ms[a]", 10}});
  runs.insert(runs.end(), 6, {{"cu.total_ms[a]", 5}});
  RunHistory baseline = HistoryOf(runs);
  EXPECT_THAT(FailuresOf(HistoryOf({runs.front()}), baseline), ElementsAre("cu.total_ms[a]"));

  runs.assign(12, {{"a_ms", 100}, {"b_ms", 100}});
  runs.push_back({{"a_ms", 130}, {"b_ms", 100}});
  baseline = HistoryOf(runs, v1::SOURCE_USER);
  const RunHistory next = HistoryOf({{{"a_ms", 130}, {"b_ms", 110}}}, v1::SOURCE_USER);
  EXPECT_THAT(FailuresOf(next, baseline), ElementsAre("a_ms", "b_ms"));
  EXPECT_THAT(FailuresOf(next, baseline, {}, {HistoryOf({runs.back()}, v1::SOURCE_USER)}),
              ElementsAre("b_ms"));
  baseline.runs.back().set_review(v1::REVIEW_ACCEPTED);
  EXPECT_THAT(FailuresOf(next, baseline), ElementsAre("b_ms"));
  EXPECT_EQ(history::RunsBeforeBaseline(HistoryOf(std::vector<NamedFigures>(45)).runs), 15);
}

TEST(CheckTest, OddBaselinesKeepTheirLimitsSensible) {
  const auto fails = [](const std::vector<double>& values, double candidate) {
    RunHistory baseline;
    for (const double value : values) AddRun(baseline, {{"a_ms", value}}, v1::SOURCE_USER);
    return !FailuresOf(HistoryOf({{{"a_ms", candidate}}}, v1::SOURCE_USER), baseline).empty();
  };
  EXPECT_FALSE(fails({10, 10, 10, 11, 10, 10, 10, 10, 11, 10, 10, 10}, 11));
  EXPECT_TRUE(fails({10, 10, 10, 11, 10, 10, 10, 10, 11, 10, 10, 10}, 13));
  EXPECT_TRUE(fails({100, 101, 99, 100.5, 99.5, 100.2, 0, 100, 1000, 100, 101, 99}, 120));
  EXPECT_TRUE(fails({100, 50, 50.2, 49.9}, 100));
  EXPECT_FALSE(fails({100, 100, 100, 50}, 100));
}

TEST(CheckTest, AFigureThatVanishesFailsAndBreaksItsBudget) {
  const RunHistory before = HistoryOf({{{"a_ms", 1}, {"fps", 40}}}, v1::SOURCE_USER);
  const RunHistory after = HistoryOf({{{"a_ms", 1}}}, v1::SOURCE_USER);
  history::CheckRules rules;
  *rules.policy.add_budgets() = ParseBudget("fsp > 30").value_or(v1::Budget());
  EXPECT_THAT(FailuresOf(after, before, rules), ElementsAre("fps"));
  EXPECT_THAT(FailuresOf(after, before, rules, {after}), IsEmpty());
  rules.policy.mutable_budgets(0)->set_metric("fps");
  EXPECT_THAT(FailuresOf(after, before, rules, {after}), ElementsAre("budget fps > 30"));
  EXPECT_THAT(FailuresAgainst({{"device.active_ms[card-0]", 5}}, {{"device.active_ms[card-0]", 0}}),
              ElementsAre("device.active_ms[card-0]"));
}

NamedFigures Kernel(double calls, double mean_ms, double spread) {
  return {{"kernel.enqueues[k]", calls},
          {"kernel.total_ms[k]", calls * mean_ms},
          {"kernel.mean_ms[k]", mean_ms},
          {"kernel.min_ms[k]", mean_ms * (1 - spread)},
          {"kernel.max_ms[k]", mean_ms * (1 + spread)}};
}

TEST(CheckTest, AgainstOneRunTheSpreadOfTheCallsAndALeastEffectDecide) {
  EXPECT_THAT(FailuresAgainst(Kernel(10, 1, 0.01), Kernel(10, 1.08, 0.01)), IsEmpty());
  EXPECT_THAT(FailuresAgainst(Kernel(10, 1, 0.01), Kernel(10, 1.15, 0.01)),
              ElementsAre("kernel.total_ms[k]"));
  EXPECT_THAT(FailuresAgainst(Kernel(10, 1, 0.3), Kernel(10, 1.15, 0.3)), IsEmpty());
  EXPECT_THAT(FailuresAgainst(Kernel(1, 1, 0), Kernel(1, 1.2, 0)), IsEmpty());
  EXPECT_THAT(FailuresAgainst(Kernel(1, 1, 0), Kernel(1, 1.3, 0)),
              ElementsAre("kernel.total_ms[k]"));
  EXPECT_THAT(FailuresAgainst(Kernel(1, 0.02, 0), Kernel(1, 0.05, 0)), IsEmpty());
}

TEST(CheckTest, WhereCountsVaryMoreWorkIsNoRegressionButSlowerCallsAre) {
  const auto on_card = [](double calls, double mean_ms, double active_ms) {
    NamedFigures figures = Kernel(calls, mean_ms, 0.01);
    figures["device.active_ms[card-0]"] = active_ms;
    return figures;
  };
  const RunHistory base =
      HistoryOf({on_card(100, 1, 100), on_card(80, 1, 80), on_card(120, 1, 120)});
  EXPECT_THAT(FailuresOf(HistoryOf({on_card(200, 1, 200)}), base), IsEmpty());
  EXPECT_THAT(FailuresOf(HistoryOf({on_card(200, 1, 300)}), base),
              ElementsAre("device.active_ms[card-0] each"));
  EXPECT_THAT(FailuresOf(HistoryOf({on_card(50, 1.3, 65)}), base),
              ElementsAre("kernel.total_ms[k] each"));
  EXPECT_THAT(FailuresOf(HistoryOf({on_card(1, 1, 1)}), base), ElementsAre("kernel.total_ms[k]"));
  NamedFigures other_card = Kernel(100, 1, 0.01);
  other_card["device.active_ms[card-1]"] = 300;
  EXPECT_THAT(FailuresOf(HistoryOf({other_card}), base), ElementsAre("device.active_ms[card-1]"));
}

TEST(CheckTest, OneBrokenRunNeitherSetsTheCountNorMakesItVary) {
  std::vector<NamedFigures> runs(8, Kernel(100, 1, 0.01));
  for (const size_t broken : {3, 7}) {
    runs[broken] = Kernel(1, 1, 0.01);
    EXPECT_THAT(FailuresOf(HistoryOf({runs[broken]}), HistoryOf(runs)),
                ElementsAre("kernel.total_ms[k]"));
    EXPECT_THAT(FailuresOf(HistoryOf({runs.front()}), HistoryOf(runs)), IsEmpty());
  }
}

TEST(CheckTest, AMeanDoesNotHideFewerCalls) {
  const auto dpu = [](double calls, double mean_ms) {
    return NamedFigures{{"dpu.calls[net]", calls}, {"dpu.mean_ms[net]", mean_ms}};
  };
  EXPECT_THAT(FailuresAgainst(dpu(100, 1), dpu(1, 1)), ElementsAre("dpu.mean_ms[net]"));
  EXPECT_THAT(FailuresAgainst(dpu(100, 1), dpu(25, 3)), IsEmpty());
}

TEST(CheckTest, UnitsThatShareAKernelsCallsAreJudgedTogether) {
  const auto units = [](const std::vector<double>& calls, double mean_ms) {
    NamedFigures figures = {{"kernel.enqueues[k]", 20}};
    for (size_t i = 0; i < calls.size(); ++i) {
      figures[fmt::format("cu.calls[k_{}]", i + 1)] = calls[i];
      figures[fmt::format("cu.total_ms[k_{}]", i + 1)] = calls[i] * mean_ms;
    }
    return figures;
  };
  EXPECT_THAT(FailuresAgainst(units({20}, 1), units({10, 10}, 1.65)),
              ElementsAre("cu.total_ms[k]"));
  EXPECT_THAT(FailuresAgainst(units({10, 10}, 1), units({20}, 1)), IsEmpty());
  EXPECT_THAT(FailuresAgainst(units({10, 10}, 1), units({14, 6}, 1)), IsEmpty());
  EXPECT_THAT(FailuresAgainst(units({10, 10}, 1), units({10, 10}, 2)),
              ElementsAre("cu.total_ms[k_1]", "cu.total_ms[k_2]"));
}

TEST(CheckTest, KernelsThatTakeTurnsAreNotRenamed) {
  const NamedFigures first = {{"kernel.enqueues[a]", 1}, {"kernel.total_ms[a]", 1}};
  const NamedFigures second = {{"kernel.enqueues[b]", 1}, {"kernel.total_ms[b]", 50}};
  EXPECT_THAT(FailuresOf(HistoryOf({second}), HistoryOf({first, second, first, second, first})),
              IsEmpty());
  EXPECT_THAT(FailuresOf(HistoryOf({second}), HistoryOf({first, first})),
              ElementsAre("kernel.total_ms[b]"));
}

TEST(CheckTest, RunsOfTheSameBuildTellTheNoise) {
  RunHistory baseline;
  for (const double ms : {100.0, 92.0, 100.2, 108.0, 99.8, 94.0, 100.1, 107.0, 99.9, 91.0})
    AddRun(baseline, {{"cu.total_ms[a]", ms}})
        .set_binary_id(std::abs(ms - 100) < 1 ? "same" : "other");
  RunHistory candidate = HistoryOf({{{"cu.total_ms[a]", 107}}});
  EXPECT_THAT(FailuresOf(candidate, baseline), IsEmpty());
  candidate.runs[0].set_binary_id("same");
  EXPECT_THAT(FailuresOf(candidate, baseline), ElementsAre("cu.total_ms[a]"));
}

TEST(CheckTest, TheSameEnqueuesInOtherWorkGroupsAreTheSameWork) {
  const auto unit = [](double groups, double total_ms) {
    return NamedFigures{
        {"kernel.enqueues[k]", 1}, {"cu.calls[k_1]", groups}, {"cu.total_ms[k_1]", total_ms}};
  };
  EXPECT_THAT(FailuresAgainst(unit(64, 24), unit(4, 8)), IsEmpty());
}

TEST(CheckTest, EnqueuesThatWaitForOneAnotherAreJudgedByTheirBusyTime) {
  const auto kernel = [](double total_ms, double busy_ms) {
    return NamedFigures{{"kernel.total_ms[k]", total_ms}, {"kernel.busy_ms[k]", busy_ms}};
  };
  EXPECT_THAT(FailuresAgainst(kernel(10, 10), kernel(80, 9), v1::SOURCE_TRACE), IsEmpty());
  EXPECT_THAT(FailuresAgainst(kernel(80, 9), kernel(20, 20), v1::SOURCE_TRACE),
              ElementsAre("kernel.busy_ms[k]"));
}

TEST(CheckTest, BudgetsAndStatusNeedNoBaselineAndOutlastAnAcceptance) {
  history::CheckRules rules;
  for (const char* budget : {"cu.total_ms < 40", "cu.total_ms[b] >= 50", "absent > 1"})
    *rules.policy.add_budgets() = ParseBudget(budget).value_or(v1::Budget());
  RunHistory run = HistoryOf({{{"cu.total_ms[a]", 39}, {"cu.total_ms[b]", 50}}});
  EXPECT_THAT(FailuresOf(run, {}, rules), ElementsAre("budget cu.total_ms[b] < 40"));
  run.runs[0].set_test("fft");
  rules.policy.mutable_budgets(0)->set_test("other");
  rules.policy.mutable_budgets(2)->set_test("fft");
  EXPECT_THAT(FailuresOf(run, {}, rules), ElementsAre("budget absent > 1"));

  const RunHistory faster = HistoryOf({{{"cu.total_ms[a]", 1}}});
  EXPECT_THAT(FailuresOf(run, faster, rules), Contains("cu.total_ms[a]"));
  const RunHistory accepted = run;
  run.runs[0].set_status(v1::RUN_STATUS_HUNG);
  EXPECT_THAT(FailuresOf(run, faster, rules, {accepted}),
              ElementsAre("status", "budget absent > 1"));
}

TEST(CheckTest, AnIncompleteFigureIsNeitherJudgedNorABaseline) {
  RunHistory spoilt;
  AddRun(spoilt, {{"cu.total_ms[a]", 5}}, v1::SOURCE_REPORTED, v1::QUALITY_INCOMPLETE);
  const history::CheckRules demanding{.require_baseline = true};
  EXPECT_THAT(FailuresOf(HistoryOf({{{"cu.total_ms[a]", 50}}}), spoilt), IsEmpty());
  EXPECT_THAT(FailuresOf(spoilt, HistoryOf({{{"cu.total_ms[a]", 1}}}), demanding),
              ElementsAre("baseline"));
}

v1::TestCheck Judged(const NamedFigures& candidate, const std::vector<NamedFigures>& baseline) {
  v1::TestCheck test;
  history::CheckTest({HistoryOf({candidate}), HistoryOf(baseline), {}}, {}, test);
  return test;
}

TEST(CheckTest, TheRunToDiffWithDoesNotHaveTheRegression) {
  std::vector<NamedFigures> baseline(12, {{"cu.total_ms[a]", 10}});
  baseline.back() = {{"cu.total_ms[a]", 20}};
  const v1::TestCheck test = Judged({{"cu.total_ms[a]", 20}}, baseline);
  EXPECT_EQ(test.outcome(), v1::CHECK_OUTCOME_FAILED);
  EXPECT_EQ(test.baseline_run(), "projects/p/runs/10");
}

TEST(CheckTest, ComingBackFromOneSlowRunIsNoImprovement) {
  const std::vector<NamedFigures> baseline = {
      {{"cu.total_ms[a]", 10}}, {{"cu.total_ms[a]", 10}}, {{"cu.total_ms[a]", 20}}};
  EXPECT_EQ(Judged({{"cu.total_ms[a]", 10}}, baseline).results(0).outcome(),
            v1::CHECK_OUTCOME_PASSED);
  EXPECT_EQ(Judged({{"cu.total_ms[a]", 5}}, baseline).results(0).outcome(),
            v1::CHECK_OUTCOME_IMPROVED);
}

TEST(CheckTest, AVerdictThatPassesCountsWhatIsMissing) {
  const NamedFigures one = {{"cu.total_ms[a]", 1}};
  const NamedFigures both = {{"cu.total_ms[a]", 1}, {"cu.total_ms[b]", 1}};
  const v1::Check check = history::Conclude({Judged(one, {both, one, both, one, both})});
  EXPECT_EQ(check.text(), "Passed: no regression in 1 test. Missing, and so not judged: 1 figure.");
}

TEST(CheckTest, TheChanceOfAFalseFailureIsSharedAmongTheTests) {
  const RunHistory baseline = HistoryOf({{{"cu.total_ms[a]", 100}},
                                         {{"cu.total_ms[a]", 103}},
                                         {{"cu.total_ms[a]", 98}},
                                         {{"cu.total_ms[a]", 102}},
                                         {{"cu.total_ms[a]", 97}},
                                         {{"cu.total_ms[a]", 100}}});
  // Student's t of this is 6.7 with 5 degrees of freedom, and its chance 0.06 %.
  const RunHistory candidate = HistoryOf({{{"cu.total_ms[a]", 118}}});
  EXPECT_THAT(FailuresOf(candidate, baseline, {.tests = 1}), ElementsAre("cu.total_ms[a]"));
  EXPECT_THAT(FailuresOf(candidate, baseline, {.tests = 100}), IsEmpty());
}

history::CheckRules WithBudget(const std::string& text) {
  history::CheckRules rules;
  *rules.policy.add_budgets() = ParseBudget(text).value_or(v1::Budget());
  return rules;
}

TEST(CheckTest, OfTwoRepeatsABudgetTakesTheOneThatSuitsIt) {
  const RunHistory repeats = HistoryOf({{{"a", 10}}, {{"a", 20}}}, v1::SOURCE_USER);
  for (const char* text : {"a < 15", "a <= 10", "a > 15", "a >= 20"})
    EXPECT_THAT(FailuresOf(repeats, {}, WithBudget(text)), IsEmpty()) << text;
  EXPECT_THAT(FailuresOf(repeats, {}, WithBudget("a < 10")), ElementsAre("budget a < 10"));
}

TEST(CheckTest, AnIncompleteFigureMeetsNoBudget) {
  RunHistory spoilt;
  AddRun(spoilt, {{"cu.total_ms[a]", 5}}, v1::SOURCE_REPORTED, v1::QUALITY_INCOMPLETE);
  EXPECT_THAT(FailuresOf(spoilt, {}, WithBudget("cu.total_ms[a] < 9")),
              ElementsAre("budget cu.total_ms[a] < 9"));
}

TEST(CheckTest, ARepeatThatDiedEarlyHidesNoRegression) {
  RunHistory repeats = HistoryOf({{{"cu.total_ms[a]", 2}}, {{"cu.total_ms[a]", 20}}});
  repeats.runs[0].set_status(v1::RUN_STATUS_FAILED);
  EXPECT_THAT(FailuresOf(repeats, HistoryOf({{{"cu.total_ms[a]", 10}}})),
              Contains("cu.total_ms[a]"));
}

TEST(BudgetTextTest, ReadsWhatItWritesAndNothingElse) {
  for (const char* text : {"fps >= 29.97", "function.self_ms[fir<4, 2>[x]] < 1e-05", "a[] <= -1"})
    EXPECT_EQ(BudgetText(ParseBudget(text).value_or(v1::Budget())), text);
  for (const char* text :
       {"", "fps", "fps = 3", "< 3", "fps < ", "fps < 3ms", "1 < fps < 3", "fps =< 3", "a[b < 1"})
    EXPECT_FALSE(ParseBudget(text)) << text;
}

}  // namespace
}  // namespace fabscope::testing
