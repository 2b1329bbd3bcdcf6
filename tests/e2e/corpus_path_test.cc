// What bounds real runs, and what a change would give.
#include <set>

#include "fabscope/v1/guidance.pb.h"
#include "fabscope/v1/path.pb.h"
#include "tests/e2e/corpus.h"

namespace fabscope::testing {
namespace {

using CorpusPathTest = CorpusTest;

TEST_F(CorpusPathTest, AReplayWithoutAChangeGivesTheMeasuredWindow) {
  int traced_runs = 0;
  for (const auto& folder : std::filesystem::directory_iterator(runs())) {
    SCOPED_TRACE(folder.path());
    if (!folder.is_directory() || folder.path().filename().string().starts_with("broken-empty"))
      continue;
    UploadRun(folder.path().filename());
    const double window_ms = MetricsOf("--source trace")[{"phase.time_ms", "active window"}];
    if (window_ms == 0) continue;
    ++traced_runs;
    EXPECT_NEAR(Ask<v1::WhatIf>("what-if c/latest").predicted_ms(), window_ms, window_ms / 100);
  }
  EXPECT_GE(traced_runs, 20);
}

TEST_F(CorpusPathTest, EachOfTwoRunsPredictsTheOther) {
  // Their active windows. They differ in a kernel that is 107 times as slow.
  constexpr double kQuickMs = 483;
  constexpr double kSlowMs = 776;
  UploadRun("ultra96-mmult-1-2020.1");
  EXPECT_EQ(Ask<v1::CriticalPath>("critical-path c/latest").bound_by(), v1::BOUND_HOST);
  const auto slower = Ask<v1::WhatIf>("what-if c/latest --speed-up mmult_fpga=0.009346");
  EXPECT_NEAR(slower.predicted_ms(), kSlowMs, kSlowMs / 10);
  EXPECT_EQ(slower.bound_by(), v1::BOUND_KERNEL);

  UploadRun("ultra96-mmult-2-2020.1");
  EXPECT_EQ(Ask<v1::CriticalPath>("critical-path c/latest").bound_by(), v1::BOUND_KERNEL);
  const auto quicker = Ask<v1::WhatIf>("what-if c/latest --speed-up mmult_fpga=107");
  EXPECT_NEAR(quicker.predicted_ms(), kQuickMs, kQuickMs / 10);
  EXPECT_EQ(quicker.bound_by(), v1::BOUND_HOST);
}

TEST_F(CorpusPathTest, OneCauseIsOneItemAndWinsNoMoreThanTheHostAllows) {
  UploadRun("ultra96-mmult-2-2020.1");
  const auto guidance = Ask<v1::Guidance>("guidance c/latest");
  std::set<std::string> causes;
  double most_ms = 0;
  for (const v1::RuleResult& result : guidance.results()) {
    if (result.max_gain_ms() > 50) causes.insert(result.cause());
    most_ms = std::max(most_ms, result.max_gain_ms());
  }
  EXPECT_THAT(causes, ::testing::ElementsAre("The kernel mmult_fpga"));
  // The host's last enqueue is 465 ms into a window of 776.
  EXPECT_NEAR(most_ms, 311, 5);
}

TEST_F(CorpusPathTest, GuidanceLeadsWithWhatBoundsTheRun) {
  for (const auto& [run, rule] : {std::pair("kv260-canny-native-2025.2", "KERNEL_BOUND"),
                                  std::pair("u55c-facile-1-2022.1", "TRANSFER_BOUND"),
                                  std::pair("ultra96-mmult-1-2020.1", "HOST_BOUND")}) {
    UploadRun(run);
    EXPECT_EQ(Ask<v1::Guidance>("guidance c/latest").results(0).rule(), rule) << run;
  }
}

TEST_F(CorpusPathTest, TheHostCanWinTheTimeThatACallTakesToGiveItsCommand) {
  UploadRun("f1-mmult-device-trace-2020.1");
  // Its clEnqueueTask starts at 5274.418 ms, and the kernel is queued at 5287.052.
  EXPECT_GT(Ask<v1::Guidance>("guidance c/latest").results(0).max_gain_ms(), 12.6);
}

TEST_F(CorpusPathTest, AnEmbeddedBoardGetsNoAdviceForACard) {
  for (const char* run : {"kv260-canny-native-2025.2", "ultra96-mmult-1-2020.1",
                          "ultra96-lzw-1-baseline-2020.2", "edge-vadd-all-traces-2022.2"}) {
    UploadRun(run);
    EXPECT_THAT(Shell("fabscope guidance c/latest"),
                ::testing::Not(::testing::ContainsRegex("PCIe|PLRAM")))
        << run;
  }
}

}  // namespace
}  // namespace fabscope::testing
