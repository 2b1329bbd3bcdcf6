// Power, emulator, Vitis AI, xrt.ini and build files.
#include <absl/strings/escaping.h>
#include <gmock/gmock.h>

#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;
using ::testing::UnorderedElementsAre;

MemoryRun ImportBesideSummary(const std::string& content) {
  return MemoryRun({{"summary.csv", SummaryCsv("")}, {"other", content}});
}

TEST(SideFilesTest, PowerIsWeightedByTimeAndLeavesOutTheCoreRail) {
  const MemoryRun run = ImportBesideSummary(
      "Target device: "
      "card-0\ntimestamp,12v_aux_curr,12v_aux_vol,12v_pex_curr,12v_pex_vol,vccint_curr,vccint_vol,"
      "fpga_temp\n"
      "0,0,0,1000,12000,9000,850,40,\n3000,1000,12000,1000,12000,9000,850,41,\n4000,0,0,500,12000,"
      "9000,850,42,\n");
  EXPECT_EQ(run.Metric("power.energy_j", "card-0", v1::SOURCE_TRACE), 12 * 3 + 24 * 1);
  EXPECT_EQ(run.Metric("power.mean_w", "card-0", v1::SOURCE_TRACE), 15);
  EXPECT_EQ(run.Metric("power.peak_w", "card-0", v1::SOURCE_TRACE), 24);
}

TEST(SideFilesTest, BoardPowerIsThatOfAllThreeSupplies) {
  const MemoryRun run = ImportBesideSummary(
      "Target device: card-0\n"
      "timestamp,12v_aux_curr,12v_aux_vol,12v_pex_curr,12v_pex_vol,3v3_pex_curr,3v3_pex_vol\n"
      "0,1000,12000,2000,12000,1000,3300,\n20,1000,12000,2000,12000,1000,3300,\n");
  EXPECT_DOUBLE_EQ(run.Metric("power.peak_w", "card-0", v1::SOURCE_TRACE), 12 + 24 + 3.3);
}

TEST(SideFilesTest, TheEmulatorsTablesKeepTheirUnits) {
  const MemoryRun run = ImportBesideSummary(
      "\nCompute Units: Running Time and Stalls\nCompute Unit, Running Time (us), External Memory "
      "Stalls (%)\nconv_1,63.5,12.5\n");
  EXPECT_EQ(Figure(run.reported(), "emulated_compute_units", "conv_1", "running_us"), 63.5);
  EXPECT_EQ(Figure(run.reported(), "emulated_compute_units", "conv_1", "memory_stall_pct"), 12.5);
}

TEST(SideFilesTest, TheEmulatorsTimelineIsOnASimulatedClock) {
  const MemoryRun run = ImportBesideSummary(
      "Kernel trace events\nDevice, Binary, Kernel, Compute Unit, Function, Data Type, Index, "
      "Start Time (ms), End Time (ms), Value\n"
      "card-0,design,conv,conv_1,conv,top,0,0.001,0.009,1\ncard-0,design,conv,conv_1,load,"
      "outstanding,0,0.002,0.003,1\n"
      "card-0,design,conv,conv_1,load,outstanding,0,0.003,0.009,0\ncard-0,design,conv,conv_1,load,"
      "row,0,0.002,0.003,65535\n");
  EXPECT_THAT(run.Spans(),
              ElementsAre(NamedSpan{"conv", 1000, 9000}, NamedSpan{"load", 2000, 3000}));
  EXPECT_EQ(run.profile().clocks(run.profile().tracks(0).clock()).kind(), v1::CLOCK_KIND_SIMULATED);
}

TEST(SideFilesTest, VitisAiHasATableAndSamplesOutOfOrder) {
  const MemoryRun run({{"a.csv",
                        "Profile Summary\nGenerated on: 2026-01-01 00:00:00\n\nDPU Summary\n"
                        "Kernel Name,Number Of Runs,CU Full Name,Average Time "
                        "(ms),Workload(GOP),\nnet,600,DPU_1,11.5,8,\ncopy,2,CPU,0.5,\n"},
                       {"b.csv", "DPU Throughput\ntimestamp,FPS\n2000,30\n1000,10\n3000,90\n"}});
  EXPECT_EQ(run.Metric("dpu.mean_ms", "net", v1::SOURCE_REPORTED), 11.5);
  EXPECT_EQ(Figure(run.traced(), "counters", "DPU Throughput/FPS", "mean"), 20);
}

TEST(SideFilesTest, SettingsAskedForAreKeptApartFromThoseInForce) {
  const MemoryRun run(
      {{"summary.csv", SummaryCsv("", "XRT_INI_SETTING,device_trace,off,Help, with a comma\n")},
       {"xrt.ini", "# mine\n[Debug]\n; old\ndevice_trace = fine\n[Runtime]\nverbosity=5"}});
  EXPECT_THAT(run.profile().environment().settings(), ElementsAre(Pair("device_trace", "off")));
  EXPECT_THAT(
      run.profile().environment().requested_settings(),
      UnorderedElementsAre(Pair("Debug.device_trace", "fine"), Pair("Runtime.verbosity", "5")));
}

TEST(SideFilesTest, ALinkSummaryGivesTheCommandAndTheTimeOfEachStep) {
  std::string text;
  for (
      const char* entry :
      {R"({"thisFile": "/build/fir.xclbin.link_summary"})",
       R"({"type": "ET_CmdStep", "timestampMillis": "1000", "buildStep": {"cmdId": "a", "name": "v++", "commandLine": "v++ -l fir.xo"}})",
       R"({"type": "ET_FlowMetaData", "buildSummary": {"hardwarePlatform": "u50.xpfm", "binaryContainer": {"base": {"name": "fir"}}}, "toolVersion": "Version 2022.2"})",
       R"({"type": "ET_SubCmdStep", "timestampMillis": "2000", "buildStep": {"cmdId": "b", "name": "vpl"}})",
       R"({"type": "ET_Status", "timestampMillis": "9000", "status": {"cmdId": "b", "state": "CS_PASSED"}})"}) {
    text += fmt::format("<ENTRY>\n{}\n</ENTRY>\n", entry);
  }
  const MemoryRun run = ImportBesideSummary(text);
  const v1::Build& build = run.profile().environment().builds().at(0);
  EXPECT_EQ(build.command_line(), "v++ -l fir.xo");
  EXPECT_EQ(build.platform(), "u50.xpfm");
  EXPECT_FALSE(build.steps().at(0).has_duration_ms());
  EXPECT_EQ(run.Metric("build.step_ms", "fir vpl", v1::SOURCE_REPORTED), 7000);
}

TEST(SideFilesTest, XclbinInfoGivesTheUuid) {
  const MemoryRun run = ImportBesideSummary(
      "\n" + std::string(78, '=') +
      "\nxclbin Information\n------------------\n"
      "   Generated by:           v++ (2021.2) on a day\n   UUID (xclbin):          0123-abcd\n");
  EXPECT_EQ(run.profile().environment().builds().at(0).uuid(), "0123-abcd");
  EXPECT_EQ(run.profile().environment().builds().at(0).tool_version(), "2021.2");
}

TEST(SideFilesTest, ALegacyRunSummaryStandsInForItsCsvAndNamesTheHardware) {
  const std::string diagram =
      absl::BytesToHexString(R"({"system_diagram_metadata": {"xsa": {"name": "base_board"}}})");
  const MemoryRun run(
      {{"x.run_summary",
        R"({"schema_version": {"major": "1", "minor": "0"}, "files": [{"name": "profile_summary.csv", "type": "PROFILE"}],
      "profile": {"kernelEnqueues": {"mm": {"numCalls": "4", "totalTime": "2.5"}}}, "system_diagram": {"payload_16bitEnc": ")" +
            diagram + "\"}}"}});
  EXPECT_EQ(run.Metric("kernel.total_ms", "mm", v1::SOURCE_REPORTED), 2.5);
  EXPECT_EQ(run.profile().environment().xsa(), "base_board");
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("missing_file", 1)));
}

}  // namespace
}  // namespace fabscope::testing
