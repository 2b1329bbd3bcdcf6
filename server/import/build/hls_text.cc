// HLS's text reports: that of one module, the summary of all, and the co-simulation's.
#include <algorithm>
#include <set>

#include "base/status.h"
#include "base/text.h"
#include "server/import/build/choice.h"
#include "server/import/build/dates.h"
#include "server/import/build/formats.h"
#include "server/import/build/hls_reports.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

// For a resource, a dash is zero.
v1::Resources ResourcesOfRow(const ReportRow& row) {
  v1::Resources resources;
  for (const ResourceKind& kind : kResourceKinds) {
    const std::optional<std::string_view> cell = row.Cell(kind.id == "reg" ? "ff" : kind.id);
    if (cell) Put(resources, kind.set, *cell == "-" ? 0 : FigureIn(*cell));
  }
  return resources;
}

absl::StatusOr<HlsReport> BeginHlsReport(Import& import, size_t file, HlsSource source) {
  static const Pattern kTitle(R"(== [^\r\n]* Report (?:for|of) '([^\r\n]*)')");
  static const Pattern kDevice(R"(\* Target device: *(\S+))");
  HlsReport report{.source = source,
                   .file = import.file(file).path,
                   .date = HeadOfReport(import.file(file)).date};
  LineReader lines = import.Lines(file);
  std::string head;
  for (std::string_view line; head.size() < kMinHeadBytes && lines.Next(line);)
    head.append(line).append("\n");
  RETURN_IF_ERROR(lines.status());
  report.device = ToText(Find(head, kDevice));
  report.modules.emplace_back().set_name(ToText(Find(head, kTitle)));
  return report;
}

// Its name starts with `-` at the outer level, and with `+`, `++` and so on below.
Loop LoopOfModuleReport(const ReportRow& row) {
  const std::string_view name = row.Name();
  const size_t marks = std::min(name.find_first_not_of("+-"), name.size());
  Loop loop;
  loop.set_name(ToText(Trim(name.substr(marks))));
  loop.set_depth(name.starts_with('-') ? 0 : static_cast<int32_t>(marks));
  Put(loop, &Loop::set_latency, row.Figure("max"));
  Put(loop, &Loop::set_trip_count, row.Figure("count"));
  Put(*loop.mutable_pipeline(), &Pipeline::set_ii, row.Figure("achieved"));
  Put(*loop.mutable_pipeline(), &Pipeline::set_target_ii, row.Figure("target"));
  return loop;
}

void TakeRowOfModuleReport(const ReportRow& row, HlsReport& report) {
  Module& module = report.modules.front();
  const std::string& first = row.headings.front();
  if (first == "clock" && !module.has_clock_target_ns()) {
    Put(module, &Module::set_clock_target_ns, row.Figure("target"));
    Put(module, &Module::set_clock_estimate_ns, row.Figure("estimated"));
  } else if (first.starts_with("latency")) {
    Put(module, &Module::set_latency_min, row.Figure("min"));
    Put(module, &Module::set_latency_max, row.Figure("max"));
    Put(module, &Module::set_interval_max, row.Figure("interval max"));
  } else if (first == "instance" && row.Cell("interval max")) {
    report.instantiated.push_back(ToText(row.Cell("module").value_or("")));
  } else if (first == "loop name") {
    *module.add_loops() = LoopOfModuleReport(row);
  } else if (first == "name" && row.Name() == "Total" && !module.has_resources() &&
             row.Cell("bram")) {
    *module.mutable_resources() = ResourcesOfRow(row);
  } else if (first == "name" && row.Name() == "Available") {
    report.available = ResourcesOfRow(row);
  }
}

absl::Status ReadModuleReport(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(HlsReport report, BeginHlsReport(import, files.front(), HlsSource::kModuleText));
  BoxedTables tables(import);
  bool is_past_totals = false;
  RETURN_IF_ERROR(
      ForEachLine(import, files.front(), [&](std::string_view line, const Place& place) {
        // The details that follow quote source code, bars and all.
        is_past_totals =
            is_past_totals || (report.modules.front().has_resources() && Contains(line, "Detail"));
        if (is_past_totals) return;
        if (const ReportRow* row = tables.Take(line, place)) TakeRowOfModuleReport(*row, report);
      }));
  if (!report.modules.front().has_resources()) return LacksPart("total of resources");
  return AddHlsReport(import, std::move(report));
}

// Each row is a module (`+`) or a loop (`o`) of the nearest module above it with less indent.
class SummaryTree {
 public:
  void Take(const ReportRow& row) {
    std::string_view name = Trim(row.Name().substr(std::min<size_t>(1, row.Name().size())));
    ConsumeSuffix(name, "*");
    while (!open_.empty() && open_.back().indent >= row.Indent()) open_.pop_back();
    if (row.Name().starts_with('+')) {
      TakeModule(row, ToText(name));
    } else if (!open_.empty()) {
      TakeLoop(row, ToText(name));
    }
  }

  std::vector<Module> modules;

 private:
  struct OpenRow {
    size_t indent = 0;
    // Nothing for a module that was listed before.
    std::optional<size_t> module;
    int32_t module_depth = 0;
    int32_t loops = 0;
  };

  static Pipeline PipelineOf(const ReportRow& row) {
    Pipeline pipeline;
    if (row.Cell("pipelined") != "no") Put(pipeline, &Pipeline::set_ii, row.Figure("interval"));
    pipeline.set_is_flagged(Contains(row.Cell("issue").value_or(""), "II"));
    const std::string_view cause = row.Cell("violation").value_or("-");
    if (pipeline.is_flagged() && cause != "-") pipeline.set_cause(ToText(cause));
    return pipeline;
  }

  void TakeModule(const ReportRow& row, const std::string& name) {
    const int32_t depth = open_.empty() ? 0 : open_.back().module_depth + 1;
    open_.push_back({.indent = row.Indent(), .module_depth = depth});
    if (!known_.insert(name).second) return;
    open_.back().module = modules.size();
    Module& module = modules.emplace_back();
    module.set_name(name);
    module.set_depth(depth);
    Put(module, &Module::set_latency_max, row.Figure("cycles"));
    Put(module, &Module::set_interval_max, row.Figure("interval"));
    *module.mutable_resources() = ResourcesOfRow(row);
    if (row.Cell("pipelined").value_or("").starts_with("yes"))
      *module.mutable_pipeline() = PipelineOf(row);
  }

  void TakeLoop(const ReportRow& row, const std::string& name) {
    OpenRow own = open_.back();
    if (own.module) {
      Loop& loop = *modules[*own.module].add_loops();
      loop.set_name(name);
      loop.set_depth(own.loops);
      Put(loop, &Loop::set_latency, row.Figure("cycles"));
      Put(loop, &Loop::set_trip_count, row.Figure("count"));
      *loop.mutable_pipeline() = PipelineOf(row);
    }
    own.indent = row.Indent();
    ++own.loops;
    open_.push_back(own);
  }

  std::vector<OpenRow> open_;
  std::set<std::string> known_;
};

absl::Status ReadSynthesisSummary(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(HlsReport report, BeginHlsReport(import, files.front(), HlsSource::kSummary));
  BoxedTables tables(import);
  SummaryTree tree;
  bool is_whole = false;
  RETURN_IF_ERROR(
      ForEachLine(import, files.front(), [&](std::string_view line, const Place& place) {
        if (is_whole) return;
        is_whole = !tree.modules.empty() && Trim(line).starts_with("+-");
        const ReportRow* row = tables.Take(line, place);
        if (row != nullptr && row->headings.front().starts_with("modules")) tree.Take(*row);
      }));
  if (tree.modules.empty()) return LacksPart("table of modules");
  if (!is_whole) {
    import.diagnostics().Count(kBadPart, {report.file},
                               "the report ends early, so modules and loops are missing");
  }
  report.modules = std::move(tree.modules);
  report.is_of_top = true;
  report.lists_all_modules = is_whole;
  return AddHlsReport(import, std::move(report));
}

absl::Status ReadCosimulation(Import& import, std::span<const size_t> files) {
  using stored::v1::Cosimulation;
  static const Pattern kReportTime(R"(^Report time\s*:(.*))");
  std::optional<Cosimulation> result;
  std::optional<int64_t> date;
  RETURN_IF_ERROR(ForEachLine(import, files.front(), [&](std::string_view line, const Place&) {
    if (!date) date = ParseLocalDate(Find(line, kReportTime));
    // The language, the status, and the least, mean and greatest latency.
    const std::vector<std::string_view> cells = Split(line, '|');
    if (cells.size() < 7 || (Trim(cells[2]) != "Pass" && Trim(cells[2]) != "Fail")) return;
    if (result && !result->passed()) return;
    result.emplace().set_passed(Trim(cells[2]) == "Pass");
    if (!result->passed()) return;
    Put(*result, &Cosimulation::set_latency_min, FigureIn(cells[3]));
    Put(*result, &Cosimulation::set_latency_max, FigureIn(cells[5]));
  }));
  if (!result) return LacksPart("result");
  result->set_file(import.file(files.front()).path);
  import.Shared<HlsFiles>().cosimulations.push_back({*result, date});
  return absl::OkStatus();
}

}  // namespace

const Format kModuleReport{
    .id = "hls_report",
    .title = "HLS module report",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kModuleReport.id, head); },
    .read = ReadModuleReport};
const Format kSynthesisSummary{
    .id = "hls_summary",
    .title = "HLS summary",
    .recognise =
        [](const FileHead& head) { return RecogniseBySignature(kSynthesisSummary.id, head); },
    .read = ReadSynthesisSummary};
const Format kCosimulation{
    .id = "hls_cosim",
    .title = "co-simulation report",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kCosimulation.id, head); },
    .read = ReadCosimulation};

}  // namespace fabscope::build
