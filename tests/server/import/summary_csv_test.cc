#include <gmock/gmock.h>

#include "base/status.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(SummaryCsvTest, FindsColumnsByLabelInBothLayouts) {
  const MemoryRun run(
      {{"s.csv",
        SummaryCsv(
            "Kernel Execution\nKernel,Total Time (ms),Number Of Enqueues,\nvadd,1.07375e+06,3,\n\n"
            "TITLE:Native API Calls\nSECTION:API Calls,Native API Calls\n"
            "COLUMN:<html>API Name</html>,string,Name,\nCOLUMN:<html>Number<br>Of "
            "Calls</html>,int,Calls,\n"
            "ENTRY:xrt::bo::sync,13,\n")}});
  EXPECT_EQ(run.Metric("kernel.total_ms", "vadd", v1::SOURCE_REPORTED), 1'073'750);
  EXPECT_EQ(run.Metric("kernel.enqueues", "vadd", v1::SOURCE_REPORTED), 3);
  EXPECT_EQ(run.Metric("api.calls", "xrt::bo::sync", v1::SOURCE_REPORTED), 13);
  EXPECT_EQ(run.Metric("run.duration_ms", "", v1::SOURCE_REPORTED), 1000);
  EXPECT_EQ(run.profile().environment().start_time().seconds(), 1'767'225'600);
}

TEST(SummaryCsvTest, AColumnThatFollowsARowIsUnknownInThatRow) {
  const MemoryRun run({{"s.csv", SummaryCsv("TITLE:Native API Calls\nCOLUMN:API Name,string,,\n"
                                            "ENTRY:early,\nCOLUMN:Number Of Calls,int,,\n"
                                            "ENTRY:late,13,\n")}});
  for (const v1::Table& table : run.reported()) {
    for (const auto& row : table.rows()) ASSERT_EQ(row.values_size(), table.columns_size());
  }
  EXPECT_TRUE(std::isnan(run.Metric("api.calls", "early", v1::SOURCE_REPORTED)));
  EXPECT_EQ(run.Metric("api.calls", "late", v1::SOURCE_REPORTED), 13);
}

TEST(SummaryCsvTest, ANumberWhoseProductsWouldBeInfiniteIsNoFigure) {
  const MemoryRun run({{"s.csv", SummaryCsv("Future Table\nThing,Average Size (KB),\n"
                                            "huge,-1e308,\ntiny,1e-308,\nlarge,1e20,\n")}});
  EXPECT_TRUE(std::isnan(Figure(run.reported(), "future_table", "huge", "mean_kb")));
  EXPECT_EQ(Figure(run.reported(), "future_table", "tiny", "mean_kb"), 0);
  EXPECT_EQ(Figure(run.reported(), "future_table", "large", "mean_kb"), 1e20);
}

TEST(SummaryCsvTest, UnknownIsNotZeroAndUnknownTablesAreKept) {
  const MemoryRun run(
      {{"s.csv",
        SummaryCsv("Future Table\nThing,Speed (MB/s),\na,N/A,\nb,-nan,\nc,inf,\nd,2.5x,\n")}});
  for (const char* key : {"a", "b", "c"})
    EXPECT_TRUE(std::isnan(Figure(run.reported(), "future_table", key, "speed_mb_s")));
  EXPECT_EQ(Figure(run.reported(), "future_table", "d", "speed_mb_s"), 2.5);
}

TEST(SummaryCsvTest, TheTraceSettlesWhereALabelWithCommasEnds) {
  const std::string summary = SummaryCsv(
      "User Level Ranges\nLabel,Tooltip,Count,Total Time Duration (ms),\nload, then run,slow, "
      "sadly,1,2,\n");
  Vtf trace = UserTrace(Events(1, 0, 2 * kMs, 1, "USER_RANGE,20,21"));
  trace.more_strings = "20,load, then run\n21,slow, sadly\n";
  EXPECT_EQ(MemoryRun({{"s.csv", summary}, {"u.csv", trace.Text()}})
                .Metric("range.total_ms", "load, then run", v1::SOURCE_REPORTED),
            2);
  EXPECT_THAT(MemoryRun({{"s.csv", summary}}).Message("ambiguous_label"),
              HasSubstr("s.csv:12: a comma hides"));
}

TEST(SummaryCsvTest, RowsOfOneKernelAddUpInSdAccelsLayout) {
  const MemoryRun run(Files{
      {"s.csv",
       "SDAccel Profile Summary\nGenerated on: 2016-10-01 10:00:00\nTarget devices: "
       "ku3:1.0-0\nFlow mode: CPU Emulation\n\n"
       "Kernel Execution\nKernel,Number Of Enqueues,Total Time (ms),Minimum Time (ms),Average "
       "Time (ms),\n"
       "lzw,1,4,4,4,\nlzw,3,6,1,2,\n\n"
       "Data Transfer: Host and Global Memory\nContext:Number of Devices,Transfer Type,Number Of "
       "Transfers,\ncontext0:1,READ,7,\n\n"
       "PRC Parameters\nParameter,Element,Value,\nDEVICE_EXEC_TIME,ku3:1.0-0,12.5,\n"}});
  EXPECT_EQ(run.Metric("kernel.enqueues", "lzw", v1::SOURCE_REPORTED), 4);
  EXPECT_EQ(run.Metric("kernel.mean_ms", "lzw", v1::SOURCE_REPORTED), 2.5);
  EXPECT_EQ(run.Metric("kernel.min_ms", "lzw", v1::SOURCE_REPORTED), 1);
  EXPECT_EQ(run.Metric("transfer.transfers", "READ", v1::SOURCE_REPORTED), 7);
  EXPECT_EQ(run.Metric("device.active_ms", "ku3:1.0-0", v1::SOURCE_REPORTED), 12.5);
  EXPECT_EQ(run.profile().environment().target(), v1::TARGET_SOFTWARE_EMULATION);
}

TEST(SummaryCsvTest, UnitsOfOneNameOnTwoCardsAreToldApart) {
  const MemoryRun run(
      {{"s.csv", SummaryCsv("Compute Unit Utilization\nDevice,Compute Unit,Number Of "
                            "Calls,\ncard-0,k_1,2,\ncard-1,k_1,3,\ncard-1,j_1,4,\n")}});
  EXPECT_EQ(run.Metric("cu.calls", "card-1/k_1", v1::SOURCE_REPORTED), 3);
  EXPECT_EQ(run.Metric("cu.calls", "j_1", v1::SOURCE_REPORTED), 4);
}

TEST(SummaryCsvTest, TransfersCountedTwiceAreMarkedWrongButKept) {
  const MemoryRun run(
      {{"s.csv", SummaryCsv("OpenCL API Calls\nAPI Name,Number Of Calls,\nclFinish,1,\n\n"
                            "Data Transfer: Host to Global Memory\nTransfer Type,Number Of Buffer "
                            "Transfers,\nWRITE,2,\n")},
       {"o.csv", OpenClTrace(Events(1, 0, 3 * kMs, 4, "WRITE_BUFFER,64,0x1,6,0x7f")).Text()},
       {"n.csv", NativeTrace(Events(3, kMs, 2 * kMs, 1, "API_CALL,10") +
                             Events(5, kMs, 2 * kMs, 3, "API_CALL,11"))
                     .Text()}});
  EXPECT_EQ(Figure(run.reported(), "host_transfers", "WRITE", "transfers"), 2);
  EXPECT_EQ(FindTable(run.reported(), "host_transfers")->quality(), v1::QUALITY_WRONG);
  EXPECT_EQ(Figure(run.Summary().tables(), "host_transfers", "WRITE", "transfers"), 1);
}

TEST(SummaryCsvTest, ALoneCellDoesNotTakeTheRestOfItsTableWithIt) {
  const MemoryRun run(
      {{"s.csv", SummaryCsv("OpenCL API Calls\nmy note\nAPI Name,Number Of "
                            "Calls,\nclFlush,1,\nclCreateKer\nclFinish,2,\nclWait\n")}});
  EXPECT_EQ(run.Metric("api.calls", "clFinish", v1::SOURCE_REPORTED), 2);
  EXPECT_THAT(run.Diagnostics(), ElementsAre(::testing::Pair("bad_row", 3)));
}

}  // namespace
}  // namespace fabscope::testing
