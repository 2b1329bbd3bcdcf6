#include "server/analysis/history/changes.h"

#include <gmock/gmock.h>

#include "base/json.h"
#include "server/analysis/history/points.h"
#include "server/analysis/history/set_up_notes.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/catalog.h"
#include "tests/support/synthetic_history.h"
#include "tests/support/synthetic_series.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

RunHistory NoisyHistory(int runs, const std::function<NamedFigures(int)>& levels,
                        uint64_t seed = 1) {
  NoisyMeter meter(seed, 0.01);
  RunHistory history;
  for (int run = 0; run < runs; ++run) {
    NamedFigures figures = levels(run);
    for (auto& [name, value] : figures) value = meter.Measure(value, 0.02);
    AddRun(history, figures);
  }
  return history;
}

TEST(ChangesTest, AllThatMovesAtOneRunIsOneChangeLedByItsCause) {
  const RunHistory history = NoisyHistory(60, [](int run) -> NamedFigures {
    const double more = run >= 40 ? 10 : 0;
    return {{"cu.total_ms[fir_1]", 20 + more},
            {"cu.total_ms[tiny_1]", 0.1 + more / 10},
            {"api.total_ms[clFinish]", 25 + more},
            {"run.duration_ms", 200 + more},
            {"cu.total_ms[fft_1]", 30},
            {"transfer.rate_mb_s[READ]", run >= 20 ? 900 : 600}};
  });
  const std::vector<v1::Change> changes = history::FindChanges(history, {});
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].effect(), v1::EFFECT_IMPROVEMENT);
  const v1::Change& slower = changes[1];
  EXPECT_EQ(std::tuple(slower.run(), slower.previous_commit(), slower.commit(), slower.effect()),
            std::tuple("projects/p/runs/40", "c39", "c40", v1::EFFECT_REGRESSION));
  EXPECT_EQ(slower.shifts_size(), 4);
  EXPECT_EQ(slower.shifts(0).subject(), "fir_1");
  EXPECT_NEAR(slower.shifts(0).change_pct(), 50, 1.5);
  EXPECT_GT(slower.confidence(), 0.999);
}

TEST(ChangesTest, NoImprovedLoopHidesASlowerBuildAndNoFewCellsHideAFasterOne) {
  const auto change_to = [](const NamedFigures& later) {
    const NamedFigures earlier = {
        {"loop.ii[top/a]", 3}, {"hls.latency_max_cycles[top]", 1000}, {"hls.lut[top]", 9000}};
    RunHistory history;
    for (int run = 0; run < 16; ++run) AddRun(history, run < 7 ? earlier : later);
    return history::FindChanges(history, {}).at(0);
  };
  const v1::Change slower = change_to(
      {{"loop.ii[top/a]", 1}, {"hls.latency_max_cycles[top]", 1320}, {"hls.lut[top]", 9000}});
  EXPECT_EQ(slower.effect(), v1::EFFECT_REGRESSION);
  EXPECT_EQ(slower.shifts(0).metric(), "hls.latency_max_cycles");
  const v1::Change faster = change_to(
      {{"loop.ii[top/a]", 1}, {"hls.latency_max_cycles[top]", 400}, {"hls.lut[top]", 9050}});
  EXPECT_EQ(faster.effect(), v1::EFFECT_IMPROVEMENT);
}

TEST(ChangesTest, TwoSharpShiftsAtNeighbouringRunsStayApart) {
  RunHistory history;
  for (int run = 0; run < 30; ++run)
    AddRun(history, {{"a_ms", run >= 15 ? 2 : 1}, {"b_ms", run >= 16 ? 2 : 1}});
  history.runs[15].set_review(v1::REVIEW_DISMISSED);
  const std::vector<v1::Change> changes = history::FindChanges(history, {});
  ASSERT_EQ(changes.size(), 2);
  EXPECT_EQ(changes[0].review(), v1::REVIEW_DISMISSED);
  EXPECT_EQ(changes[1].review(), v1::REVIEW_UNSPECIFIED);
}

TEST(ChangesTest, AReviewFollowsAFaintChangeThatHasMovedByARun) {
  RunHistory history =
      NoisyHistory(80, [](int run) { return NamedFigures{{"a_ms", run >= 40 ? 104 : 100}}; });
  const int64_t found = history::FindChanges(history, {}).at(0).order();
  history.runs[found + 5].set_review(v1::REVIEW_DISMISSED);
  EXPECT_EQ(history::FindChanges(history, {}).at(0).review(), v1::REVIEW_UNSPECIFIED);
  history.runs[found + 1].set_review(v1::REVIEW_ACCEPTED);
  EXPECT_EQ(history::FindChanges(history, {}).at(0).review(), v1::REVIEW_ACCEPTED);
}

TEST(ChangesTest, TwoHundredSteadyMetricsSeldomMakeAChange) {
  NamedFigures levels;
  for (int i = 0; i < 200; ++i) levels[fmt::format("cu.total_ms[{}]", i)] = 1 + i;
  int alarmed = 0;
  for (int seed = 0; seed < 50; ++seed) {
    const RunHistory history = NoisyHistory(100, [&](int) { return levels; }, seed);
    alarmed += static_cast<int>(!history::FindChanges(history, {}).empty());
  }
  EXPECT_LE(alarmed, 2);
}

TEST(PointsTest, RepeatsAreOnePointAndSpoiltFiguresAreLeftOut) {
  RunHistory history;
  for (const double value : {10, 90, 12}) AddRun(history, {{"a", value}}).set_commit("same");
  AddRun(history, {{"a", 1}}).set_status(v1::RUN_STATUS_HUNG);
  AddRun(history, {{"a", 2}}).set_excluded(true);
  AddRun(history, {{"a", 3}}, v1::SOURCE_REPORTED, v1::QUALITY_INCOMPLETE);
  for (const char* commit : {"", "", "same-dirty", "same-dirty"})
    AddRun(history, {{"a", 5}}).set_commit(commit);
  v1::History answer;
  history::AddPoints(history, {}, {}, answer);
  std::vector<std::string> shown;
  for (const v1::Point& point : answer.points())
    shown.push_back(fmt::format("{}x{}", point.value(), point.repeats()));
  for (const v1::Point& point : answer.left_out_points()) shown.push_back(point.left_out());
  EXPECT_THAT(shown,
              ElementsAre("12x3", "5x1", "5x1", "5x1", "5x1", "hung", "excluded", "incomplete"));
}

TEST(PointsTest, ASeriesHasOneSourceAndTheReportedOneUnlessItIsMostlyUnusable) {
  for (const int wrong : {5, 6}) {
    RunHistory history;
    for (int run = 0; run < 10; ++run) {
      AddRun(history, {{"a", 1}}, v1::SOURCE_REPORTED,
             run < wrong ? v1::QUALITY_WRONG : v1::QUALITY_GOOD);
      history.series[{"a", "", v1::SOURCE_TRACE}].push_back({static_cast<size_t>(run), 2});
    }
    history::DropOtherSources(history);
    ASSERT_EQ(history.series.size(), 1);
    EXPECT_EQ(history.series.begin()->first.source,
              wrong == 5 ? v1::SOURCE_REPORTED : v1::SOURCE_TRACE);
  }
}

TEST(TraitsTest, ANameGivesTheDirectionUnlessThePolicyDoes) {
  const auto traits = [](const std::string& metric, const v1::Policy& policy = {}) {
    const bool is_declared = catalog::FindMetric(metric) != nullptr;
    return history::TraitsOf({metric, "fir_1", is_declared ? v1::SOURCE_REPORTED : v1::SOURCE_USER},
                             policy);
  };
  for (const char* name :
       {"cu.total_ms", "tile.lock_stall_pct", "design.lut_pct", "power.energy_j", "Latency_P99",
        "ms_per_frame", "throughput_test_ms", "wallTime", "build_s", "tile.kernel_cycles"})
    EXPECT_EQ(traits(name).better, v1::BETTER_LOWER) << name;
  for (const char* name : {"port.rate_mb_s", "clock.achieved_mhz", "fps", "frames_per_second",
                           "frames/s", "bandwidth_gib_s", "samples_sec", "wns_ns"})
    EXPECT_EQ(traits(name).better, v1::BETTER_HIGHER) << name;
  for (const char* name : {"cu.calls", "tile.traced_cycles", "transfer.mean_kb", "score", "_",
                           "accuracy_loss", "throughput_test_s"})
    EXPECT_EQ(traits(name).better, v1::BETTER_NEITHER) << name;
  for (const char* name :
       {"run.duration_ms", "phase.time_ms", "tile.lock_stall_pct", "cu.memory_stall_pct"})
    EXPECT_FALSE(traits(name).gated) << name;

  v1::Policy policy;
  ASSERT_EQ(FromJson(R"({"metrics": [{"metric": "s*e", "better": "BETTER_HIGHER", "gated": true},
                                     {"metric": "cu.*", "subject": "fir*", "gated": false}]})",
                     policy),
            absl::OkStatus());
  EXPECT_TRUE(traits("score", policy).gated);
  EXPECT_FALSE(traits("scores", policy).gated);
  EXPECT_TRUE(traits("cu.total_ms").gated);
  EXPECT_FALSE(traits("cu.total_ms", policy).gated);
}

TEST(SetUpNotesTest, ToolsAndSettingsAreNotedIfChangedAndTheXclbinIfNot) {
  Profile before;
  before.mutable_environment()->set_tool_version("2022.1");
  (*before.mutable_environment()->mutable_requested_settings())["Debug.device_trace"] = "coarse";
  EXPECT_THAT(history::SetUpNotes(before, before), IsEmpty());
  before.mutable_environment()->add_builds()->set_uuid("1");
  Profile after = before;
  EXPECT_THAT(history::SetUpNotes(before, after), ElementsAre(HasSubstr("xclbin is the same")));
  after.mutable_environment()->mutable_builds(0)->set_uuid("2");
  after.mutable_environment()->set_tool_version("2022.2");
  (*after.mutable_environment()->mutable_requested_settings())["Debug.device_trace"] = "fine";
  EXPECT_THAT(history::SetUpNotes(before, after),
              ElementsAre("The tool version changed from 2022.1 to 2022.2.",
                          HasSubstr("device_trace from coarse to fine")));
}

}  // namespace
}  // namespace fabscope::testing
