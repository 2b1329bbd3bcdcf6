#include <random>

#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/import/importer.h"
#include "tests/support/memory_run.h"
#include "tests/support/trace_encoder.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(AieTraceTest, RandomFramesDecodeToTheCyclesThatTheyWereMadeFrom) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 30; ++round) {
    TraceEncoder encoder(random() % 1'000'000);
    std::array<std::vector<NamedSpan>, 8> expected;
    int64_t now = 0;
    for (int frame = 0; frame < 300; ++frame) {
      const uint32_t mask = random() % 2 == 0 ? 1U << random() % 8 : 1 + random() % 255;
      const auto idle = static_cast<int64_t>(
          random() % std::array{1, 1, 16, 1024, 1 << 18, 1 << 21}[random() % 6]);
      const auto repeats = static_cast<int64_t>(
          idle >= 1 << 18 || random() % 2 == 0 ? 0 : random() % (idle == 0 ? 3000 : 60));
      encoder.Event(mask, idle);
      encoder.Repeat(repeats);
      for (int64_t i = 0; i <= repeats; ++i) {
        now += idle + 1;
        for (size_t slot = 0; slot < 8; ++slot) {
          if ((mask >> slot & 1) == 0) continue;
          if (expected[slot].empty() || expected[slot].back().end < now)
            expected[slot].push_back({fmt::format("slot{}", slot), now});
          expected[slot].back().end = now + 1;
        }
      }
    }
    encoder.Stop(77);
    std::vector<uint32_t> words = encoder.Words(3, 2);
    words.resize(words.size() + 16);
    const MemoryRun run({{"out", round % 2 == 0 ? AsBinary(words) : AsMlirAieText(words)}}, {},
                        1001);
    for (size_t slot = 0; slot < 8; ++slot)
      ASSERT_EQ(run.Spans(fmt::format("slot{}", slot)), expected[slot]) << round;
    EXPECT_EQ(run.Metric("tile.traced_cycles", "3,2", v1::SOURCE_TRACE), now + 77);
    EXPECT_TRUE(std::isnan(run.Metric("tile.lock_stall_pct", "3,2", v1::SOURCE_TRACE)));
  }
}

TEST(AieTraceTest, RepeatsAreArithmeticAndAWindowCountsTheirPulses) {
  TraceEncoder encoder;
  encoder.Event(1, 999);
  encoder.Repeat(9'999'999);
  v1::ArrayOptions options;
  options.add_slots("MemoryStall");
  const MemoryRun run({{"trace.bin", AsBinary(encoder.Words(0, 2))}}, {}, 1 << 20, options);
  EXPECT_EQ(run.Spans().size(), 2);
  EXPECT_EQ(run.Metric("tile.traced_cycles", "0,2", v1::SOURCE_TRACE), 1e10);
  EXPECT_EQ(run.Metric("tile.memory_stall_cycles", "0,2", v1::SOURCE_TRACE), 1e7);
  v1::GetSummaryRequest request;
  request.mutable_window()->set_start(5000);
  request.mutable_window()->set_end(9000);
  EXPECT_EQ(Figure(run.Summary(request).tables(), "tile_stalls", "memory", "count"), 4);
}

TEST(AieTraceTest, AnEventFillsOnlyOneSlot) {
  TraceEncoder encoder;
  encoder.Event(2, 10);
  const auto error_of = [&](const std::vector<std::string>& slots) {
    v1::ArrayOptions options;
    options.mutable_slots()->Add(slots.begin(), slots.end());
    return MessageOf(
        MemoryRun({{"trace.bin", AsBinary(encoder.Words(0, 2))}}, {}, 1 << 20, options).status());
  };
  EXPECT_THAT(error_of({"LOCK_STALL", "ACTIVE", "lock_stall"}), ::testing::HasSubstr("twice"));
  EXPECT_THAT(error_of({"26", "026"}), ::testing::HasSubstr("twice"));
  EXPECT_THAT(error_of({"26", "LOCK_STALL"}), ::testing::HasSubstr("twice"));
  EXPECT_EQ(error_of({"NONE", "LOCK_STALL", "NONE", "0", "0"}), "");
}

TEST(AieTraceTest, XrtsRowsCountFromTheFirstRowOfCoresOfTheirGeneration) {
  TraceEncoder encoder;
  encoder.Event(1, 10);
  for (const auto& [generation, row] : {std::pair(1, 3), {2, 1}}) {
    const MemoryRun run(
        {{"aie_trace_0_0.txt", AsXrtText(encoder.Words(7, 4))},
         {"aie_control_config.json",
          fmt::format(R"({{"aie_metadata": {{"driver_config": {{"hw_gen": {}}}}}}})",
                      generation)}});
    EXPECT_EQ(run.profile().tracks(0).tile().row(), row) << generation;
  }
}

TEST(AieTraceTest, AStreamThatStartsAgainIsIncomplete) {
  std::vector<uint32_t> words;
  for (const int timer : {0, 5000}) {
    TraceEncoder encoder(timer);
    encoder.Event(1, 10);
    std::ranges::copy(encoder.Words(0, 2), std::back_inserter(words));
  }
  v1::ArrayOptions options;
  options.add_slots("LOCK_STALL");
  const MemoryRun run({{"trace.bin", AsBinary(words)}}, {}, 1 << 20, options);
  EXPECT_THAT(FindTable(run.traced(), "tiles")->caveats(),
              ::testing::Contains(HasSubstr("lost events")));
}

TEST(AieTraceTest, AnMlirNamesTheSlotsAtAShiftedColumnAndOtherModesSaySo) {
  TraceEncoder timed;
  timed.Event(2, 9);
  TraceEncoder placed(0, 1);
  placed.EventAtPc(1, 816);
  placed.Repeat(20);
  std::vector<uint32_t> words = timed.Words(1, 2);
  for (const auto& more : {placed.Words(1, 3), TraceEncoder(0, 2).Words(1, 4)})
    words.insert(words.end(), more.begin(), more.end());
  const MemoryRun run({{"trace.txt", AsMlirAieText(words)},
                       {"build/aie.mlir",
                        "module {\n aie.device(npu1_1col) {\n %t = aie.tile(0, 3)\n"
                        " aiex.npu.write32 {address = 213216 : ui32, column = 0 : i32, row = 2 : "
                        "i32, value = 6689 : ui32}\n"
                        " aie.trace @t(%t) {\n aie.trace.event<\"INSTR_CALL\">\n}}}\n"}});
  EXPECT_THAT(run.Spans("Tile 1,2"), ElementsAre(NamedSpan{"LOCK_STALL", 10, 11}));
  EXPECT_EQ(Figure(run.reported(), "program_counters", "INSTR_CALL", "cycles"), 21);
  EXPECT_THAT(run.Message("unsupported_stream"), HasSubstr("execution mode"));
}

TEST(AieTraceTest, TheParsersJsonIsInCyclesUnderOldNamesToo) {
  const MemoryRun run(Files{
      {"t.json",
       R"([{"name": "process_name", "ph": "M", "pid": 0, "args": {"name": "core_trace for tile2,1"}},
      {"name": "thread_name", "ph": "M", "pid": 0, "tid": 7, "args": {"name": "LockStall"}},
      {"name": "LockStall", "ts": 1, "ph": "B", "pid": 0, "tid": 7}, {"name": "LockStall", "ts": 51, "ph": "E", "pid": 0, "tid": 7}])"}});
  EXPECT_EQ(run.Metric("tile.lock_stall_cycles", "1,2", v1::SOURCE_TRACE), 50);
}

TEST(AieTraceTest, OtherWordsAndSeveralTracesAreRefusedWithTheCause) {
  EXPECT_THAT(
      MessageOf(MemoryRun({{"trace.txt", AsMlirAieText(std::vector<uint32_t>(64, 0x3F80'BEEF))}})
                    .status()),
      HasSubstr("not the packets"));
  const Files two = {{"a.txt", AsMlirAieText(TraceEncoder().Words(1, 2))},
                     {"b.txt", AsMlirAieText(TraceEncoder().Words(2, 2))}};
  EXPECT_THAT(MessageOf(MemoryRun(two).status()), HasSubstr("choose one with --trace"));
  v1::ArrayOptions options;
  options.set_trace("run/b.txt");
  EXPECT_EQ(MemoryRun(two, {}, 1 << 20, options).profile().tracks(0).tile().column(), 2);
}

// As Windows PowerShell's `>` saves ASCII text, or with the other byte order.
std::string AsUtf16(std::string_view ascii, bool big_endian = false) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST(AieFilesTest, ATraceSavedAsUtf16ReadsTheSame) {
  TraceEncoder encoder;
  const std::string words = AsMlirAieText(encoder.Words(1, 2));
  const MemoryRun expected(Files{{"trace.txt", words}});
  for (const bool big_endian : {false, true}) {
    const MemoryRun run(Files{{"trace.txt", AsUtf16(words, big_endian)}}, {}, 7);
    ASSERT_EQ(run.status(), absl::OkStatus());
    EXPECT_EQ(run.Summary().DebugString(), expected.Summary().DebugString());
  }
}

TEST(AieFilesTest, AnMlirInUtf16IsSentFromAnyFolderButOtherTextIsNot) {
  const Files files = {{"build/aie.mlir", AsUtf16("module {\n aie.device(npu1_1col) {\n}}\n")},
                       {"notes.txt", AsUtf16("Buy milk\n")},
                       {"trace.txt", AsMlirAieText(TraceEncoder().Words(1, 2))}};
  v1::PlanUploadRequest request;
  for (const auto& [path, content] : files) {
    v1::OfferedFile& offered = *request.add_files();
    offered.set_path(path);
    offered.set_head(content);
  }
  const v1::PlanUploadResponse plan = PlanFiles(request);
  EXPECT_TRUE(plan.files(0).send());
  EXPECT_FALSE(plan.files(1).send());
  EXPECT_EQ(MemoryRun(files).profile().files(0).use(), v1::FILE_USE_IMPORTED);
}

TEST(AieFilesTest, CountersWrapAndUncountedStallsAreUnknown) {
  const MemoryRun run(Files{{"aie_profile_edge.csv",
                             "Target device: edge\nClock frequency (MHz): "
                             "1250\ntimestamp,column,row,start,end,reset,value,timer,payload,\n"
                             "1,24,0,26,26,0,4294967200,1000,0,\n1,24,0,154,154,0,0,1000,0,\n2,24,"
                             "0,26,26,0,154,2000,0,\n2,24,0,154,154,0,9,2000,0,\n"}});
  EXPECT_EQ(run.Metric("tile.lock_stall_pct", "24,0", v1::SOURCE_REPORTED), 25);
  EXPECT_TRUE(std::isnan(run.Metric("tile.stream_stall_pct", "24,0", v1::SOURCE_REPORTED)));
  EXPECT_EQ(Figure(run.reported(), "tile_counters", "memory", "count"), 9);
}

TEST(AieFilesTest, ThroughputIsReadFromItsJsonToo) {
  const MemoryRun run(Files{{"throughput_info.json", R"({"plio_throughput": {
      "0": {"port name": "in", "Type": "IN", "Throughput": "1250.5 MBps"},
      "1": {"port name": "out", "Type": "OUT", "Throughput": "625.25 MBps"}}})"},
                            {"sim.log", " AI Engine Simulator\n SW Build 1\n"}});
  EXPECT_EQ(run.Metric("plio.rate_mb_s", "in", v1::SOURCE_REPORTED), 1250.5);
  EXPECT_EQ(run.Metric("plio.rate_mb_s", "out", v1::SOURCE_REPORTED), 625.25);
}

TEST(AieFilesTest, TheSimulatorsFilesGiveThroughputAndEnding) {
  const std::string banner = " AI Engine Simulator\n SW Build 1\n";
  const MemoryRun run({{"sim.log", banner + "out | OUT | 12.5 MBps\n[INFO] : Simulation Finished, "
                                            "Sim result: 0 Total Simulation time 900 ps\n"},
                       {"data/out.txt", "T 1500 ns\n1 2 \nT 2 us\nTLAST\n3 4 \n"},
                       {"options.txt", "AIE_PKG_DIR=Work\nAIE_DUMP_VCD_PIPE=pipe\n"},
                       {"default.aierun_summary",
                        "<ENTRY>\n{\"thisFile\": \"default.aierun_summary\", \"buildSummary\": "
                        "{\"kernels\": [{\"frequency\": 1150}]}}\n</ENTRY>\n"}});
  EXPECT_EQ(run.Metric("plio.rate_mb_s", "out", v1::SOURCE_REPORTED), 12.5);
  EXPECT_EQ(Figure(run.reported(), "outputs", "data/out.txt", "beats_per_us"), 2);
  EXPECT_EQ(run.profile().array().clock_mhz(), 1150);
  EXPECT_THAT(run.Message("unsupported_stream"), HasSubstr("--dump-vcd"));
  EXPECT_TRUE(MemoryRun({{"sim.log", banner}}).profile().aborted());
  EXPECT_THAT(MessageOf(MemoryRun(Files{{"metadata", "/* CTF 1.8 */\n"}}).status()),
              HasSubstr("--dump-vcd"));
  const MemoryRun dry(
      Files{{"x86.log",
             "x86simulator: Detected deadlock\n1. Node 'k' is blocked while reading port "
             "'k.in[0]'\n because Node 'in' is done (exhausted data file)\n"}});
  EXPECT_EQ(stalls::Diagnose(dry)->verdict(), v1::VERDICT_STARVATION);
}

}  // namespace
}  // namespace fabscope::testing
