#include <algorithm>

#include <fmt/format.h>

#include "server/analysis/builds/findings.h"
#include "server/analysis/builds/report.h"

namespace fabscope::build {
namespace {

constexpr int kMaxBuildRows = 5000;

v1::Table BeginTable(std::string_view id, std::string_view title,
                     const std::vector<ColumnSpec>& columns) {
  return MakeTable(id, title, v1::SOURCE_REPORTED, columns);
}

v1::Table BeginVivadoTable(std::string_view id, std::string_view title, const Origin& origin,
                           const std::vector<ColumnSpec>& columns) {
  v1::Table table =
      BeginTable(id, fmt::format("{}, {}", title, StageText(origin.stage())), columns);
  AddNote(table, fmt::format("From {}{}.", origin.file(),
                             origin.is_kernel_alone() ? ", of the kernel alone" : ""));
  return table;
}

// HLS counts BRAM in blocks of 18 Kb, and Vivado in tiles of 36.
const ColumnSpec kBramOfHls{"bram_18k", "BRAM_18K"};

void AddResourceColumns(v1::Table& table, const ColumnSpec& bram = {"bram", "BRAM"}) {
  for (const ResourceKind& kind : kResourceKinds)
    AddColumn(table, kind.id == "bram" ? bram : ColumnSpec{kind.id, kind.title});
}

void AddRowWith(v1::Table& table, std::vector<Cell> cells, const v1::Resources& resources) {
  for (const ResourceKind& kind : kResourceKinds) cells.emplace_back(kind.Of(resources));
  AddRow(table, cells);
}

Cell TextOrUnknown(const std::string& text) { return text.empty() ? Cell() : Cell(text); }

v1::Table MeasuredTable(const Join& join) {
  v1::Table table = BeginTable("estimate_and_measurement", "Estimate against measurement",
                               {{"compute_unit", "Compute unit"},
                                {"kernel", "Kernel"},
                                {"latency_max_cycles", "HLS's worst case", "cycles"},
                                {"clock_mhz", "Clock", "MHz"},
                                {"estimated_ms", "Estimate", "ms"},
                                {"mean_ms", "Measured", "ms"},
                                {"difference_ms", "Difference", "ms"},
                                {"ratio", "Ratio"},
                                {"calls", "Calls"}});
  for (const MeasuredUnit& unit : join.units) {
    const double estimate = unit.cycles.value_or(NAN) / unit.clock_mhz.value_or(NAN) / 1000;
    AddRow(table, {TextOrUnknown(unit.unit), unit.kernel, unit.cycles, unit.clock_mhz, estimate,
                   unit.mean_ms, unit.mean_ms - estimate, unit.mean_ms / estimate, unit.calls});
    if (unit.is_clock_assumed)
      AddNote(table, "The run does not give its clock, so HLS's target is assumed.");
    if (!unit.cycles)
      AddNote(table,
              "There is no estimate where a loop's count depends on the data, or where reports "
              "disagree.");
  }
  if (join.is_timed_by_host)
    AddNote(table,
            "No monitor timed the units. These are enqueues, which include the launch and any wait "
            "in the queue, and may be several calls each.");
  AddNote(table,
          "The estimate leaves out waits for memory and streams, and some microseconds for each "
          "call. Judge a short kernel by the difference.");
  return table;
}

v1::Table ClockTable(const Timing& timing) {
  v1::Table table = BeginVivadoTable("timing", "Clocks", timing.origin(),
                                     {{"clock", "Clock"},
                                      {"period_ns", "Period", "ns"},
                                      {"clock_mhz", "Frequency", "MHz"},
                                      {"wns_ns", "Setup slack", "ns"},
                                      {"tns_ns", "Total", "ns"},
                                      {"failing_endpoints", "Failing"},
                                      {"whs_ns", "Hold slack", "ns"},
                                      {"wpws_ns", "Pulse-width slack", "ns"},
                                      {"reachable_mhz", "Reachable", "MHz"}});
  std::vector<const ClockTiming*> rows;
  for (const ClockTiming& clock : timing.clocks()) {
    if (clock.slack().has_setup() || Fails(clock.slack(), timing.origin().stage()))
      rows.push_back(&clock);
  }
  for (const ClockTiming& crossing : timing.crossings()) {
    if (&crossing == WorstClock(timing) || Fails(crossing.slack(), timing.origin().stage()))
      rows.push_back(&crossing);
  }
  std::ranges::stable_sort(rows, {},
                           [](const ClockTiming* clock) { return clock->slack().setup(); });
  for (const ClockTiming* clock : rows) {
    const Slack& slack = clock->slack();
    const double period = FABSCOPE_FIELD(*clock, period_ns).value_or(NAN);
    const double needed = period - FABSCOPE_FIELD(slack, setup).value_or(NAN);
    AddRow(table, {clock->name(), period, 1000 / period, FABSCOPE_FIELD(slack, setup),
                   FABSCOPE_FIELD(slack, total_setup),
                   FABSCOPE_FIELD(slack, failing_setup_endpoints), FABSCOPE_FIELD(slack, hold),
                   FABSCOPE_FIELD(slack, pulse_width), needed > 0 ? 1000 / needed : NAN});
  }
  AddNote(table,
          "Reachable is 1000 / (period - slack), a rough guide: Vivado stops trying once a clock "
          "is met.");
  return table;
}

v1::Table ScalableClockTable(const BuildFacts& build) {
  v1::Table table = BeginTable("scalable_clocks", "Clocks that the linker may lower",
                               {{"clock", "Clock"},
                                {"requested_mhz", "Requested", "MHz"},
                                {"achieved_mhz", "Achieved", "MHz"}});
  for (const v1::DesignClock& clock : build.clocks())
    AddRow(table, {clock.name(), clock.requested_mhz(), clock.achieved_mhz()});
  return table;
}

v1::Table PathTable(const Timing& timing) {
  v1::Table table = BeginVivadoTable("paths", "Worst paths", timing.origin(),
                                     {{"slack_ns", "Slack", "ns"},
                                      {"type", "Type"},
                                      {"group", "Group"},
                                      {"requirement_ns", "Required", "ns"},
                                      {"logic_ns", "Logic", "ns"},
                                      {"route_ns", "Route", "ns"},
                                      {"logic_levels", "Levels"},
                                      {"source", "Source"},
                                      {"destination", "Destination"}});
  for (const stored::v1::TimingPath& path : timing.paths()) {
    AddRow(table, {path.slack_ns(), path.type(), path.group(), FABSCOPE_FIELD(path, requirement_ns),
                   FABSCOPE_FIELD(path, logic_ns), FABSCOPE_FIELD(path, route_ns),
                   FABSCOPE_FIELD(path, logic_levels), path.source(), path.destination()});
  }
  return table;
}

v1::Table AreaTable(const Utilisation& area) {
  v1::Table table = BeginVivadoTable("area", "Resources of the device", area.origin(),
                                     {{"resource", "Resource"},
                                      {"used", "Used"},
                                      {"available", "Available"},
                                      {"used_pct", "Share", "%"}});
  for (const ResourceKind& kind : kResourceKinds) {
    const std::optional<double> available = kind.Of(area.available());
    if (const std::optional<double> used = kind.Of(area.used()))
      AddRow(table, {kind.title, used, available, 100 * *used / available.value_or(NAN)});
  }
  return table;
}

v1::Table DieTable(const Utilisation& dies) {
  v1::Table table = BeginVivadoTable("dies", "Resources by die", dies.origin(), {{"die", "Die"}});
  for (const ResourceKind& kind : kResourceKinds)
    AddColumn(table, {fmt::format("{}_pct", kind.id), kind.title, "%"});
  for (const Part& die : dies.parts()) AddRowWith(table, {die.name()}, die.used_pct());
  return table;
}

v1::Table PartTable(std::string_view id, std::string_view title, const Utilisation& utilisation) {
  v1::Table table = BeginVivadoTable(id, title, utilisation.origin(),
                                     {{"name", "Name"}, {"depth", "Depth"}, {"module", "Module"}});
  AddResourceColumns(table);
  if (utilisation.has_platform())
    AddRowWith(table, {"Platform", 0, Cell()}, utilisation.platform());
  for (const Part& part : utilisation.parts())
    AddRowWith(table, {part.name(), part.depth(), TextOrUnknown(part.module())}, part.used());
  return table;
}

v1::Table RoutedTable(const BuildFacts& build) {
  v1::Table table = BeginTable("estimated_resources",
                               fmt::format("HLS's resources against a unit's, {}",
                                           StageText(build.kernels().origin().stage())),
                               {{"kernel", "Kernel"},
                                {"resource", "Resource"},
                                {"estimated", "Estimated"},
                                {"used", "Used"},
                                {"ratio", "Ratio"}});
  const auto& parts = build.kernels().parts();
  for (int i = 0; i + 1 < parts.size(); ++i) {
    const Synthesis* synthesis = FindSynthesis(build, parts[i].name());
    if (synthesis == nullptr || synthesis->is_disputed() ||
        parts[i].depth() >= parts[i + 1].depth())
      continue;
    for (const ResourceKind& kind : kResourceKinds) {
      const double blocks_per_unit = kind.id == "bram" ? 2 : 1;
      const double estimated =
          kind.Of(synthesis->modules(0).resources()).value_or(NAN) / blocks_per_unit;
      const double used = kind.Of(parts[i + 1].used()).value_or(NAN);
      if (estimated + used > 0)
        AddRow(table, {parts[i].name(), kind.title, estimated, used, used / estimated});
    }
  }
  AddNote(table,
          "For each kernel's first unit, with BRAM in tiles of 36 Kb. Only their names tie the two "
          "reports together.");
  return table;
}

v1::Table PowerTable(const BuildFacts& build) {
  const stored::v1::Power& power = build.power();
  v1::Table table =
      BeginVivadoTable("estimated_power", "Estimated power of the chip", power.origin(),
                       {{"total_w", "Total", "W"},
                        {"dynamic_w", "Dynamic", "W"},
                        {"static_w", "Static", "W"},
                        {"confidence", "Confidence"}});
  if (build.has_power())
    AddRow(table, {power.total_w(), FABSCOPE_FIELD(power, dynamic_w),
                   FABSCOPE_FIELD(power, static_w), power.confidence()});
  return table;
}

v1::Table SynthesisTable(const BuildFacts& build) {
  v1::Table table = BeginTable("functions", "Top functions, as HLS estimates them",
                               {{"function", "Function"},
                                {"latency_min_cycles", "Least latency", "cycles"},
                                {"latency_max_cycles", "Greatest", "cycles"},
                                {"interval_max_cycles", "Interval", "cycles"},
                                {"cosim_latency_max_cycles", "Co-simulated", "cycles"},
                                {"clock_target_ns", "Target", "ns"},
                                {"clock_estimate_ns", "Estimate", "ns"}});
  AddResourceColumns(table, kBramOfHls);
  for (const Synthesis& synthesis : build.syntheses()) {
    const Module& top = synthesis.is_disputed() ? Module::default_instance() : synthesis.modules(0);
    const std::string& name = synthesis.modules(0).name();
    const auto cosimulation =
        std::ranges::find(build.cosimulations(), name, &stored::v1::Cosimulation::function);
    AddRowWith(table,
               {name, FABSCOPE_FIELD(top, latency_min), FABSCOPE_FIELD(top, latency_max),
                FABSCOPE_FIELD(top, interval_max),
                cosimulation == build.cosimulations().end() || cosimulation->is_stale()
                    ? std::nullopt
                    : FABSCOPE_FIELD(*cosimulation, latency_max),
                FABSCOPE_FIELD(top, clock_target_ns), FABSCOPE_FIELD(top, clock_estimate_ns)},
               top.resources());
    if (!top.has_latency_max() && !synthesis.is_disputed())
      AddNote(table, "A latency is unknown where a loop's count depends on the data.");
  }
  return table;
}

v1::Table MissedTable(const BuildFacts& build) {
  v1::Table table = BeginTable("missed_ii", "Pipelines that missed their II",
                               {{"loop", "Loop or function"},
                                {"ii", "II"},
                                {"target_ii", "Target"},
                                {"trip_count", "Trips"},
                                {"source", "Source"},
                                {"cause", "Cause"}});
  for (const auto& [name, pipeline, trips] : PipelinesOf(build)) {
    if (!MissesItsIi(*pipeline)) continue;
    AddRow(table, {name, pipeline->ii(), FABSCOPE_FIELD(*pipeline, target_ii), trips,
                   TextOrUnknown(pipeline->source()), TextOrUnknown(pipeline->cause())});
    if (pipeline->cause().empty())
      AddNote(table, "The log of HLS has the causes; upload it with the reports.");
  }
  return table;
}

v1::Table ModuleTable(const BuildFacts& build) {
  v1::Table table = BeginTable("modules", "Modules and loops",
                               {{"name", "Name"},
                                {"depth", "Depth"},
                                {"kind", "Kind"},
                                {"latency_max_cycles", "Latency", "cycles"},
                                {"interval_max_cycles", "Interval", "cycles"},
                                {"ii", "II"},
                                {"trip_count", "Trips"}});
  AddResourceColumns(table, kBramOfHls);
  for (const Synthesis& synthesis : build.syntheses()) {
    if (synthesis.modules_size() == 1 && synthesis.modules(0).loops().empty()) continue;
    for (const Module& module : synthesis.modules()) {
      AddRowWith(table,
                 {module.name(), module.depth(), "module", FABSCOPE_FIELD(module, latency_max),
                  FABSCOPE_FIELD(module, interval_max), Cell(), Cell()},
                 module.resources());
      for (const Loop& loop : module.loops()) {
        AddRowWith(
            table,
            {loop.name(), module.depth() + 1 + loop.depth(), "loop", FABSCOPE_FIELD(loop, latency),
             Cell(), FABSCOPE_FIELD(loop.pipeline(), ii), FABSCOPE_FIELD(loop, trip_count)},
            {});
      }
    }
  }
  AddNote(table,
          "Each module stands once, where it is first used. A range is shown by its maximum.");
  return table;
}

v1::Table CoreTable(const BuildFacts& build) {
  v1::Table table = BeginTable("cores", "AI Engine cores",
                               {{"tile", "Tile"},
                                {"program_bytes", "Program", "bytes"},
                                {"stack_bytes", "Stack needed", "bytes"},
                                {"reserved_stack_bytes", "Reserved", "bytes"}});
  for (const stored::v1::CoreSize& core : build.cores())
    AddRow(table, {core.core(), FABSCOPE_FIELD(core, program), FABSCOPE_FIELD(core, stack_needed),
                   FABSCOPE_FIELD(core, stack_reserved)});
  return table;
}

v1::Table AdviceTable(const BuildFacts& build) {
  v1::Table table = BeginTable("vendor_guidance", "The vendor's guidance",
                               {{"severity", "Severity"}, {"rule", "Rule"}, {"text", "Details"}});
  for (const bool is_advisory : {false, true}) {
    for (const stored::v1::VendorAdvice& advice : build.advice()) {
      if ((advice.severity() == "advisory") == is_advisory)
        AddRow(table, {advice.severity(), advice.rule(), advice.text()});
    }
  }
  return table;
}

v1::Table StepTable(const BuildFacts& build) {
  v1::Table table = BeginTable(
      "steps", "Steps",
      {{"step", "Step"}, {"state", "State"}, {"duration_s", "Time", "s"}, {"file", "Summary"}});
  for (const stored::v1::Step& step : build.steps())
    AddRow(table, {step.name(), step.state(),
                   FABSCOPE_FIELD(step, duration_ms).value_or(NAN) / 1000, step.file()});
  return table;
}

}  // namespace

Tables MakeBuildTables(const BuildFacts& build, const Join& join) {
  Tables tables;
  for (const v1::Table& table :
       {MeasuredTable(join), ScalableClockTable(build), ClockTable(build.timing()),
        PathTable(build.timing()), AreaTable(build.area()), DieTable(build.dies()),
        PartTable("kernel_area", "Resources by kernel", build.kernels()),
        PartTable("instances", "Resources by instance", build.instances()), RoutedTable(build),
        PowerTable(build), SynthesisTable(build), MissedTable(build), ModuleTable(build),
        CoreTable(build), AdviceTable(build), StepTable(build)}) {
    if (table.rows().empty()) continue;
    v1::Table& kept = *tables.Add() = table;
    kept.set_omitted_rows(std::max(table.rows_size() - kMaxBuildRows, 0));
    kept.mutable_rows()->DeleteSubrange(table.rows_size() - kept.omitted_rows(),
                                        kept.omitted_rows());
  }
  return tables;
}

}  // namespace fabscope::build
