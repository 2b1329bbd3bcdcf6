// The system estimate of v++, which repeats HLS's figures for each compute unit.
#include <map>
#include <set>

#include "base/status.h"
#include "base/text.h"
#include "server/import/build/choice.h"
#include "server/import/build/formats.h"
#include "server/import/build/hls_reports.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

// From 2020.1 the tables have no boxes: each column starts where its run of dashes does.
class RuledTables {
 public:
  const ReportRow* Take(std::string_view line) {
    if (Trim(line).empty()) return nullptr;
    if (line.starts_with("--") && Contains(Trim(line), "  ")) {
      Begin(line);
    } else if (!starts_.empty() && line.size() > starts_.back() && !line.starts_with("--") &&
               !line.starts_with("Compute Unit")) {
      row_.cells = CellsAtStarts(line);
      return &row_;
    } else {
      starts_.clear();
      previous_ = line;
    }
    return nullptr;
  }

 private:
  void Begin(std::string_view ruler) {
    constexpr size_t kMaxRuns = 32;
    starts_.clear();
    for (size_t at = 0; at != ruler.npos && starts_.size() < kMaxRuns;
         at = ruler.find('-', ruler.find(' ', at)))
      starts_.push_back(at);
    row_.headings.clear();
    for (const std::string_view cell : CellsAtStarts(previous_))
      row_.headings.push_back(Lower(Trim(cell)));
  }

  std::vector<std::string_view> CellsAtStarts(std::string_view line) const {
    std::vector<std::string_view> cells;
    for (size_t i = 0; i < starts_.size(); ++i) {
      const size_t width = i + 1 < starts_.size() ? starts_[i + 1] - starts_[i] : line.npos;
      cells.push_back(line.substr(std::min(starts_[i], line.size()), width));
    }
    return cells;
  }

  std::string previous_;
  std::vector<size_t> starts_;
  ReportRow row_;
};

class EstimateReader {
 public:
  void Take(const ReportRow& row) {
    if (row.headings.front() != "compute unit") return;
    const std::string kernel = ToText(row.Cell("kernel name").value_or(""));
    const std::optional<std::string_view> module_name = row.Cell("module name");
    units.insert(ToText(row.Name()));
    Module& module = kernels[kernel][module_name ? ToText(*module_name) : kernel];
    if (const std::optional<double> mhz = row.Figure("target frequency"); mhz > 0)
      module.set_clock_target_ns(1000 / *mhz);
    Put(module, &Module::set_interval_max, row.Figure("start interval"));
    Put(module, &Module::set_latency_min, row.Figure("best"));
    Put(module, &Module::set_latency_max, row.Figure("worst"));
    if (!row.Cell("lut")) return;
    v1::Resources& resources = *module.mutable_resources();
    for (const ResourceKind& kind : kResourceKinds)
      Put(resources, kind.set, row.Figure(kind.id == "reg" ? "ff" : kind.id));
    // The releases that list modules write 0 whatever HLS counted.
    if (module_name && resources.dsp() == 0) resources.clear_dsp();
  }

  // By kernel and name.
  std::map<std::string, std::map<std::string, Module>> kernels;
  std::set<std::string> units;
};

absl::Status ReadSystemEstimate(Import& import, std::span<const size_t> files) {
  EstimateReader reader;
  BoxedTables boxed(import);
  RuledTables ruled;
  BuildFacts& build = *import.profile().mutable_build();
  RETURN_IF_ERROR(
      ForEachLine(import, files.front(), [&](std::string_view line, const Place& place) {
        if (const ReportRow* row = boxed.Take(line, place)) reader.Take(*row);
        if (const ReportRow* row = ruled.Take(line)) reader.Take(*row);
        if (ConsumePrefix(line, "Target Device:")) build.set_platform(ToText(Trim(line)));
      }));
  build.mutable_compute_units()->Add(reader.units.begin(), reader.units.end());
  const InputFile& file = import.file(files.front());
  for (auto& [kernel, modules] : reader.kernels) {
    if (!modules.contains(kernel)) continue;
    HlsReport report{.source = HlsSource::kEstimate,
                     .file = file.path,
                     .date = HeadOfReport(file).date,
                     .is_of_top = true};
    for (auto& [name, module] : modules) {
      module.set_name(name);
      module.set_depth(name == kernel ? 0 : 1);
      report.modules.push_back(std::move(module));
    }
    std::ranges::stable_sort(report.modules, {}, &Module::depth);
    if (!report.modules.front().has_resources())
      import.diagnostics().Count(kBadPart, {file.path}, "it ends before the area of {}", kernel);
    RETURN_IF_ERROR(AddHlsReport(import, std::move(report)));
  }
  return absl::OkStatus();
}

}  // namespace

const Format kSystemEstimate{
    .id = "system_estimate",
    .title = "system estimate",
    .recognise =
        [](const FileHead& head) { return RecogniseBySignature(kSystemEstimate.id, head); },
    .read = ReadSystemEstimate};

}  // namespace fabscope::build
