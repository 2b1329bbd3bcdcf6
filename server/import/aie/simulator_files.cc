// The simulators' account of a run: how it was started, how it ended, and its throughput.
#include <re2/re2.h>

#include "base/status.h"
#include "present/table.h"
#include "server/catalog/aie.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"
#include "server/import/parse/figure.h"
#include "server/import/parse/json.h"

namespace fabscope::aie {
namespace {

Identity CompanionIn(std::string slot, ReadStage stage = ReadStage::kLast) {
  return {.role = FileRole::kCompanion, .stage = stage, .slot = std::move(slot)};
}

void MarkUnfinished(Import& import, size_t file, std::string_view sign) {
  import.profile().set_aborted(true);
  import.diagnostics().Count(kUnfinishedSimulation, {import.file(file).path},
                             "the simulator crashed or was stopped: {}", sign);
}

std::optional<Identity> RecogniseSimulatorSummary(const FileHead& head) {
  const bool of_x86 = head.title.starts_with('{') && Contains(head.start(), "\"x86sim\"") &&
                      Contains(head.start(), "\"generation\"");
  if (!of_x86 && (head.title != "<ENTRY>" || !Contains(head.start(), ".aierun_summary")))
    return std::nullopt;
  Identity identity = CompanionIn("simulation", ReadStage::kIndex);
  identity.details = Form{.is_text = !of_x86};
  identity.part = of_x86 ? 0 : 1;
  return identity;
}

absl::Status ReadSimulatorSummary(Import& import, std::span<const size_t> files) {
  const bool has_entries = IsInTextForm(import.file(files.front()));
  NoteSimulator(import, has_entries ? v1::TARGET_AIE_SIMULATION : v1::TARGET_X86_SIMULATION);
  std::string state;
  const auto take = [&](const Json& entry) {
    const std::string_view said = entry[has_entries ? "status" : "run_status"]["state"].Text();
    if (!said.empty()) state = said;
    const Json flow = entry["buildSummary"];
    SetIfEmpty(*import.environment().mutable_tool_version(), flow["toolVersion"].Text());
    SetIfEmpty(*import.environment().mutable_xsa(), flow["hardwareDsa"].Text());
    for (const Json& kernel : flow["kernels"].Items())
      SetClock(kernel["frequency"].Number(), *import.profile().mutable_array());
  };
  RETURN_IF_ERROR(has_entries ? import.WithJsonEntries(files.front(), take)
                              : import.WithJson(files.front(), take));
  if (state == "CS_FAILED")
    MarkUnfinished(import, files.front(), "its summary says that it failed");
  return absl::OkStatus();
}

v1::Table ThroughputTable() {
  return MakeTable(table_id::kThroughput, "Throughput", v1::SOURCE_REPORTED,
                   {{column_id::kPort, "Port"},
                    {column_id::kDirection, "Direction"},
                    {column_id::kRateMbS, "Rate", "MB/s"}});
}

// The log and the JSON have the same table, and the first stands.
absl::Status AddThroughput(Import& import, v1::Table table) {
  if (table.rows().empty() || FindTable(import.profile().reported_tables(), table.id()) != nullptr)
    return absl::OkStatus();
  return import.AddReportedTable(std::move(table));
}

std::optional<Identity> RecogniseSimulatorLog(const FileHead& head) {
  const std::string_view start = head.start();
  const bool has_banner = Contains(start, "AI Engine Simulator") && Contains(start, "SW Build");
  // Before 2024.1 there is none.
  const bool opens_without_banner =
      Contains(start, "AIEsim feature license is found") && Contains(start, "scsim_config.json");
  if (!has_banner && !opens_without_banner) return std::nullopt;
  return CompanionIn("log", ReadStage::kHost);
}

absl::Status ReadSimulatorLog(Import& import, std::span<const size_t> files) {
  static const RE2 kPort(R"((\S+)\s*\|\s*(IN|OUT)\s*\|\s*([\d.]+) MBps)", RE2::Latin1);
  static const RE2 kEnd(R"(Simulation Finished.*Total Simulation time (\d+) ps)", RE2::Latin1);
  NoteSimulator(import, v1::TARGET_AIE_SIMULATION);
  v1::Table ports = ThroughputTable();
  std::optional<double> total_ps;
  bool awaits_cores = false;
  bool has_silent_output = false;
  LineReader lines = import.Lines(files.front());
  for (std::string_view line; lines.Next(line) && ports.rows_size() < import.limits().tracks;) {
    std::string port;
    std::string direction;
    double number = 0;
    if (RE2::PartialMatch({line.data(), line.size()}, kPort, &port, &direction, &number)) {
      AddRow(ports, {ToText(port), direction, number});
      has_silent_output = has_silent_output || (direction == "OUT" && number == 0);
    }
    if (Contains(line, "Waiting for core(s) of graph")) awaits_cores = true;
    if (Contains(line, "are done executing")) awaits_cores = false;
    if (RE2::PartialMatch({line.data(), line.size()}, kEnd, &number)) total_ps = number;
  }
  RETURN_IF_ERROR(lines.status());
  RETURN_IF_ERROR(AddThroughput(import, std::move(ports)));
  if (!total_ps) {
    MarkUnfinished(import, files.front(), "its log has no final result");
    return absl::OkStatus();
  }
  if (awaits_cores && has_silent_output) {
    MarkUnfinished(import, files.front(), "the cores never finished, and an output got no data");
  } else if (awaits_cores) {
    import.diagnostics().Count(kUnfinishedGraph, {import.file(files.front()).path},
                               "the simulation ended before the cores had finished, as at a cycle "
                               "timeout; that is in order only for a graph that runs for ever");
  }
  v1::Table table = MakeTable("simulation", "Simulation", v1::SOURCE_REPORTED,
                              {{"total_ps", "Simulated time", "ps"}});
  AddRow(table, {total_ps});
  return import.AddReportedTable(std::move(table));
}

std::optional<Identity> RecogniseThroughput(const FileHead& head) {
  return head.title.starts_with('{') && Contains(head.start(), "\"plio_throughput\"")
             ? std::optional(CompanionIn("throughput"))
             : std::nullopt;
}

absl::Status ReadThroughput(Import& import, std::span<const size_t> files) {
  v1::Table table = ThroughputTable();
  RETURN_IF_ERROR(import.WithJson(files.front(), [&](const Json& root) {
    for (const auto& [key, port] : root["plio_throughput"].Members()) {
      AddRow(table, {ToText(port["port name"].Text()), ToText(port["Type"].Text()),
                     ParseFigure(Split(port["Throughput"].Text(), ' ').front())});
    }
  }));
  return AddThroughput(import, std::move(table));
}

std::optional<Identity> RecogniseSimulatorOptions(const FileHead& head) {
  if (!head.title.starts_with("AIE_") || !Contains(head.start(), "AIE_DUMP_VCD_PIPE="))
    return std::nullopt;
  return Identity{.role = FileRole::kContext, .stage = ReadStage::kLast, .slot = "options"};
}

absl::Status ReadSimulatorOptions(Import& import, std::span<const size_t> files) {
  import.diagnostics().Count(kUnsupportedStream, {import.file(files.front()).path},
                             "with --online the simulator writes only WDB and CTF, which have no "
                             "public specification; use --dump-vcd instead");
  return absl::OkStatus();
}

}  // namespace

const Format kSimulatorSummary{.id = "aie_run_summary",
                               .title = "simulator's run summary",
                               .recognise = RecogniseSimulatorSummary,
                               .read = ReadSimulatorSummary};
const Format kSimulatorLog{.id = "aie_simulator_log",
                           .title = "aiesimulator log",
                           .recognise = RecogniseSimulatorLog,
                           .read = ReadSimulatorLog};
const Format kSimulatorOptions{.id = "aie_simulator_options",
                               .title = "aiesimulator options",
                               .recognise = RecogniseSimulatorOptions,
                               .read = ReadSimulatorOptions};
const Format kThroughputJson{.id = "aie_throughput",
                             .title = "PLIO throughput",
                             .recognise = RecogniseThroughput,
                             .read = ReadThroughput};

}  // namespace fabscope::aie
