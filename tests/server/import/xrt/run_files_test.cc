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

TEST(RunFilesTest, OfTracesJoinedInOneFileTheFirstIsReadAndTheRestNamed) {
  const std::string vtf = NativeTrace(Events(1, kMs, 2 * kMs, 1, "API_CALL,8")).Text();
  const std::string legacy =
      "Timeline Trace\nGenerated on: 2026-01-01 00:00:00\nTime_msec,Name,Event\n"
      "1,clFinish|General,START,,,\n2,clFinish|General,END,,,\nFooter,begin\nFooter,end\n";
  const std::string chrome =
      R"({"traceEvents": [{"ph": "X", "name": "a", "ts": 1, "dur": 2, "pid": 1, "tid": 1}]})";
  for (const std::string& text : {vtf, legacy, chrome}) {
    EXPECT_EQ(MemoryRun(Files{{"trace", text}}).Diagnostics()["joined_file"], 0) << text;
    const MemoryRun run(Files{{"trace", text + text}}, {}, /*stretch_bytes=*/7);
    EXPECT_EQ(run.Spans().size(), 1) << text;
    EXPECT_EQ(run.Diagnostics()["joined_file"], 1) << text;
    EXPECT_FALSE(run.profile().aborted()) << text;
  }
  const std::string next_part = NativeTrace(Events(3, 3 * kMs, 4 * kMs, 1, "API_CALL,8")).Text();
  EXPECT_EQ(MemoryRun(Files{{"trace", vtf + next_part}}).Spans().size(), 2);
}

}  // namespace
}  // namespace fabscope::testing
