// Files beside a summary that say something about the whole run.
#include <gmock/gmock.h>

#include "base/status.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

TEST(RunFilesTest, ADeadlockDiagnosisIsAHangUnlessItIsLeftOver) {
  Files files = {{"summary.csv", SummaryCsv("")},
                 {"pl_deadlock_diagnosis.txt", "card :\nfifo a is full\n\n"}};
  files["xrt.run_summary"] = RunSummaryJson(
      {{"summary.csv", "PROFILE_SUMMARY"}, {"pl_deadlock_diagnosis.txt", "PL_DEADLOCK_DIAGNOSIS"}});
  EXPECT_THAT(MemoryRun(files).Message("hang"), ::testing::HasSubstr("fifo a is full"));
  files["xrt.run_summary"] = RunSummaryJson({{"summary.csv", "PROFILE_SUMMARY"}});
  EXPECT_EQ(MemoryRun(files).Diagnostics()["hang"], 0);
}

TEST(RunFilesTest, AListedLogThatNothingReadsIsNoLoss) {
  const MemoryRun run({{"summary.csv", SummaryCsv("")},
                       {"xrt.run_summary", RunSummaryJson({{"summary.csv", "PROFILE_SUMMARY"},
                                                           {"xocl.log", "XOCL_EVENTS"}})}});
  EXPECT_THAT(run.Diagnostics(), ::testing::ElementsAre(::testing::Pair("unsupported_file", 1)));
}

TEST(RunFilesTest, SummariesSavedUnderSeveralNamesAreSeveralRuns) {
  const std::string other = SummaryCsv("", "DEVICE_EXEC_TIME,card-0,8,\n");
  EXPECT_EQ(ReasonOf(MemoryRun({{"small.csv", SummaryCsv("")}, {"large.csv", other}}).status()),
            v1::ERROR_REASON_SEVERAL_RUNS);
  EXPECT_EQ(MemoryRun({{"small.csv", SummaryCsv("")}, {"summary.csv", other}}).status(),
            absl::OkStatus());
}

}  // namespace
}  // namespace fabscope::testing
