#include "signatures/built_in.h"

namespace fabscope {

SignatureRows XrtSignatures() {
  const std::string section = LineOpens(R"(\[(Debug|Runtime|Emulation|AIE_\w+)\])");
  const std::string profiling_key = LineOpens(
      R"(((opencl|native_xrt|xrt|device|data_transfer|stall|timeline|lop|aie|power|host|vitis_ai|)"
      R"(continuous)_(trace|profile|summary|counters?)\s*=|profile\s*=\s*(true|false)))");
  return {
      {.format = "xclbin",
       .content = {R"(^xclbin2\x00)"},
       .only_if_named = true,
       .withheld_reason = "xclbin, which is sent only if you name it"},
      {.format = "xrt_run_summary",
       .content =
           {Opens(R"(\{)"), R"("schema_version")",
            R"re("source"\s*:\s*"(vp|ocl)"|"type"\s*:\s*"((VP_|KERNEL_)?TRACE|PROFILE_SUMMARY|)re"
            R"re((XRT_POWER_|KERNEL_|VITIS_AI_)?PROFILE|WAVEFORM_[A-Z]+|)re"
            R"re(AIE_(EVENT_[A-Z_]+|PROFILE|RUNTIME_STATUS))")re"},
       .head_bytes = kLongHeadBytes,
       .lists_files = true},
      TableTitled("xrt_summary", "(SDAccel )?Profile Summary"),
      TableTitled("xrt_timeline", "(SDAccel )?Timeline Trace"),
      // A program that is killed early can leave just the first word.
      {.format = "xrt_trace",
       .content = {Titled("HEADER"), R"(VTF File|^\W*HEADER\W*$)"},
       .ignore_case = true},
      {.format = "xrt_power", .content = {Opens("Target device:"), "12v_"}, .ignore_case = true},
      TableTitled("emulator_profile", "Compute Units: Running Time and Stalls"),
      TableTitled("emulator_timeline", "Kernel trace events"),
      TableTitled("vitis_ai_profile", "DPU Throughput"),
      {.format = "link_summary", .content = {Titled("<ENTRY>"), R"(\.link_summary)"}},
      {.format = "xclbin_info", .content = {Opens("===="), "xclbin Information"}},
      {.format = "xrt_ini",
       .name = R"(^(xrt|sdaccel)\.ini$)",
       .content = {section},
       .ignore_case = true},
      {.format = "xrt_ini",
       .unless_name = kSourceOrProse,
       .content = {R"(^\s*([#;][^\r\n]*[\r\n]\s*)*\[)", LineOpens(R"(\[(Debug|AIE_\w+)\])"),
                   profiling_key},
       .ignore_case = true},
      {.format = "pl_deadlock", .name = R"(^pl_deadlock_diagnosis\.txt$)", .content = {R"(\S)"}},
      {.format = "waveform", .name = R"(\.(wdb|wcfg)$)", .head_bytes = 0},
      BelowOtherRows("xrt_summary", R"((SDAccel )?Profile Summary\W+Generated on)"),
      BelowOtherRows("xrt_timeline", R"((SDAccel )?Timeline Trace\W+Generated on)"),
      BelowOtherRows("xrt_trace", R"(HEADER\W+VTF File)"),
      BelowOtherRows("xrt_power", R"(Target device:[^\r\n]*[\r\n]\W*timestamp\W+12v_)"),
      BelowOtherRows("emulator_profile",
                     R"(Compute Units: Running Time and Stalls\W+Compute Unit)"),
      BelowOtherRows("emulator_timeline", R"(Kernel trace events[",;\t]*[\r\n])"),
      BelowOtherRows("vitis_ai_profile", R"(DPU Throughput[",;\t]*[\r\n]\W*timestamp)"),
      {.format = "empty",
       .name =
           R"(\.run_summary$|^(((sdaccel_)?profile_|opencl_|hal_)?summary|(\d+-)?((opencl|native|)"
           R"(hal_host|lop|vart|(sdaccel_)?timeline)_trace|user_events|device_trace_\d+|)"
           R"(power_profile_.+))\.csv$)",
       .content = {R"(^[\s",]*$)"}},
  };
}

}  // namespace fabscope
