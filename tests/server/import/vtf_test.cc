#include <random>

#include <gmock/gmock.h>

#include "base/status.h"
#include "server/import/parse/digits.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

MemoryRun ImportOpenCl(const std::string& events, const Limits& limits = {}) {
  return MemoryRun({{"trace.csv", OpenClTrace(events).Text()}}, limits);
}

TEST(VtfTest, OverlappingSpansOnOneRowKeepTheirOwnEnds) {
  const MemoryRun run = ImportOpenCl(
      "1,0,0.000010,1,OPENCL_API_CALL,1\n2,0,0.000030,1,OPENCL_API_CALL,2\n"
      "3,1,0.000050,1,OPENCL_API_CALL,1\n4,2,0.000070,1,OPENCL_API_CALL,2\n");
  EXPECT_THAT(run.Spans(),
              ElementsAre(NamedSpan{"clFinish", 10, 50}, NamedSpan{"clEnqueueTask", 30, 70}));
  EXPECT_THAT(run.Diagnostics(), IsEmpty());
}

TEST(VtfTest, ASizeThatASpreadsheetFormattedIsReported) {
  for (const std::string size : {"\"1,024\"", "1.02E+03"}) {
    const MemoryRun run = ImportOpenCl(Events(1, 0, 10, 3, "READ_BUFFER," + size + ",0x0,6,0x1"));
    EXPECT_THAT(run.Message("bad_row"), HasSubstr("is not a whole number"));
  }
  const MemoryRun quoted = ImportOpenCl("\"1\",0,0.1,3,READ_BUFFER,\"1,024\",0x0,6,0x1\n");
  EXPECT_THAT(quoted.Message("bad_row"), HasSubstr("1,024"));
}

TEST(VtfTest, PairsAnyInterleavingLikeTheSpansItWasMadeFrom) {
  std::mt19937_64 random(3);
  std::vector<NamedSpan> expected;
  std::vector<std::string> lines;
  for (int64_t i = 0; i < 3000; ++i) {
    const NamedSpan span{i % 2 == 0 ? "clFinish" : "clEnqueueTask", 10 * i,
                         10 * i + static_cast<int64_t>(random() % kMs)};
    const std::string both = Events(99'999'000 + 2 * i, span.start, span.end, 1,
                                    i % 2 == 0 ? "OPENCL_API_CALL,1" : "OPENCL_API_CALL,2");
    lines.insert(lines.end(),
                 {both.substr(0, both.find('\n') + 1), both.substr(both.find('\n') + 1)});
    expected.push_back(span);
  }
  std::ranges::shuffle(lines, random);
  EXPECT_EQ(ImportOpenCl(std::accumulate(lines.begin(), lines.end(), std::string())).Spans(),
            expected);
}

TEST(VtfTest, AnEndJustBeforeItsStartIsASpanOfNoTime) {
  const MemoryRun run =
      ImportOpenCl("2,1,0.000098,1,OPENCL_API_CALL,1\n1,0,0.000100,1,OPENCL_API_CALL,1\n");
  EXPECT_THAT(run.Spans(), ElementsAre(NamedSpan{"clFinish", 100, 100}));
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("clamped_span", 1)));
}

TEST(VtfTest, ASyncWrittenTwiceWithOneIdIsACallAndATransfer) {
  const MemoryRun run(
      {{"n.csv", NativeTrace("1,0,1.000000,1,API_CALL,10\n1,0,1.000000,3,API_CALL,11\n"
                             "2,1,2.000000,1,API_CALL,10\n2,1,2.000000,3,API_CALL,11\n")
                     .Text()}});
  EXPECT_EQ(Figure(run.traced(), "native_api_calls", "xrt::bo::sync", "calls"), 1);
  EXPECT_EQ(Figure(run.traced(), "host_transfers", "WRITE", "total_ms"), 1);
  EXPECT_THAT(run.Diagnostics(), IsEmpty());
}

TEST(VtfTest, ASpanBelongsToTheRowOfItsStart) {
  const MemoryRun run(
      {{"d.csv",
        DeviceTrace("1,0,1.000000,6,KERNEL_READ,0\n2,1,2.000000,7,KERNEL_READ,0\n").Text()}});
  EXPECT_EQ(run.Spans("Read Channel").size(), 1);
  EXPECT_THAT(run.Spans("Write Channel"), IsEmpty());
}

TEST(VtfTest, DamageIsCountedWithItsLineAndTheRestIsImported) {
  const MemoryRun run = ImportOpenCl(
      "garbage here\n7,0,1.000000,1,OPENCL_API_CALL,2\n9,8,1.000000,1,OPENCL_API_CALL,2\n" +
      Events(1, 0, kMs, 1, "OPENCL_API_CALL,1") + Events(3, 0, kMs, 2, "OPENCL_API_CALL,77"));
  EXPECT_THAT(run.Diagnostics(),
              ElementsAre(Pair("bad_row", 1), Pair("end_without_start", 1),
                          Pair("start_without_end", 1), Pair("unknown_name", 1)));
  EXPECT_THAT(run.Message("bad_row"), HasSubstr("trace.csv:39: expected an event"));
  EXPECT_EQ(run.Spans().size(), 2);
  EXPECT_EQ(FindTable(run.traced(), "opencl_api_calls")->quality(), v1::QUALITY_INCOMPLETE);
  EXPECT_FALSE(run.profile().aborted());
}

TEST(VtfTest, EventsLeakedBetweenLayersCountOnce) {
  const std::string opencl = Events(1, kMs, 5 * kMs, 4, "WRITE_BUFFER,4000,0x100,6,0x7f");
  const std::string hal = Events(3, 2 * kMs, 4 * kMs, 4, "WRITE_BUFFER,4000");
  const MemoryRun run(
      {{"o.csv",
        OpenClTrace(opencl + hal + Events(5, 6 * kMs, 7 * kMs, 6, "KERNEL_ENQUEUE,3,4,1,0"))
            .Text()},
       {"h.csv", HalTrace(Events(1, kMs, 5 * kMs, 3, "WRITE_BUFFER,4000,0x100,6,0x7f") +
                          Events(3, 2 * kMs, 4 * kMs, 3, "WRITE_BUFFER,4000") +
                          Events(5, 6 * kMs, 7 * kMs, 0, "KERNEL_ENQUEUE,3,4,1,0"))
                     .Text()}});
  EXPECT_EQ(run.Spans().size(), 3);
  EXPECT_EQ(Figure(run.traced(), "host_transfers", "WRITE", "total_ms"), 4);
  EXPECT_EQ(Figure(run.traced(), "kernels", "vadd", "enqueues"), 1);
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("leaked_event", 3)));
}

TEST(VtfTest, ASpanMayEndInALaterPartWhoseRowsAreNumberedAnew) {
  Vtf second = OpenClTrace("2,1,3.000000,9,KERNEL_ENQUEUE,3,4,0,0\n" +
                           Events(3, 4 * kMs, 5 * kMs, 9, "KERNEL_ENQUEUE,3,4,1,0"));
  second.structure.replace(second.structure.find("Summary,6"), 9, "Summary,9");
  const MemoryRun run(
      {{"opencl_trace.csv", OpenClTrace("1,0,1.000000,6,KERNEL_ENQUEUE,3,4,1,0\n").Text()},
       {"2-opencl_trace.csv", second.Text()},
       {"10-opencl_trace.csv", OpenClTrace("").Text()}});
  EXPECT_THAT(run.Spans("Enqueues"),
              ElementsAre(NamedSpan{"vadd", kMs, 3 * kMs}, NamedSpan{"vadd", 4 * kMs, 5 * kMs}));
  EXPECT_THAT(run.Diagnostics(), IsEmpty());
}

TEST(VtfTest, ReadsStallsStreamsAndCopies) {
  const MemoryRun run(
      {{"d.csv", DeviceTrace(Events(1, 0, 10 * kMs, 1, "KERNEL,3,5") +
                             Events(3, kMs, 3 * kMs, 3, "KERNEL_STALL_EXT_MEM") +
                             Events(5, kMs, 2 * kMs, 5, "KERNEL_STALL_PIPE") +
                             Events(7, 0, 4 * kMs, 10, "KERNEL_STREAM_READ_STARVE"))
                     .Text()},
       {"o.csv",
        OpenClTrace(Events(9, 0, 2 * kMs, 5, "COPY_BUFFER,1,8000,256,6,512,6,0x7f")).Text()}});
  EXPECT_EQ(Figure(run.traced(), "cu_stalls", "memory stall", "stall_pct"), 20);
  EXPECT_EQ(Figure(run.traced(), "cu_stalls", "pipe stall", "stall_pct"), 10);
  EXPECT_EQ(run.Metric("cu.memory_stall_pct", "vadd_1", v1::SOURCE_TRACE), 20);
  EXPECT_EQ(run.Metric("cu.pipe_stall_count", "vadd_1", v1::SOURCE_TRACE), 1);
  EXPECT_DOUBLE_EQ(run.Metric("cu.pipe_stall_ms", "vadd_1", v1::SOURCE_TRACE),
                   0.1 * run.Metric("cu.total_ms", "vadd_1", v1::SOURCE_TRACE));
  EXPECT_EQ(Figure(run.traced(), "streams", "stream starve", "total_ms"), 4);
  EXPECT_EQ(Figure(run.traced(), "host_transfers", "COPY", "mean_kb"), 8);
}

TEST(VtfTest, TheLowOverheadTraceStandsInForTheFullOne) {
  Vtf trace = OpenClTrace(Events(1, 0, kMs, 1, "OPENCL_API_CALL,1") +
                          Events(3, 0, 2 * kMs, 3, "LOP_READ_BUFFER,0x7f"));
  trace.structure.replace(0, 12, "Group_Start,Low Overhead ");
  const MemoryRun run({{"lop.csv", trace.Text()}});
  EXPECT_EQ(Figure(run.traced(), "opencl_api_calls", "clFinish", "calls"), 1);
  EXPECT_EQ(Figure(run.traced(), "host_transfers", "READ", "total_ms"), 2);
  EXPECT_TRUE(std::isnan(Figure(run.traced(), "host_transfers", "READ", "mean_kb")));
}

TEST(VtfTest, TheVitisAiTraceHasNoLastSectionAndAnotherProcess) {
  Vtf trace{"Group_Start,DPU\nDynamic_Row, 1, DPU_0, DPU_0\nGroup_End,DPU\n",
            Events(1, kMs, 12 * kMs, 1, "VART_RUNNER,3,1,1,8.2,0,0,0,0,,")};
  trace.pid = 7;
  const std::string text = trace.Text();
  const MemoryRun run({{"vart_trace.csv", text.substr(0, text.find("DEPENDENCIES"))},
                       {"xrt.run_summary", RunSummaryJson({{"vart_trace.csv", "VP_TRACE"}})}});
  EXPECT_EQ(Figure(run.traced(), "kernels", "vadd", "total_ms"), 11);
  EXPECT_FALSE(run.profile().aborted());
}

TEST(VtfTest, NativeKernelRunsAreInferredAndMarked) {
  const MemoryRun run({{"n.csv", NativeTrace(Events(1, kMs, 2 * kMs, 1, "API_CALL,8") +
                                             Events(3, 3 * kMs, 9 * kMs, 1, "API_CALL,9") +
                                             Events(5, 9 * kMs, 10 * kMs, 1, "API_CALL,9"))
                                     .Text()},
                       {"summary.csv", SummaryCsv("", "KERNEL_COUNT,canny,1,\n")}});
  EXPECT_THAT(run.Spans("inferred"), ElementsAre(NamedSpan{"canny", kMs, 9 * kMs}));
  EXPECT_THAT(FindTable(run.traced(), "kernels")->notes(), ElementsAre(HasSubstr("inferred")));
}

TEST(VtfTest, AFullBufferMarksOnlyTheDevicesFiguresAsIncomplete) {
  Vtf marker = UserTrace("9,0,5.000000,1,USER_MARKER,20\n");
  marker.more_strings = "20,Device Trace Buffer Full\n";
  const MemoryRun run(
      {{"u.csv", marker.Text()},
       {"d.csv", DeviceTrace(Events(1, kMs, 2 * kMs, 1, "KERNEL,3,5")).Text()},
       {"o.csv", OpenClTrace(Events(3, 0, 3 * kMs, 6, "KERNEL_ENQUEUE,3,4,1,0")).Text()}});
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("trace_buffer_full", 1)));
  EXPECT_EQ(FindTable(run.traced(), "compute_units")->quality(), v1::QUALITY_INCOMPLETE);
  EXPECT_EQ(FindTable(run.traced(), "kernels")->quality(), v1::QUALITY_GOOD);
}

TEST(VtfTest, NamesThatAreNotTextOrVeryLongStayDistinct) {
  Vtf trace =
      UserTrace(Events(1, 0, 1, 1, "USER_RANGE,20,0") + Events(3, 1, 2, 1, "USER_RANGE,21,0") +
                Events(5, 2, 3, 1, "USER_RANGE,22,0"));
  trace.more_strings =
      "20,caf\xe9\n21," + std::string(9000, 'x') + "a\n22," + std::string(9000, 'x') + "b\n";
  const std::vector<NamedSpan> spans = MemoryRun({{"u.csv", trace.Text()}}).Spans();
  ASSERT_EQ(spans.size(), 3);
  EXPECT_EQ(spans[0].name, "caf\\xe9");
  EXPECT_NE(spans[1].name, spans[2].name);
  EXPECT_LT(spans[1].name.size(), 2100);
}

TEST(VtfTest, InputPastALimitIsRefusedWithItsPlace) {
  std::string starts;
  for (int id = 1; id < 2000; ++id)
    starts += fmt::format("{},0,1.000000,1,OPENCL_API_CALL,1\n", id);
  for (const auto& [limits, cause] : {std::pair(Limits{.open_spans = 100}, "open at once"),
                                      {Limits{.line_bytes = 20}, "trace.csv:"},
                                      {Limits{.tracks = 2}, "tracks"},
                                      {Limits{.nesting = 1}, "nested"},
                                      {Limits{.names = 5}, "names"}}) {
    const absl::Status status = ImportOpenCl(starts, limits).status();
    EXPECT_EQ(ReasonOf(status), v1::ERROR_REASON_LIMIT_EXCEEDED) << cause;
    EXPECT_THAT(MessageOf(status), HasSubstr(cause));
  }
}

TEST(DigitsTest, AgreesWithPrintingForEveryLengthAndEnding) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 20'000; ++round) {
    const uint64_t number = random() >> (1 + random() % 63);
    const auto ending = static_cast<char>(random());
    if (ending >= '0' && ending <= '9') continue;
    const std::string text = std::to_string(number) + ending + "12345678";
    const char* at = text.data();
    ASSERT_EQ(TakeDigits(at, text.data() + text.size()), number);
    ASSERT_EQ(at - text.data(), std::ssize(std::to_string(number)));
  }
}

}  // namespace
}  // namespace fabscope::testing
