// What guidance must not conclude from files that do not show it.
#include <gmock/gmock.h>

#include "server/analysis/guidance/guidance.h"
#include "tests/support/native_calls.h"

namespace fabscope::testing {
namespace {

std::vector<v1::RuleResult> ResultsOfRule(const std::string& rule, const Files& files) {
  const MemoryRun run(files);
  const v1::Guidance guidance = guidance::Judge(run, run.traced(), {}).value();
  std::vector<v1::RuleResult> results;
  std::ranges::copy_if(guidance.results(), std::back_inserter(results),
                       [&rule](const v1::RuleResult& result) { return result.rule() == rule; });
  return results;
}

v1::RuleOutcome OutcomeOfGapAround(NativeCalls calls) {
  calls.Write(0, 1).Read(1000, 1001);
  return ResultsOfRule("IDLE_GAP", {{"native_trace.csv", calls.Text()}}).at(0).outcome();
}

TEST(UnknownsTest, AGapIsIdleOnlyIfNothingCanBeRunning) {
  EXPECT_EQ(OutcomeOfGapAround({}), v1::RULE_OUTCOME_NOT_MET);
  EXPECT_EQ(
      OutcomeOfGapAround(NativeCalls().Call("xrt::run::start", 2, 3).Call("xrt::run::wait", 4, 5)),
      v1::RULE_OUTCOME_NOT_MET);
  for (const char* start : {"xrt::run::start", "xrt::graph::run", "xrt::ip::write_register"})
    EXPECT_EQ(OutcomeOfGapAround(NativeCalls().Call(start, 2, 3)), v1::RULE_OUTCOME_NO_DATA)
        << start;
  EXPECT_EQ(OutcomeOfGapAround(
                NativeCalls().Call("xrt::graph::run", 2, 3).Call("xrt::graph::wait", 4, 999)),
            v1::RULE_OUTCOME_MET);
}

TEST(UnknownsTest, APolledKernelIsNotSaidNeverToHaveRun) {
  const MemoryRun run({{"native_trace.csv", NativeCalls().Call("xrt::run::start", 2, 3).Text()}});
  const v1::Summary summary = run.Summary();
  EXPECT_THAT(FindTable(summary.tables(), "kernels")->empty_reason(),
              ::testing::HasSubstr("no wait"));
}

TEST(UnknownsTest, AUnitWithoutAMonitorIsNotUnusedWhereStartsAreUnnamed) {
  const std::string summary = SummaryCsv(
      "", "DEVICE_EXEC_TIME,card-0,8,\nCU_CALLS,card-0|mid_1,0,\nCU_CALLS,card-0|ai_engine_0,0,\n");
  const std::vector<v1::RuleResult> never_started =
      ResultsOfRule("UNUSED_CUS", {{"summary.csv", summary}});
  ASSERT_EQ(never_started.size(), 1);
  EXPECT_EQ(never_started[0].subject(), "mid_1");
  const std::string trace = NativeCalls().Call("xrt::run::start", 2, 3).Text();
  EXPECT_EQ(ResultsOfRule("UNUSED_CUS", {{"summary.csv", summary}, {"native_trace.csv", trace}})
                .at(0)
                .outcome(),
            v1::RULE_OUTCOME_NO_DATA);
}

TEST(UnknownsTest, APortWinsNoMoreThanItsTransfersTook) {
  // The rate is over a kernel time of 100 s, as release 2019.1 gives it.
  const std::string summary = SummaryCsv(
      "Data Transfer: Kernels to Global Memory\nDevice,Compute Unit/Port Name,Transfer Type,"
      "Number Of Transfers,Transfer Rate (MB/s),Average Bandwidth Utilization (%),"
      "Average Size (KB),Average Latency "
      "(ns),\ncard-0,k_1/flags,READ,2000,0.00032,0.000003,0.016,250,\n");
  EXPECT_NEAR(
      ResultsOfRule("KERNEL_READ_TRANSFER_SIZE", {{"summary.csv", summary}}).at(0).max_gain_ms(),
      2000 * 250e-6, 1e-3);
}

}  // namespace
}  // namespace fabscope::testing
