// Synthetic files in the forms of recent releases of XRT and mlir-aie, and of Ryzen AI.
#include <bit>
#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "server/analysis/stalls/diagnosis.h"
#include "tests/support/memory_run.h"
#include "tests/support/trace_encoder.h"

namespace fabscope::testing {
namespace {

std::string CounterFile(const std::string& rows) {
  return "HEADER\nHardware generation: 2\nMETRIC_SETS\nMETRIC_DATA\n"
         "timestamp,column,row,start,end,reset,value,timer,payload,\n" +
         rows;
}

// Slot 2 is asserted for 3 of 10 cycles.
std::vector<uint32_t> TenCycles(uint32_t column, uint32_t row, uint32_t type) {
  TraceEncoder encoder;
  encoder.Cycles({1, 0, 4, 4, 4, 0, 0, 0, 0, 2});
  encoder.Stop(0);
  return encoder.Words(column, row, type);
}

TEST(NewerArrayFilesTest, CountersOfEveryContextAreRead) {
  const MemoryRun run({{"aie_profile_edge_0_2026_01_05_100000.csv",
                        CounterFile("1,2,0,26,26,0,0,100,0,\n2,2,0,26,26,0,70,200,0,\n")},
                       {"aie_profile_edge_1_2026_01_05_100001.csv",
                        CounterFile("1,9,0,26,26,0,0,100,0,\n2,9,0,26,26,0,5,200,0,\n")}});
  EXPECT_EQ(Figure(run.reported(), "tiles", "2,0", "lock_stall_pct"), 70);
  EXPECT_EQ(Figure(run.reported(), "tiles", "9,0", "lock_stall_pct"), 5);
}

TEST(NewerArrayFilesTest, OnePollWithoutATimerIsACountWithoutAShare) {
  const MemoryRun run({{"aie_profile.csv", CounterFile("8,1,3,26,26,0,734,0,0,\n")}});
  EXPECT_EQ(Figure(run.reported(), "tiles", "1,1", "lock_stall_cycles"), 734);
  EXPECT_TRUE(std::isnan(Figure(run.reported(), "tiles", "1,1", "lock_stall_pct")));
}

TEST(NewerArrayFilesTest, AMicrocontrollersRowNeedsNoTimer) {
  const MemoryRun run({{"aie_profile.csv", CounterFile("1,2,0,4003,4003,0,17,\n")}});
  EXPECT_EQ(Figure(run.reported(), "tile_counters", "microcontroller", "count"), 17);
}

TEST(NewerArrayFilesTest, ALatencyIsItsLastValue) {
  const MemoryRun run(
      {{"aie_profile.csv",
        CounterFile("1,6,0,3601,3601,0,52,100,1,\n2,6,0,3601,3601,0,50,200,1,\n")}});
  EXPECT_EQ(Figure(run.reported(), "tile_counters", "interface", "count"), 50);
}

TEST(NewerArrayFilesTest, TheTimestampsGiveTheGenerationThatIsElseAGuess) {
  Files files = {{"aie_trace_gmio_0.txt", AsXrtText(TenCycles(5, 3, 1))},
                 {"aie_event_runtime_config.json", XrtTraceConfig(5, 3, 28)}};
  EXPECT_EQ(MemoryRun(files).Diagnostics()["guessed_generation"], 1);

  const auto clock = std::bit_cast<std::array<uint32_t, 2>>(1250.0);
  std::string header = "AMD AIE DATA 01";
  header.resize(64);
  files["aie_event_timestamps.bin"] = header + AsBinary({2, 1, 1, 0, clock[0], clock[1], 2048, 0});
  const MemoryRun run(files);
  EXPECT_EQ(run.Diagnostics()["guessed_generation"], 0);
  EXPECT_EQ(run.profile().array().clock_mhz(), 1250);
  EXPECT_EQ(Figure(run.traced(), "tiles", "5,0", "lock_stall_cycles"), 3);
}

TEST(NewerArrayFilesTest, APacketOfType4IsAnInterfaceTiles) {
  const MemoryRun run({{"aie_trace_gmio_0.txt", AsXrtText(TenCycles(7, 0, 4))}});
  EXPECT_EQ(run.Spans("Interface tile 7").size(), 3);
}

TEST(NewerArrayFilesTest, ABroadcastStartIgnoresTheDelay) {
  const MemoryRun run({{"aie_trace_gmio_0.txt", AsXrtText(TenCycles(5, 1, 1))},
                       {"aie_event_runtime_config.json", XrtTraceConfig(5, 1, 113)},
                       {"xrt.ini", "[AIE_trace_settings]\nstart_type=time\nstart_time=900\n"}});
  EXPECT_FALSE(run.profile().environment().has_delay());
  EXPECT_EQ(run.Diagnostics()["ineffective_delay"], 1);
}

TEST(NewerArrayFilesTest, MlirOperandsNameSlotsAndAStartAfterAStopIsALaunch) {
  const std::string launch = AsMlirAieText(TenCycles(0, 2, 0));
  // The slots are event0(), event1() and the lock stall.
  const MemoryRun run(
      {{"trace.txt", launch + "\n" + launch},
       {"design.mlir",
        "module {\naie.device(npu2) {\n%a = arith.constant 0x340E0 : i32\n"
        "%v = arith.constant 0x1A2221 : i32\n"
        "aiex.npu.write32(%a, %v) {column = 0 : i32, row = 2 : i32} : i32, i32\n"
        "aiex.npu.writebd {buffer_length = 2048 : i32, enable_packet = 1 : i32}\n}}"}});
  EXPECT_EQ(Figure(run.traced(), "tiles", "0,2", "lock_stall_cycles"), 6);
  EXPECT_EQ(run.profile().array().buffer_bytes(), 8192);
  EXPECT_THAT(run.Diagnostics(), ::testing::ElementsAre(::testing::Key("several_launches")));
}

TEST(NewerArrayFilesTest, ACoreThatHaltedOnAnErrorIsAHang) {
  const MemoryRun run(Files{
      {"aie_status.json", R"({"aie_metadata": {"graphs": [{"tile": [{"column": "4", "row": "1",
      "core": {"status": "enabled, error_halt"}, "errors": [{"error": [{"value": "dm_access_to_unavailable"}]}]}]}]}})"}});
  const v1::Diagnosis diagnosis = stalls::Diagnose(run).value();
  EXPECT_TRUE(diagnosis.hung());
  EXPECT_THAT(diagnosis.text(),
              ::testing::HasSubstr("tile 4,1 halted on an error, dm_access_to_unavailable"));
}

TEST(NewerArrayFilesTest, ASimulationThatEndsBeforeItsCoresIsMarked) {
  const auto run_with = [](const std::string& middle) {
    return MemoryRun(
        {{"AIESimulator.log",
          fmt::format("AIEsim feature license is found.\nExecuting config: scsim_config.json\n"
                      "Waiting for core(s) of graph g\n{}\nSimulation Finished, Total Simulation "
                      "time 70 ps\n",
                      middle)}});
  };
  EXPECT_THAT(run_with("core(s) are done executing").Diagnostics(), ::testing::IsEmpty());
  EXPECT_EQ(run_with("out | OUT | 3.5 MBps").Diagnostics()["unfinished_graph"], 1);
  EXPECT_TRUE(run_with("out | OUT | 0.0 MBps").profile().aborted());
}

}  // namespace
}  // namespace fabscope::testing
