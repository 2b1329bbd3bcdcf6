#include <gmock/gmock.h>

#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

std::string LegacyTimeline(const std::string& rows) {
  return "Timeline Trace\nGenerated on: 2020-10-01 10:00:00\nMsec since Epoch: 1601546400000\nXRT "
         "build version: 2.6.0\n\n\n"
         "Time_msec,Name,Event,Address_Port,Size,Latency_cycles,Start_cycles,End_cycles,Latency_"
         "usec,Start_msec,End_msec,\n" +
         rows + "Footer,begin\nProject,design,\nFooter,end\n";
}

TEST(LegacyTimelineTest, ReadsEveryKindOfRowFromStartToEnd) {
  const MemoryRun run(
      {{"t.csv",
        LegacyTimeline(
            "1,clFinish|4096,START,,,,,,,,,,,1,\n2,WRITE_BUFFER,QUEUE,0X10|DDR[0],2000,,,,,,,,,\n"
            "3,WRITE_BUFFER,START,0X10|DDR[0]|0X7f,2000,,,,,,,0,None,\n4,WRITE_BUFFER,END,0X10|DDR["
            "0]|0X7f,2000,,,,,,,0,1,\n"
            "4.5,DEPENDENCY_EVENT,,0,1,\n5,KERNEL|edge-0|design|mm|1:1:1|all,START,0X55,1,,,,,,,1,"
            "None,\n"
            "9,KERNEL|edge-0|design|mm|1:1:1|all,END,0X55,1,,,,,,,1,None,\n10,clFinish|4096,END,,,,"
            ",,,,,,,1,\n"
            "6,KERNEL|edge-0|design|mm|1:1:1|mm_1,START,,1,1,\n8,KERNEL|edge-0|design|mm|1:1:1|mm_"
            "1,END,,1,1,\n"
            "6,Kernel_Read|edge-0|design|mm|mm_1|m_axi_p0-HP0|HP0,Read,A,4,100,1,101,1000,6,7,\n"
            "7,Kernel_Stall|edge-0|design|mm|mm_1,Inter-Kernel Pipe "
            "Stall,,0,50,1,51,500,7,7.5,\n")}});
  EXPECT_THAT(run.Spans("Queue 0x1000"), ElementsAre(NamedSpan{"clFinish", kMs, 10 * kMs}));
  EXPECT_EQ(Figure(run.traced(), "host_transfers", "WRITE", "rate_mb_s"), 2);
  EXPECT_EQ(Figure(run.traced(), "kernels", "mm", "total_ms"), 4);
  EXPECT_EQ(Figure(run.traced(), "compute_units", "mm_1", "total_ms"), 2);
  EXPECT_EQ(Figure(run.traced(), "kernel_transfers", "mm_1/m_axi_p0", "total_ms"), 1);
  EXPECT_EQ(Figure(run.traced(), "cu_stalls", "pipe stall", "stall_pct"), 25);
  EXPECT_THAT(run.Diagnostics(), ElementsAre());
}

TEST(LegacyTimelineTest, CorruptDeviceRowsDoNotStretchTheRun) {
  const MemoryRun run(
      {{"t.csv",
        LegacyTimeline(
            "1,clFinish|General,START,,,,,,,,,,,1,\n2,clFinish|General,END,,,,,,,,,,,1,\n3,READ_"
            "BUFFER,END,0X0|DDR,8,,,,,,,4,None,\n"
            "460125.5,Kernel_Read|edge-0|design||||DDR,Read,All,1,0,1,1,0,460125.5,460125.5,\n"
            "9e6,Kernel_Stall|edge-0|design|mm|mm_1,Inter-Kernel Pipe "
            "Stall,,0,18446719138561016667,9,1,1,9e6,1.5,\n")}});
  EXPECT_THAT(run.Spans(), ElementsAre(NamedSpan{"clFinish", kMs, 2 * kMs}));
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("bad_row", 2), Pair("empty_transfer", 1)));
}

TEST(LegacyTimelineTest, WithoutIdsSpansEndInTheOrderTheyBegan) {
  const MemoryRun run(
      Files{{"t.csv",
             "SDAccel Timeline Trace\nGenerated on: 2016-10-01 10:00:00\n\nTime_msec,Name,Event,\n"
             "1,clFinish|General,START,,,,,,,,\n2,clFinish|General,START,,,,,,,,\n"
             "3,clFinish|General,END,,,,,,,,\n5,clFinish|General,END,,,,,,,,\n"}});
  EXPECT_THAT(run.Spans(), ElementsAre(NamedSpan{"clFinish", kMs, 3 * kMs},
                                       NamedSpan{"clFinish", 2 * kMs, 5 * kMs}));
  EXPECT_FALSE(run.profile().aborted());
}

TEST(LegacyTimelineTest, WithoutItsFooterTheRunIsAborted) {
  const std::string text = LegacyTimeline(
      "1,clFinish|General,START,,,,,,,,,,,1,\n2,clFinish|General,END,,,,,,,,,,,1,\n");
  const MemoryRun run({{"t.csv", text.substr(0, text.find("Footer"))}});
  EXPECT_TRUE(run.profile().aborted());
  EXPECT_EQ(run.Spans().size(), 1);
}

}  // namespace
}  // namespace fabscope::testing
