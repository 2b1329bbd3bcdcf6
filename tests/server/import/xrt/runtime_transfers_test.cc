#include <gmock/gmock.h>

#include "server/analysis/diagram/diagram.h"
#include "tests/support/native_calls.h"

namespace fabscope::testing {
namespace {

constexpr char kContinuous[] = "[Debug]\ncontinuous_trace=true\n";

// It writes at 300 ms and reads at 310 ms.
NativeCalls ProgramOf12Ms(bool has_device_trace) {
  NativeCalls calls;
  calls.Call("xrt::device::load_xclbin", 10, 200);
  if (has_device_trace) calls.Call("xrt::bo::bo", 180, 185).Write(188, 190);
  calls.Write(300, 301).Call("xrt::run::start", 302, 303).Call("xrt::run::wait", 304, 308);
  calls.Call("xrt::bo::map", 308, 309).Read(310, 312);
  return calls;
}

double ActiveWindowMs(const MemoryRun& run) {
  return Figure(run.traced(), "wall_time", "active window", "time_ms");
}

TEST(RuntimeTransfersTest, TheTraceBufferIsNoPartOfTheProgram) {
  const MemoryRun run(
      {{"native_trace.csv",
        ProgramOf12Ms(true).Call("xrt::bo::map", 4000, 4001).Read(4002, 4003).Text()}});
  EXPECT_EQ(ActiveWindowMs(run), 12);
  EXPECT_EQ(Figure(run.traced(), "host_transfers", "READ", "transfers"), 1);
  EXPECT_EQ(Figure(run.traced(), "host_transfers", "WRITE", "transfers"), 1);
  EXPECT_THAT(run.Spans("own trace buffer"),
              ::testing::ElementsAre(NamedSpan{"WRITE", 188 * kMs, 190 * kMs},
                                     NamedSpan{"READ", 4002 * kMs, 4003 * kMs}));
}

TEST(RuntimeTransfersTest, WithoutSuchABufferALastMappedReadIsThePrograms) {
  const MemoryRun run({{"native_trace.csv", ProgramOf12Ms(false).Text()}});
  EXPECT_EQ(ActiveWindowMs(run), 12);
  EXPECT_EQ(run.Diagnostics()["runtime_transfers"], 0);
}

TEST(RuntimeTransfersTest, ABufferThatIsDrainedDuringTheRunIsNoPartOfTheProgram) {
  NativeCalls calls = ProgramOf12Ms(true);
  for (const int64_t at : {250, 305, 320, 4000})
    calls.Call("xrt::bo::map", at, at).Read(at + 1, at + 2);
  const MemoryRun run({{"native_trace.csv", calls.Text()}, {"xrt.ini", kContinuous}});
  EXPECT_EQ(run.Spans("own trace buffer").size(), 5);
  EXPECT_EQ(ActiveWindowMs(run), 12);
  EXPECT_EQ(Figure(run.traced(), "host_transfers", "READ", "transfers"), 1);
  EXPECT_EQ(FindTable(run.traced(), "host_transfers")->quality(), v1::QUALITY_GOOD);
}

TEST(RuntimeTransfersTest, ASlowLastReadOfADrainedBufferIsStillNotThePrograms) {
  NativeCalls calls = ProgramOf12Ms(true);
  calls.Call("xrt::bo::map", 320, 320).Read(321, 322);
  calls.Call("xrt::bo::map", 4000, 4001).Read(4005, 4006);
  const MemoryRun run({{"native_trace.csv", calls.Text()}, {"xrt.ini", kContinuous}});
  EXPECT_EQ(ActiveWindowMs(run), 12);
}

TEST(RuntimeTransfersTest, AProgramThatReadsAsXrtDoesHasUnknownTransfers) {
  NativeCalls calls;
  calls.Call("xrt::device::load_xclbin", 10, 200).Call("xrt::bo::bo", 180, 185).Write(188, 190);
  calls.Write(300, 301).Call("xrt::bo::map", 308, 308).Read(309, 312);
  calls.Call("xrt::bo::map", 4000, 4000).Read(4001, 4002);
  const MemoryRun run({{"native_trace.csv", calls.Text()}, {"xrt.ini", kContinuous}});
  EXPECT_EQ(FindTable(run.traced(), "host_transfers")->quality(), v1::QUALITY_INCOMPLETE);
}

// The host program writes four buffers and reads one, from 642.666 ms to 651.885 ms.
TEST(RuntimeTransfersTest, ARealRunHasTheTransfersOfItsSource) {
  const char* corpus = std::getenv("FABSCOPE_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "FABSCOPE_CORPUS is not set";
  const MemoryRun run(ReadFolder(std::string(corpus) + "/builds/vck190-calo-aie-2024.2/run"));
  EXPECT_NEAR(ActiveWindowMs(run), 9.219, 0.005);
  const v1::Diagram diagram = DrawDiagram(run.profile(), run.traced());
  EXPECT_EQ(diagram.host_written().transfers(), 4);
  EXPECT_NEAR(diagram.host_written().bytes(), 2 * (4'194'304 + 32'768), 100);
  EXPECT_NEAR(diagram.host_read().bytes(), 4'194'304, 100);
  EXPECT_EQ(diagram.designs(0).streams_size(), 15);
  EXPECT_EQ(diagram.designs(0).memories_size(), 2);
}

}  // namespace
}  // namespace fabscope::testing
