#include <set>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "server/analysis/guidance/guidance.h"
#include "server/analysis/summary/metrics.h"
#include "tests/support/array_model.h"
#include "tests/support/native_calls.h"
#include "tests/support/npu_model.h"
#include "tests/support/span_rows.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

v1::Guidance GuidanceOf(const Files& files, const guidance::RuleSettings& settings = {}) {
  const MemoryRun run(files);
  EXPECT_EQ(run.status(), absl::OkStatus());
  return guidance::Judge(run, run.traced(), settings).value();
}

// The gravest.
v1::RuleResult ResultFor(const v1::Guidance& guidance, const std::string& rule) {
  const auto found = std::ranges::find(guidance.results(), rule, &v1::RuleResult::rule);
  return found == guidance.results().end() ? v1::RuleResult() : *found;
}

Files Summarized(const std::string& tables, const std::string& parameters = "") {
  return {{"summary.csv", SummaryCsv(tables, parameters)}};
}

Files With(Files files, const Files& more) {
  files.insert(more.begin(), more.end());
  return files;
}

// Both directions of one port move 1000 transfers, with a peak of 10,000 MB/s.
std::string PortTable(double mean_kb, double bandwidth_pct,
                      const std::string& port = "k_1/m_axi_a") {
  return fmt::format(
      "Data Transfer: Kernels to Global Memory\nDevice,Compute Unit/Port Name,Memory "
      "Resources,Transfer Type,"
      "Number Of Transfers,Transfer Rate (MB/s),Average Bandwidth Utilization (%),Average Size "
      "(KB),\n"
      "card-0,{3},DDR[0],READ,1000,{0},{1},{2},\ncard-0,{3},DDR[0],WRITE,1000,{0},{1},{2},\n",
      100 * bandwidth_pct, bandwidth_pct, mean_kb, port);
}

std::string HostTable(int transfers, double mean_kb, double bandwidth_pct = 50) {
  return fmt::format(
      "Data Transfer: Host to Global Memory\nContext:Number of Devices,Transfer Type,Number Of "
      "Buffer Transfers,"
      "Transfer Rate (MB/s),Average Bandwidth Utilization (%),Average Buffer Size (KB),\n"
      "context0:1,READ,{0},100,{2},{1},\ncontext0:1,WRITE,{0},100,{2},{1},\n",
      transfers, mean_kb, bandwidth_pct);
}

// One enqueue of 8 work groups, on a device that works for 100 ms.
Files UnitRun(double calls, double total_ms, const std::string& more = "") {
  return Summarized(
      fmt::format("Kernel Execution\nKernel,Number Of Enqueues,Total Time (ms),\nk,1,100,\n"
                  "Compute Unit Utilization\nDevice,Compute Unit,Kernel,Global Work Size,Local "
                  "Work Size,Number Of Calls,"
                  "Total Time (ms),\ncard-0,k_1,k,8:4:1,2:2:1,{},{},\n{}",
                  calls, total_ms, more),
      "DEVICE_EXEC_TIME,card-0,100,\n");
}

std::function<Files(double)> Parameter(const std::string& rows) {
  return [rows](double x) { return Summarized("", fmt::format(fmt::runtime(rows), x)); };
}

int64_t Ns(double ms) { return std::llround(ms * kMs); }

// Two enqueues of 50 ms on two units. The second starts at `second_ms`.
Files TwoEnqueues(double second_ms) {
  return With(Summarized("", "KERNEL_COUNT,vadd,2,\n"),
              TraceOf({{"card:design:vadd",
                        {{"vadd", 0, Ns(50)}, {"vadd", Ns(second_ms), Ns(second_ms + 50)}}}}));
}

// Two kernel runs from 0 to 100 ms, and a write of 10 ms, of which `hidden_ms` lie within them.
Files Overlapping(double hidden_ms) {
  const std::string enqueue = "KERNEL_ENQUEUE,3,4,1,0";
  return {{"opencl_trace.csv",
           OpenClTrace(Events(1, 0, Ns(50), 6, enqueue) + Events(3, Ns(50), Ns(100), 6, enqueue) +
                       Events(5, Ns(100 - hidden_ms), Ns(110 - hidden_ms), 4,
                              "WRITE_BUFFER,4096,0x0,6,0x1"))
               .Text()}};
}

// The native API writes, works by itself, and runs a kernel, for so many milliseconds each.
Files Rounds(double kernel_ms, double write_ms, double host_ms) {
  const int64_t written = 10 + std::llround(write_ms);
  const int64_t started = written + std::llround(host_ms);
  NativeCalls calls;
  calls.Write(10, written)
      .Call("xrt::run::start", started, started)
      .Call("xrt::run::wait", started, started + std::llround(kernel_ms));
  return {{"native_trace.csv", calls.Text()}};
}

// Two runs in 100 us, of which so many go to launching the second.
Files Launches(double overhead_us) {
  const int64_t overhead = std::llround(1000 * overhead_us);
  const std::string enqueue = "KERNEL_ENQUEUE,3,4,1,0";
  return {{"opencl_trace.csv",
           OpenClTrace(Events(1, 0, 0, 2, "OPENCL_API_CALL,2") + Events(3, 0, 50'000, 6, enqueue) +
                       Events(5, 0, 50'000, 1, "OPENCL_API_CALL,1") +
                       Events(7, 50'000, 50'000, 2, "OPENCL_API_CALL,2") +
                       Events(9, 50'000, 100'000, 6, enqueue))
               .Text()},
          {"device_trace_0.csv", DeviceTrace(Events(1, 0, 50'000, 1, "KERNEL,3,5") +
                                             Events(3, 50'000 + overhead, 100'000, 1, "KERNEL,3,5"))
                                     .Text()}};
}

// Ten runs of 10 ms on one unit, of which so many are enqueued while the one before still runs.
Files Queueing(double queued) {
  NamedSpans runs;
  for (int i = 0; i < 10; ++i)
    runs.push_back({"vadd", Ns(10 * i - (i > 0 && i <= queued ? 5 : 0)), Ns(10 * i + 10)});
  return With(Summarized("", "KERNEL_COUNT,vadd,1,\n"), TraceOf({{"card:design:vadd", runs}}));
}

Files SimulatedArray(int fifo_depth) {
  ArrayModel model(ReferenceDesign(fifo_depth, 50));
  std::string vcd;
  WriteVcd(model, 10'000, [&](const std::string& piece) { vcd += piece; }, 0);
  return {{"a.vcd", vcd}, {"compiler_report.json", GraphJsonOf(ReferenceDesign(fifo_depth, 50))}};
}

Files WithIni(const std::string& lines, const std::string& parameters = "") {
  return With(Summarized("", parameters), {{"xrt.ini", lines}});
}

// A folder of synthetic reports, with one figure replaced.
std::function<Files(double)> ReportWith(const std::string& path, const std::string& text,
                                        const std::string& format) {
  return [=](double x) {
    Files files = ReadFolder(FABSCOPE_SOURCE_DIR "/" + path);
    for (auto& [name, content] : files)
      content = absl::StrReplaceAll(content, {{text, fmt::format(fmt::runtime(format), x)}});
    return files;
  };
}

struct Sides {
  std::vector<std::string> rules;
  std::function<Files(double)> run;
  double met;
  double not_met;
  // Of the run that fails, where that is not `not_met` itself.
  std::optional<double> actual;
};

std::vector<Sides> BothSidesOfEachRule() {
  const std::string sample = "deploy/samples/fir-build-synthetic/";
  return {
      {{"TIMING_SLACK"}, ReportWith(sample + "vivado", "-0.250 ", "{:6.3f} "), 0, -0.001},
      {{"RESOURCE_USE"}, ReportWith(sample + "vivado", "180.5", "{:5}"), 172.5, 189, 87.5},
      {{"LOOP_II"}, ReportWith(sample + "hls/syn/report", " 4 |", " {} |"), 1, 2, 1},
      {{"CLOCK_LOWERED"}, ReportWith("tests/fixtures/build", "270.0", "{}"), 300, 285, 5},
      {{"CORE_STACK"}, ReportWith("tests/fixtures/build", ": 1100", ": {}"), 1024, 1280, 125},
      {{"KERNEL_READ_TRANSFER_SIZE", "KERNEL_WRITE_TRANSFER_SIZE"},
       [](double x) { return Summarized(PortTable(x, 50)); },
       0.513,
       0.512},
      {{"KERNEL_READ_TRANSFER_UTIL", "KERNEL_WRITE_TRANSFER_UTIL"},
       [](double x) { return Summarized(PortTable(1, x)); },
       10.1,
       10},
      {{"DDR_BANK_READ_TRANSFER_UTIL", "DDR_BANK_WRITE_TRANSFER_UTIL"},
       [](double x) { return Summarized(PortTable(1, x)); },
       5.1,
       5},
      {{"KERNEL_READ_TRANSFER_AMOUNT_MIN"},
       [](double x) { return Summarized(PortTable(x, 50) + HostTable(1000, 1)); },
       0.26,
       0.25},
      {{"KERNEL_READ_TRANSFER_AMOUNT_MAX"},
       [](double x) { return Summarized(PortTable(x, 50) + HostTable(1000, 1)); },
       1.99,
       2},
      {{"KERNEL_PORT_DATA_WIDTH"}, Parameter("PORT_BIT_WIDTH,k_1/m_axi_a,{},\n"), 512, 256},
      {{"KERNEL_PORT_DATA_WIDTH"},
       Parameter("PORT_BIT_WIDTH,k_1/m_axi_a,{},\nMEMORY_TYPE_BIT_WIDTH,card-0|DDR,64,\n"),
       64,
       32},
      {{"KERNEL_PORT_DATA_WIDTH"},
       Parameter("PORT_BIT_WIDTH,k_1/m_axi_a,{},\nMEMORY_USAGE,card-0|HP0,1,\n"),
       128,
       64},
      {{"DDR_BANK_CONNECTIONS"},
       [](double banks) {
         return Summarized(PortTable(1, 50) + "card-0,k_1/m_axi_b,DDR[0],READ,1,1,1,1,\n",
                           banks == 1
                               ? "MEMORY_USAGE,card-0|DDR[0],1,\n"
                               : "MEMORY_USAGE,card-0|DDR[0],1,\nMEMORY_USAGE,card-0|DDR[1],0,\n");
       },
       1,
       2},
      {{"PLRAM_USAGE"},
       Parameter("MEMORY_USAGE,card-0|PLRAM[0],0,\nKERNEL_BUFFER_INFO,k|a|DDR[0]|1,{},\n"),
       65'536,
       65'535,
       65.535},
      {{"HOST_READ_TRANSFER_SIZE", "HOST_WRITE_TRANSFER_SIZE"},
       [](double x) { return Summarized(HostTable(2, x)); },
       4.097,
       4.096},
      {{"HOST_READ_TRANSFER_SIZE"},
       [](double x) { return Summarized(HostTable(static_cast<int>(x), 2.0)); },
       1,
       2},
      {{"HOST_READ_TRANSFER_UTIL", "HOST_WRITE_TRANSFER_UTIL"},
       [](double x) { return Summarized(HostTable(2, 8, x)); },
       5.1,
       5},
      {{"HOST_MIGRATE_MEM"}, Parameter("MIGRATE_MEM,host,{},\n"), 1, 0},
      {{"P2P_HOST_TRANSFERS"}, Parameter("P2P_HOST_TRANSFERS,host,{},\n"), 0, 1},
      {{"OBJECTS_RELEASED"}, Parameter("OBJECTS_RELEASED,all,{},\n"), 1, 0},
      {{"BUFFER_ALIGNMENT"}, Parameter("KERNEL_BUFFER_INFO,k|a|DDR[0]|{},4096,\n"), 1, 0},
      {{"TRANSFER_OVERLAP"}, Overlapping, 1.1, 1, 10},
      {{"KERNEL_BOUND"}, [](double x) { return Rounds(x, 100 - x, 0); }, 19, 40},
      {{"TRANSFER_BOUND"}, [](double x) { return Rounds(100 - x, x, 0); }, 29, 40},
      {{"HOST_BOUND"}, [](double x) { return Rounds(100 - x, 0, x); }, 29, 40},
      {{"LAUNCH_OVERHEAD"}, Launches, 9, 20},
      {{"VECTOR_USE"},
       [](double x) {
         return SimulateNpu({.mac_cycles = 1000,
                             .vector_cycles = std::llround(10 * x),
                             .marks_zero = false})
             .files;
       },
       10,
       9},
      {{"QUEUED_ENQUEUES"}, Queueing, 4, 5, 50},
      {{"STREAM_STALLS"},
       [](double x) {
         return Summarized(
             fmt::format("Data Transfer: Streams\nDevice,Master Port,Slave Port,Number Of "
                         "Transfers,Link Stall (%),\n"
                         "card-0,k_1/out,k_2/in,1024,{},\n",
                         x));
       },
       9.9,
       10},
      {{"IDLE_GAP"}, TwoEnqueues, 61, 75, 20},
      {{"UNUSED_CUS"}, [](double x) { return UnitRun(x, 50); }, 1, 0},
      {{"OVERUSED_CUS"}, [](double x) { return UnitRun(x, 50); }, 999, 1000},
      {{"CU_UTIL"}, [](double x) { return UnitRun(8, x); }, 10.1, 10},
      {{"KERNEL_UTIL"}, [](double x) { return UnitRun(x, 50); }, 8, 7, 87.5},
      {{"DEVICE_UTIL"}, Parameter("DEVICE_EXEC_TIME,card-0,{},\n"), 0.001, 0},
      {{"KERNEL_COUNT"},
       Parameter("KERNEL_COUNT,k,4,\nMAX_PARALLEL_KERNEL_ENQUEUES,k,{},\n"),
       4,
       3,
       75},
      {{"KERNEL_COUNT"}, TwoEnqueues, 49, 50},
      {{"SERIAL_ENQUEUES"}, TwoEnqueues, 40, 45, 100 * 90.0 / 95},
      {{"COMMAND_QUEUE_ORDER"}, Parameter("KERNEL_COUNT,k,{},\nCOMMAND_QUEUE_OOO,1234,0,\n"), 1, 2},
      {{"COMMAND_QUEUE_ORDER"},
       Parameter("KERNEL_COUNT,k,2,\nCOMMAND_QUEUE_OOO,1234,{},\n"),
       1,
       0,
       2},
      {{"CU_STALLS"},
       [](double x) {
         return UnitRun(
             8, 100,
             fmt::format(
                 "Compute Units: Stall Information\nCompute Unit,Running Time (ms),"
                 "Intra-Kernel Dataflow Stalls (ms),External Memory Stalls (ms),\nk_1,100,1,{}\n",
                 x));
       },
       9.9,
       10},
      {{"AIE_HANG"}, [](double x) { return SimulatedArray(static_cast<int>(x)); }, 32, 0, 1},
      {{"TRACE_BUFFER_FULL"}, Parameter("TRACE_BUFFER_FULL,card-0,{},\n"), 0, 1},
      {{"INCOMPLETE_CAPTURE"},
       [](double x) {
         return Files{{"user_events.csv", UserTrace(Events(1, 0, 5, 1, "USER_RANGE,3,3") +
                                                    (x > 0 ? "9,0,1.0,1,USER_RANGE,3,3\n" : ""))
                                              .Text()}};
       },
       0,
       1},
      {{"DEVICE_MONITORS"},
       Parameter(
           "XRT_INI_SETTING,device_trace,fine,\nNUM_MONITORS,card-0|XCL_PERF_MON_ACCEL|0,{},\n"),
       1,
       0},
      {{"INI_INEFFECTIVE"},
       [](double x) {
         return WithIni(x > 0 ? "[Debug]\ntimeline_trace=true" : "[Debug]\nopencl_trace=true");
       },
       0,
       1},
      {{"INI_DEPRECATED"},
       [](double x) {
         return WithIni(x > 0 ? "[Debug]\nprofile=true" : "[Debug]\nopencl_trace=true");
       },
       0,
       1},
  };
}

TEST(RulesTest, EachRuleIsMetOnOneSideOfItsThresholdAndNotOnTheOther) {
  // The next test has this one.
  std::set<std::string> tested = {"TILE_STALLS"};
  for (const Sides& sides : BothSidesOfEachRule()) {
    const v1::Guidance good = GuidanceOf(sides.run(sides.met));
    const v1::Guidance bad = GuidanceOf(sides.run(sides.not_met));
    for (const std::string& rule : sides.rules) {
      SCOPED_TRACE(rule);
      tested.insert(rule);
      EXPECT_EQ(ResultFor(good, rule).outcome(), v1::RULE_OUTCOME_MET);
      EXPECT_EQ(ResultFor(bad, rule).outcome(), v1::RULE_OUTCOME_NOT_MET);
      EXPECT_NEAR(ResultFor(bad, rule).actual(), sides.actual.value_or(sides.not_met), 1e-9);
      EXPECT_NE(ResultFor(bad, rule).fix(), "");
    }
  }
  for (const v1::Rule& rule : guidance::DescribeRules({})) {
    EXPECT_TRUE(tested.contains(rule.id())) << rule.id();
    EXPECT_GT(rule.explanation().size(), 80) << rule.id();
  }
}

TEST(RulesTest, WhatOnlyLooksLikeAFaultOrLikeAPassIsNeither) {
  const auto outcome = [](const Files& files, const std::string& rule) {
    return ResultFor(GuidanceOf(files), rule).outcome();
  };
  EXPECT_EQ(outcome(WithIni("[Debug]\nstall_trace=\"all\""), "INI_INEFFECTIVE"),
            v1::RULE_OUTCOME_MET);
  EXPECT_EQ(outcome(WithIni("[Debug]\nopencl_trace=\"true\""), "INI_INEFFECTIVE"),
            v1::RULE_OUTCOME_NOT_MET);
  EXPECT_EQ(
      outcome(Summarized("", "TRACE_BUFFER_FULL,card-0,0,\nXRT_INI_SETTING,device_trace,off,\n"),
              "TRACE_BUFFER_FULL"),
      v1::RULE_OUTCOME_NO_DATA);
  for (const int groups : {1, 2}) {
    const Files files =
        Summarized(fmt::format("Compute Unit Utilization\nDevice,Compute Unit,Kernel,Global Work "
                               "Size,Local Work Size,\ncard-0,k_1,k,{}:1:1,1:1:1,\n",
                               groups),
                   "KERNEL_COUNT,k,2,\nMAX_PARALLEL_KERNEL_ENQUEUES,k,1,\n");
    EXPECT_EQ(outcome(files, "KERNEL_COUNT"),
              groups == 2 ? v1::RULE_OUTCOME_MET : v1::RULE_OUTCOME_NOT_MET);
  }
}

TEST(RulesTest, ACoresStallsAreJudgedByTheProjectsThresholdAndShownInCycles) {
  const Files files = SimulatedArray(32);
  const MemoryRun run(files);
  double greatest = 0;
  for (const v1::Metric& metric : DeriveMetrics(run.profile(), run.traced())) {
    if (metric.name().ends_with("_stall_pct")) greatest = std::max(greatest, metric.value());
  }
  guidance::RuleSettings settings;
  settings["TILE_STALLS"].set_threshold(greatest + 0.01);
  EXPECT_EQ(ResultFor(GuidanceOf(files, settings), "TILE_STALLS").outcome(), v1::RULE_OUTCOME_MET);
  settings["TILE_STALLS"].set_threshold(greatest);
  const v1::RuleResult result = ResultFor(GuidanceOf(files, settings), "TILE_STALLS");
  EXPECT_EQ(result.outcome(), v1::RULE_OUTCOME_NOT_MET);
  EXPECT_EQ(result.window().unit(), v1::TIME_UNIT_CYCLES);
  settings["TILE_STALLS"].set_muted(true);
  EXPECT_EQ(ResultFor(GuidanceOf(files, settings), "TILE_STALLS").rule(), "");
  EXPECT_EQ(GuidanceOf(SimulatedArray(0)).results(0).rule(), "AIE_HANG");
}

// The figures that the SDAccel 2016.2 viewer judged, in a summary of that form.
TEST(RulesTest, TheVendorsVerdictsOnTransfersAndWorkAreReproduced) {
  const v1::Guidance guidance =
      GuidanceOf(Summarized("Kernel Execution\nKernel,Number Of Enqueues,Total Time (ms),\nk,1,2,\n"
                            "Compute Unit Utilization\nDevice,Compute Unit,Kernel,Global Work "
                            "Size,Local Work Size,Number Of Calls,Total Time (ms),\n"
                            "card-0,k_1,k,24:24:32,24:24:1,32,2,\n"
                            "Data Transfer: Host and Global Memory\nContext:Number of "
                            "Devices,Transfer Type,Number Of Transfers,Average Size (KB),\n"
                            "context0:1,READ,1,0.04,\ncontext0:1,WRITE,9,141.267,\n"
                            "Data Transfer: Kernels and Global Memory\nDevice,Transfer Type,Number "
                            "Of Transfers,Average Bandwidth Utilization (%),Average Size (KB),\n"
                            "card-0,READ,21385,0.070177,0.064,\ncard-0,WRITE,1,0.000002,0.04,\n"));
  for (const auto& [rule, actual, is_met] : std::vector<std::tuple<std::string, double, bool>>{
           {"KERNEL_READ_TRANSFER_SIZE", 0.064, false},
           {"KERNEL_WRITE_TRANSFER_SIZE", 0.04, false},
           {"KERNEL_READ_TRANSFER_UTIL", 0.070177, false},
           {"KERNEL_WRITE_TRANSFER_UTIL", 0.000002, false},
           {"KERNEL_READ_TRANSFER_AMOUNT_MIN", 1.076480, true},
           {"KERNEL_READ_TRANSFER_AMOUNT_MAX", 1.076480, true},
           {"HOST_READ_TRANSFER_SIZE", 0.04, true},
           {"HOST_WRITE_TRANSFER_SIZE", 141.267, true},
           {"KERNEL_UTIL", 100, true}}) {
    EXPECT_NEAR(ResultFor(guidance, rule).actual(), actual, 1e-6) << rule;
    EXPECT_EQ(ResultFor(guidance, rule).outcome(),
              is_met ? v1::RULE_OUTCOME_MET : v1::RULE_OUTCOME_NOT_MET)
        << rule;
  }
}

TEST(RulesTest, WithoutMonitorsTheKernelRulesHaveNoDataAndNothingFails) {
  const v1::Guidance guidance = GuidanceOf(
      Summarized("Kernel Execution\nKernel,Number Of Enqueues,Total Time (ms),\nk,5,2,\n",
                 "DEVICE_EXEC_TIME,card-0,2,\nCU_CALLS,card-0|k_1,0,\nNUM_MONITORS,card-0|XCL_PERF_"
                 "MON_ACCEL|0,0,\n"));
  for (const v1::RuleResult& result : guidance.results()) {
    EXPECT_NE(result.outcome(), v1::RULE_OUTCOME_NOT_MET) << result.rule();
    if (!result.rule().starts_with("KERNEL_") && result.rule().find("CU") == std::string::npos)
      continue;
    EXPECT_EQ(result.outcome(), v1::RULE_OUTCOME_NO_DATA) << result.rule();
    EXPECT_FALSE(result.has_actual());
  }
  EXPECT_THAT(ResultFor(guidance, "CU_UTIL").detail(), HasSubstr("--profile.exec"));
}

TEST(RulesTest, ResultsAreRankedByTheTimeToWinAndPointAtTheTrace) {
  const v1::Guidance guidance = GuidanceOf(TwoEnqueues(130));
  EXPECT_EQ(guidance.results(0).rule(), "KERNEL_BOUND");
  EXPECT_EQ(guidance.results(0).max_gain_ms(), 100);
  const v1::RuleResult gap = ResultFor(guidance, "IDLE_GAP");
  EXPECT_EQ(gap.max_gain_ms(), 80);
  EXPECT_EQ(gap.window().start(), Ns(50));
  EXPECT_EQ(gap.window().end(), Ns(130));
  EXPECT_EQ(ResultFor(guidance, "SERIAL_ENQUEUES").max_gain_ms(), 50);

  const v1::Guidance loading =
      GuidanceOf(TraceOf({{"card:design:vadd", {{"vadd", 0, Ns(50)}, {"vadd", Ns(130), Ns(180)}}},
                          {"General", {{"clCreateProgramWithBinary", Ns(51), Ns(129)}}}}));
  EXPECT_EQ(ResultFor(loading, "IDLE_GAP").outcome(), v1::RULE_OUTCOME_MET);
}

TEST(RulesTest, EachWayInWhichASettingHasNoEffectIsNamed) {
  const auto why = [](const std::string& ini, const std::string& parameters = "") {
    return ResultFor(GuidanceOf(WithIni(ini, parameters)), "INI_INEFFECTIVE").detail();
  };
  EXPECT_THAT(why("[Debug]\nopencl_trce=true"), HasSubstr("write opencl_trace"));
  EXPECT_THAT(why("[Runtime]\nopencl_trace=true"), HasSubstr("under [Debug]"));
  EXPECT_THAT(why("[Debug]\nstall_trace=fine"), HasSubstr("off, dataflow, memory, pipe, all"));
  EXPECT_THAT(why("[Debug]\ndata_transfer_trace=fine"),
              HasSubstr("XRT 2022.2 ignores it; write device_trace"));
  EXPECT_THAT(why("[Debug]\nopencl_trace=true", "XRT_INI_SETTING,opencl_trace,0,\n"),
              HasSubstr("another xrt.ini"));
  EXPECT_EQ(why("[Debug]\nopencl_trace=true\napp_debug=true", "XRT_INI_SETTING,opencl_trace,1,\n"),
            "");
}

}  // namespace
}  // namespace fabscope::testing
