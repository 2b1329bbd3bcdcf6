#include <algorithm>

#include <fmt/core.h>

#include "signatures/built_in.h"

namespace fabscope {

namespace {

// Packets of eight words, each with a header in which certain bits are zero. A trace begins with a
// word whose top byte is F0 to F2.
SignatureRows RawTraceSignatures() {
  const std::string header = R"([\x00-\x1f][\x00\x10\x20\x30\x40][\s\S][\x00-\x0f\x80-\x8f])";
  const std::string packet = header + R"([\s\S]{28})";
  const std::string hex_word = "(0x[0-9a-f]{1,8}|[0-9a-f]{8})";
  const std::string hex_header =
      R"((0x)?(([08][0-9a-f]{3}|[0-9a-f]{0,3})[0-4]0[01][0-9a-f]|[01]?[0-9a-f])\s+)";
  const std::string hex_packet = fmt::format(R"({}({}\s+){{7}})", hex_header, hex_word);
  const std::string eight_hex_lines = fmt::format(R"(^\s*({0}[ \t]*[\r\n]\s*){{7}}{0})", hex_word);
  return {
      {.format = "aie_trace",
       .content = {fmt::format(R"(^({})*{}[\s\S]{{3}}[\xf0-\xf2])", packet, header)}},
      {.format = "aie_trace", .name = "trace", .content = {fmt::format("^({}){{8}}", packet)}},
      {.format = "aie_trace",
       .content = {eight_hex_lines,
                   fmt::format(R"(^\s*({})*{}(0x)?f[0-2][0-9a-f]{{6}}\s)", hex_packet, hex_header)},
       .ignore_case = true},
      {.format = "aie_trace", .name = "trace", .content = {eight_hex_lines}, .ignore_case = true},
  };
}

SignatureRows ArraySignatures() {
  const std::string device = R"(\b(aie|AIE)\.(device|tile)\()";
  const std::string no_script = "^([^#]|#[^!])";
  const std::string no_trace = "MLIR, which is sent only beside an AI Engine trace, or by itself";
  return {
      {.format = "aie_vcd",
       .content = {Opens(R"(\$)"), R"(\$var\s[^\n]*(array|shim)\.tile_\d+_\d+\.)"}},
      {.format = "aie_trace_json",
       .content = {Opens(R"(\[)"), R"("name"\s*:\s*"(core|mem|shim|memtile)_trace for tile)"}},
      {.format = "aie_graph", .name = R"(^compiler_report\.json$)", .content = {Opens(R"(\{)")}},
      JsonObjectWith("aie_graph", {"MEGraphSchema"}),
      JsonObjectWith("aie_metadata", {R"("aie_metadata")", R"("driver_config")"}),
      JsonObjectWith("aie_trace_config", {R"("EventTraceConfigs")"}),
      JsonObjectWith("aie_status", {R"("aie_metadata")", R"("graphs")"}),
      JsonObjectWith("aie_throughput", {R"("plio_throughput")"}),
      JsonObjectWith("aie_run_summary", {R"("x86sim")", R"("generation")"}),
      {.format = "aie_run_summary", .content = {Titled("<ENTRY>"), R"(\.aierun_summary)"}},
      {.format = "aie_function_profile", .content = {Opens("Function profiling report")}},
      {.format = "aie_function_profile",
       .content = {Opens("<"), "<report_cycle_count>", "<function_time>"}},
      {.format = "aie_simulator_log",
       .name = "sim",
       .unless_name = kSourceOrProse,
       .content = {"AI Engine Simulator", "SW Build"}},
      {.format = "aie_simulator_log",
       .name = "sim",
       .unless_name = kSourceOrProse,
       .content = {"AIEsim feature license is found", R"(scsim_config\.json)"}},
      // Under another name the banner must come first, since a job's whole log may hold secrets.
      {.format = "aie_simulator_log",
       .unless_name = kSourceOrProse,
       .content = {R"(^\s*(Running AIE Simulator[^\r\n]*[\r\n]\s*)?AI Engine Simulator)",
                   "SW Build"}},
      {.format = "aie_simulator_options",
       .unless_name = kSourceOrProse,
       .content = {Opens("AIE_"), "AIE_DUMP_VCD_PIPE="}},
      {.format = "aie_output", .content = {Titled(R"(T \d+ [munp]?s)")}},
      {.format = "aie_profile",
       .content = {Opens("HEADER|Target device|File Version"),
                   R"(METRIC_SETS|timestamp\W+column\W+row\W+start\W+end)"},
       .ignore_case = true},
      BelowOtherRows("aie_profile", R"(timestamp\W+column\W+row\W+start\W+end\W+reset)"),
      {.format = "aie_mlir",
       .name = R"(\.mlir$)",
       .content = {device},
       .beside_formats = {"aie_trace", "aie_trace_json"},
       .or_alone = true,
       .withheld_reason = no_trace},
      {.format = "aie_mlir",
       .unless_name = kSourceOrProse,
       .content = {Opens("module|//"), device},
       .beside_formats = {"aie_trace", "aie_trace_json"},
       .or_alone = true,
       .withheld_reason = no_trace},
      {.format = "aie_status_text",
       .unless_name = kSourceOrProse,
       .content = {LineOpens(
                       R"(\[XRT\] WARNING: (Potential (stuck cores|deadlock/hang) found in AI )"
                       "Engines|AIE Trace Buffer is full)") +
                       R"(|Aie_Metadata\s+GRAPH\[)",
                   no_script}},
      {.format = "x86sim_deadlock",
       .unless_name = kSourceOrProse,
       .content = {LineOpens("x86simulator: Detected deadlock"), no_script}},
      JsonObjectWith("npu_layer_times", {R"("record_timer_ts")"}),
      JsonObjectWith("npu_layer_names", {R"("events")", R"("op_type")", R"("start"\s*:\s*true)"}),
      {.format = "aie_timestamps", .content = {"^AMD AIE DATA 01"}},
      {.format = "aie_ctf", .content = {R"(^(/\* CTF 1\.|\xc1\x1f\xfc\xc1|\x57\x1d\xd1\x75))"}},
  };
}

}  // namespace

SignatureRows AieSignatures() {
  SignatureRows rows = ArraySignatures();
  std::ranges::move(RawTraceSignatures(), std::back_inserter(rows));
  return rows;
}

}  // namespace fabscope
