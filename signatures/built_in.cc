// A signature decides what leaves the user's machine, and a format's recogniser what is read. So a
// signature takes every real file of its format, and as little else as a pattern can.
//
// Browsers backtrack: a repeated group must be able to match a text in one way only.
#include "signatures/built_in.h"

#include <string>
#include <vector>

#include <fmt/core.h>

#include "signatures/matcher.h"

namespace fabscope {
namespace {

// As v1::Signature, in a form that can be written as a table.
struct SignatureRow {
  std::string format;
  std::string name;
  std::string unless_name;
  std::vector<std::string> content;
  bool ignore_case = false;
  int32_t head_bytes = kSignatureBytes;
  bool only_if_named = false;
  std::string beside_format;
  std::string withheld_reason;
  bool lists_files = false;
};
using SignatureRows = std::vector<SignatureRow>;

// Such files quote the lines by which logs and settings are known.
constexpr const char* kSourceOrProse =
    R"(\.(md|rst|adoc|html?|tex|[ch](c|h|pp|xx)?|cu|cl|py|ipynb|sh|bash|tcl|pl|rb|rs|go|java|[jt]sx?|)"
    R"(s?vh?|vhdl?|mk|cmake|ya?ml|patch|diff|env)$|^(makefile|readme|\.env))";

// Empty rows may come first, and a spreadsheet may add quotes and a line that names its separator.
std::string Opens(std::string_view pattern) {
  return fmt::format(R"(^[\s",;]*(sep=[\s",;]+)?({}))", pattern);
}

// The whole first cell.
std::string Titled(std::string_view title) { return Opens(title) + R"([" ]*([,;\t\r\n]|$))"; }

std::string LineOpens(std::string_view pattern) {
  return fmt::format(R"((^|[\r\n])[ \t]*({}))", pattern);
}

SignatureRow JsonObjectWith(std::string format, std::vector<std::string> members) {
  members.push_back(Opens(R"(\{)"));
  return {.format = std::move(format), .content = std::move(members)};
}

SignatureRow TableTitled(std::string format, std::string_view title) {
  return {.format = std::move(format), .content = {Titled(title)}, .ignore_case = true};
}

SignatureRows ProgramSignatures() {
  return {
      {.format = "gmon", .content = {R"(^gmon[\s\S]{0,3}\x00)"}},
      {.format = "gmon", .name = R"(^gmon\.out$)"},
      // Linked, in either byte order.
      {.format = "elf",
       .unless_name = R"(\.so(\.|$))",
       .content = {R"(^\x7fELF[\s\S]{12}([\x02\x03]\x00|\x00[\x02\x03]))"},
       .beside_format = "gmon",
       .withheld_reason = "program that no gmon file here is of"},
      {.format = "xclbin",
       .content = {R"(^xclbin2\x00)"},
       .only_if_named = true,
       .withheld_reason = "xclbin, which is sent only if you name it"},
  };
}

SignatureRows XrtSignatures() {
  const std::string section = LineOpens(R"(\[(Debug|Runtime|Emulation|AIE_\w+)\])");
  const std::string profiling_key = LineOpens(
      R"(((opencl|native_xrt|xrt|device|data_transfer|stall|timeline|lop|aie|power|host|vitis_ai|)"
      R"(continuous)_(trace|profile|summary|counters?)\s*=|profile\s*=\s*(true|false)))");
  return {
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
       .content = {R"(^\s*([#;][^\r\n]*[\r\n]\s*)*\[)", section, profiling_key},
       .ignore_case = true},
      {.format = "waveform", .name = R"(\.(wdb|wcfg)$)", .head_bytes = 0},
      {.format = "resaved",
       .unless_name = kSourceOrProse,
       .content =
           {R"([\r\n]"?((SDAccel )?(Profile Summary|Timeline Trace)\W+Generated on|HEADER\W+VTF File))"},
       .ignore_case = true},
      {.format = "empty",
       .name =
           R"(\.run_summary$|^(((sdaccel_)?profile_|opencl_|hal_)?summary|(\d+-)?((opencl|native|)"
           R"(hal_host|lop|vart|(sdaccel_)?timeline)_trace|user_events|device_trace_\d+|)"
           R"(power_profile_.+))\.csv$)",
       .content = {R"(^[\s",]*$)"}},
  };
}

// Packets of eight words, each with a header in which certain bits are zero. A trace begins with a
// word whose top byte is F0 to F2.
SignatureRows RawTraceSignatures() {
  const std::string header = R"([\x00-\x1f][\x00\x10\x20\x30][\s\S][\x00-\x0f\x80-\x8f])";
  const std::string packet = header + R"([\s\S]{28})";
  const std::string hex_word = "(0x[0-9a-f]{1,8}|[0-9a-f]{8})";
  const std::string hex_header =
      R"((0x)?(([08][0-9a-f]{3}|[0-9a-f]{0,3})[0-3]0[01][0-9a-f]|[01]?[0-9a-f])\s+)";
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
  const std::string device = LineOpens(R"(aie\.device\()");
  const std::string no_raw_trace = "MLIR, which is sent only beside a raw AI Engine trace";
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
       .unless_name = kSourceOrProse,
       .content = {"AI Engine Simulator", "SW Build"}},
      {.format = "aie_simulator_options",
       .unless_name = kSourceOrProse,
       .content = {Opens("AIE_"), "AIE_DUMP_VCD_PIPE="}},
      {.format = "aie_output", .content = {Titled(R"(T \d+ [munp]?s)")}},
      {.format = "aie_profile",
       .content = {Opens("HEADER|Target device|File Version"),
                   R"(METRIC_SETS|timestamp\W+column\W+row\W+start\W+end)"},
       .ignore_case = true},
      {.format = "aie_mlir",
       .name = R"(\.mlir$)",
       .content = {device},
       .beside_format = "aie_trace",
       .withheld_reason = no_raw_trace},
      {.format = "aie_mlir",
       .unless_name = kSourceOrProse,
       .content = {Opens("module|//"), device},
       .beside_format = "aie_trace",
       .withheld_reason = no_raw_trace},
      {.format = "aie_status_text",
       .unless_name = kSourceOrProse,
       .content = {LineOpens(
                       R"(\[XRT\] WARNING: (Potential (stuck cores|deadlock/hang) found in AI )"
                       "Engines|AIE Trace Buffer is full)") +
                   R"(|Aie_Metadata\s+GRAPH\[)"}},
      {.format = "x86sim_deadlock",
       .unless_name = kSourceOrProse,
       .content = {LineOpens("x86simulator: Detected deadlock")}},
      {.format = "aie_ctf", .content = {R"(^(/\* CTF 1\.|\xc1\x1f\xfc\xc1|\x57\x1d\xd1\x75))"}},
  };
}

SignatureRows ChromeSignatures() {
  return {
      {.format = "chrome_trace", .content = {R"(^\s*\[\s*\{)", R"("ph"\s*:\s*".")"}},
      JsonObjectWith(
          "chrome_trace",
          {R"re("(traceEvents|displayTimeUnit|systemTraceEvents)"\s*:|"stackFrames"\s*:\s*\{)re"}),
      // PyTorch puts pages of these before the events.
      JsonObjectWith("chrome_trace", {R"("schemaVersion"\s*:)", R"("deviceProperties"\s*:\s*\[)"}),
  };
}

v1::Signature SignatureOf(const SignatureRow& row) {
  v1::Signature signature;
  signature.set_format(row.format);
  signature.set_name_pattern(row.name);
  signature.set_unless_name_pattern(row.unless_name);
  signature.mutable_content_patterns()->Add(row.content.begin(), row.content.end());
  signature.set_ignore_case(row.ignore_case);
  signature.set_head_bytes(row.head_bytes);
  signature.set_only_if_named(row.only_if_named);
  signature.set_beside_format(row.beside_format);
  signature.set_withheld_reason(row.withheld_reason);
  signature.set_lists_files(row.lists_files);
  return signature;
}

}  // namespace

const v1::ListSignaturesResponse& BuiltInSignatures() {
  static const v1::ListSignaturesResponse kSignatures = [] {
    v1::ListSignaturesResponse list;
    for (const SignatureRows& rows : {ProgramSignatures(), XrtSignatures(), ArraySignatures(),
                                      ChromeSignatures(), RawTraceSignatures()}) {
      for (const SignatureRow& row : rows) *list.add_signatures() = SignatureOf(row);
    }
    return list;
  }();
  return kSignatures;
}

}  // namespace fabscope
