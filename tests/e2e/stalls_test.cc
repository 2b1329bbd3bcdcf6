#include "fabscope/v1/stall.pb.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

using StallCommandsTest = EndToEndTest;

TEST_F(StallCommandsTest, TheSampleHangIsExplainedFromTheVerdictDownToOneStall) {
  EXPECT_THAT(Shell("fabscope upload $SAMPLES/hang-synthetic --project p --name r"),
              HasSubstr("Deadlock: gr.k[0] cannot write to gr.k[1]/in"));
  const v1::Diagnosis diagnosis = Ask<v1::StallReport>("stalls p/r").diagnosis();
  EXPECT_EQ(diagnosis.verdict(), v1::VERDICT_DEADLOCK);
  EXPECT_THAT(diagnosis.culprits(), ElementsAre("gr.k[0]", "gr.k[1]"));

  const auto stalls =
      Ask<v1::ListStallsResponse>("stall-list p/r --tile 25,0 --kind stream").stalls();
  ASSERT_EQ(stalls.size(), 1);
  EXPECT_TRUE(stalls[0].unfinished());
  const auto explained =
      Ask<v1::Diagnosis>("stalls p/r --explain " + std::to_string(stalls[0].id()));
  ASSERT_FALSE(explained.stalled_path().empty());
  EXPECT_EQ(explained.stalled_path(0).far_port(), "gr.k[1]/in");

  EXPECT_EQ(Ask<v1::Graph>("graph p/r").nets_size(), 4);
  EXPECT_THAT(Shell("fabscope export p/r --format csv"), HasSubstr("Tile 25,0"));
}

TEST_F(StallCommandsTest, WithADeeperFifoTheDiffShowsTheHangGoneAndACaptureCanBePlanned) {
  Shell(R"(mkdir deep; fabscope-bench vcd 32 50 10000 0 >deep/a.vcd
           fabscope-bench graph >deep/compiler_report.json
           fabscope upload deep --project p --name deep
           fabscope upload $SAMPLES/hang-synthetic --project p --name hung)");
  EXPECT_FALSE(Ask<v1::StallReport>("stalls p/deep").diagnosis().hung());
  EXPECT_THAT(Shell("fabscope diff p/deep p/hung"), HasSubstr("Deadlock"));

  const auto plan = Ask<v1::CapturePlan>("plan p/deep --iteration 90");
  EXPECT_EQ(plan.iterations_seen(), 50);
  EXPECT_THAT(Shell("fabscope plan p/deep --iteration 90"), HasSubstr("start_iteration=90"));
  EXPECT_THAT(Refusal("fabscope stalls p/deep --trigger iteration=51"), HasSubstr("never fires"));
}

TEST_F(StallCommandsTest, AnswersFromADelayedCaptureSaySo) {
  Shell("fabscope upload $SAMPLES/hang-synthetic --project p --name r --delay iteration=90");
  const auto stalls = Ask<v1::ListStallsResponse>("stall-list p/r").stalls();
  const std::vector<std::string> commands = {
      "summary p/r",    "stalls p/r",
      "stall-list p/r", "timeline p/r",
      "tracks p/r",     "spans p/r",
      "diff p/r p/r",   "stalls p/r --explain " + std::to_string(stalls.at(0).id())};
  for (const std::string& command : commands)
    EXPECT_THAT(Shell("fabscope " + command), HasSubstr("at iteration 90")) << command;
}

}  // namespace
}  // namespace fabscope::testing
