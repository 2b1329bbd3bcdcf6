#include "server/analysis/history/drifts.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "server/analysis/history/changes.h"
#include "tests/support/synthetic_history.h"
#include "tests/support/synthetic_series.h"

namespace fabscope::testing {
namespace {

// Steady for `steady` commits, then slower by `rate` at each of `drifting`, then steady for `rest`.
RunHistory Creep(NoisyMeter meter, int steady, int drifting, double rate, int rest = 0) {
  RunHistory history;
  for (int run = 0; run < steady + drifting + rest; ++run) {
    const double level = 40 * std::pow(1 + rate, std::clamp(run + 1 - steady, 0, drifting));
    AddRun(history, {{"a_ms", meter.Measure(level, 0.02)}}, v1::SOURCE_USER);
  }
  return history;
}

TEST(DriftsTest, HalfAPercentACommitIsFoundBeforeItTotalsTwelve) {
  constexpr int kSeries = 1000;
  // One more would make 12.2 %.
  constexpr int kCommits = 22;
  for (const NoiseShape shape :
       {NoiseShape::kNormal, NoiseShape::kGamma, NoiseShape::kExponential}) {
    int found = 0;
    int alarmed = 0;
    for (int seed = 0; seed < kSeries; ++seed) {
      const NoisyMeter meter(20'000 + seed, 0.01, shape);
      const int steady = 20 + 20 * (seed % 5);
      found += static_cast<int>(std::ranges::any_of(
          history::FindChanges(Creep(meter, steady, kCommits, 0.005), {}), &v1::Change::has_drift));
      alarmed += static_cast<int>(
          !history::FindChanges(Creep(meter, steady + kCommits, 0, 0), {}).empty());
    }
    fmt::print("skewness {}: found {:.1f} %, false {:.1f} %\n", static_cast<int>(shape),
               100.0 * found / kSeries, 100.0 * alarmed / kSeries);
    EXPECT_GE(found, 0.95 * kSeries);
    EXPECT_LE(alarmed, 0.02 * kSeries);
  }
}

TEST(DriftsTest, ADriftThatEndedIsOneChangeWithItsStartRateAndTotal) {
  const std::vector<v1::Change> changes =
      history::FindChanges(Creep(NoisyMeter(1, 0.01), 50, 40, 0.01, 50), {});
  ASSERT_EQ(changes.size(), 1);
  const v1::Change& change = changes.front();
  EXPECT_EQ(change.effect(), v1::EFFECT_REGRESSION);
  EXPECT_NEAR(change.place(), 90, 3);
  EXPECT_NEAR(change.drift().point_count(), 40, 4);
  EXPECT_NEAR(change.drift().rate_pct(), 1, 0.1);
  EXPECT_NEAR(change.shifts(0).change_pct(), 48.9, 3);
  EXPECT_FALSE(change.drift().ongoing());
}

TEST(DriftsTest, AStepWithinADriftIsFoundByItself) {
  NoisyMeter meter(2, 0.005);
  std::vector<double> values(80);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = meter.Measure(std::pow(1.005, i) * (i >= 40 ? 1.3 : 1), 0);
  const history::Moves moves = history::FindMoves(values);
  ASSERT_EQ(moves.shifts.size(), 1);
  EXPECT_EQ(moves.shifts.front().index, 40);
  EXPECT_NEAR(moves.shifts.front().after / moves.shifts.front().before, 1.3, 0.02);
  EXPECT_FALSE(moves.drifts.empty());
}

TEST(DriftsTest, AReviewLapsesIfTheDriftGoesOn) {
  for (const auto& [commits, review] :
       {std::pair(33, v1::REVIEW_ACCEPTED), {50, v1::REVIEW_UNSPECIFIED}}) {
    RunHistory history = Creep(NoisyMeter(3, 0.002), 20, commits, 0.01);
    history.runs[49].set_review(v1::REVIEW_ACCEPTED);
    EXPECT_EQ(history::FindChanges(history, {}).at(0).review(), review);
  }
}

}  // namespace
}  // namespace fabscope::testing
