// HLS's XML reports, of one module or of the top with all its modules.
#include <map>

#include <pugixml.hpp>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "server/import/build/formats.h"
#include "server/import/build/hls_reports.h"
#include "server/import/build/report_text.h"

namespace fabscope::build {
namespace {

// A range is either text with `~`, or an element.
std::optional<double> FigureOfNode(pugi::xml_node node) {
  const pugi::xml_node range = node.child("range");
  return FigureIn(range.empty() ? node.child_value() : range.child_value("max"));
}

v1::Resources ResourcesOfNode(pugi::xml_node node) {
  v1::Resources resources;
  Put(resources, &v1::Resources::set_lut, FigureOfNode(node.child("LUT")));
  Put(resources, &v1::Resources::set_reg, FigureOfNode(node.child("FF")));
  Put(resources, &v1::Resources::set_bram, FigureOfNode(node.child("BRAM_18K")));
  Put(resources, &v1::Resources::set_uram, FigureOfNode(node.child("URAM")));
  for (const char* tag : {"DSP", "DSP48E"})
    Put(resources, &v1::Resources::set_dsp, FigureOfNode(node.child(tag)));
  return resources;
}

// Loops are elements named after themselves, nested as the loops are.
template <typename Visit>
void ForEachLoopNode(pugi::xml_node parent, const char* sign, const Visit& visit,
                     int32_t depth = 0) {
  constexpr int32_t kMaxDepth = 64;
  for (const pugi::xml_node node : parent.children()) {
    if (node.child(sign).empty() || depth == kMaxDepth) continue;
    visit(node, ToText(node.child("Name").empty() ? node.name() : node.child_value("Name")), depth);
    ForEachLoopNode(node, sign, visit, depth + 1);
  }
}

void AddLoopsOfNode(pugi::xml_node estimates, Module& module) {
  std::map<std::string, std::string> sources;
  ForEachLoopNode(estimates.child("SummaryOfViolations").child("SummaryOfLoopViolations"),
                  "SourceLocation", [&](pugi::xml_node node, const std::string& name, int32_t) {
                    // The places that it was inlined into follow after a `~`.
                    const std::string_view place =
                        Split(node.child_value("SourceLocation"), '~').front();
                    if (place != "-") sources[name] = ToText(place);
                  });
  ForEachLoopNode(estimates.child("SummaryOfLoopLatency"), "TripCount",
                  [&](pugi::xml_node node, const std::string& name, int32_t depth) {
                    Loop& loop = *module.add_loops();
                    loop.set_name(name);
                    loop.set_depth(depth);
                    Put(loop, &Loop::set_trip_count, FigureOfNode(node.child("TripCount")));
                    Put(loop, &Loop::set_latency, FigureOfNode(node.child("Latency")));
                    Put(*loop.mutable_pipeline(), &Pipeline::set_ii,
                        FigureOfNode(node.child("PipelineII")));
                    loop.mutable_pipeline()->set_source(sources[name]);
                  });
}

Module ModuleOfNode(pugi::xml_node node, std::string_view name) {
  const pugi::xml_node estimates = node.child("PerformanceEstimates");
  const pugi::xml_node latency = estimates.child("SummaryOfOverallLatency");
  Module module;
  module.set_name(ToText(Trim(name)));
  Put(module, &Module::set_latency_min, FigureOfNode(latency.child("Best-caseLatency")));
  Put(module, &Module::set_latency_max, FigureOfNode(latency.child("Worst-caseLatency")));
  for (const char* tag : {"PipelineInitiationInterval", "Interval-max"})
    Put(module, &Module::set_interval_max, FigureOfNode(latency.child(tag)));
  Put(module, &Module::set_clock_estimate_ns,
      FigureOfNode(estimates.child("SummaryOfTimingAnalysis").child("EstimatedClockPeriod")));
  *module.mutable_resources() = ResourcesOfNode(node.child("AreaEstimates").child("Resources"));
  AddLoopsOfNode(estimates, module);
  return module;
}

absl::Status ReadSynthesisXml(Import& import, std::span<const size_t> files) {
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(files.front()));
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size())) return LacksPart("well-formed XML");
  const pugi::xml_node root = document.child("profile");
  const pugi::xml_node settings = root.child("UserAssignments");
  HlsReport report{
      .source = HlsSource::kXml,
      .file = import.file(files.front()).path,
      .device = ToText(Trim(settings.child_value("Part"))),
      .modules = {ModuleOfNode(root, settings.child_value("TopModelName"))},
      .available = ResourcesOfNode(root.child("AreaEstimates").child("AvailableResources"))};
  if (report.modules.front().name().empty()) return LacksPart("TopModelName");
  Put(report.modules.front(), &Module::set_clock_target_ns,
      FigureOfNode(settings.child("TargetClockPeriod")));
  for (const pugi::xml_node node : root.child("ModuleInformation").children("Module")) {
    Module module = ModuleOfNode(node, node.child_value("Name"));
    report.lists_all_modules = true;
    if (module.name() == report.modules.front().name()) {
      *report.modules.front().mutable_loops() = module.loops();
      continue;
    }
    module.set_depth(1);
    report.modules.push_back(std::move(module));
  }
  // A module's own file calls that module the top too.
  report.is_of_top =
      report.lists_all_modules || EqualsIgnoringCase(BaseName(report.file), "csynth.xml");
  return AddHlsReport(import, std::move(report));
}

}  // namespace

const Format kSynthesisXml{
    .id = "hls_xml",
    .title = "HLS report in XML",
    .recognise = [](const FileHead& head) { return RecogniseBySignature(kSynthesisXml.id, head); },
    .read = ReadSynthesisXml};

}  // namespace fabscope::build
