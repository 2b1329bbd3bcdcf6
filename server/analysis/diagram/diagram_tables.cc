#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "server/analysis/diagram/diagram.h"
#include "server/model/resources.h"

namespace fabscope {
namespace {

Cell IfKnown(bool is_known, double number) { return is_known ? Cell(number) : Cell(); }

// "HBM[0:3], DDR[1]", as the linker takes them.
std::string MemoryRanges(const std::vector<std::string>& names) {
  std::vector<std::string> ranges;
  std::string expected;
  for (const std::string& name : names) {
    const size_t open = name.rfind('[');
    const std::optional<int64_t> number =
        open == std::string::npos ? std::nullopt
                                  : ParseInt(name.substr(open + 1, name.size() - open - 2));
    if (number && name == expected) {
      ranges.back().erase(ranges.back().find_first_of(":]", open)) += fmt::format(":{}]", *number);
    } else {
      ranges.push_back(name);
    }
    expected = number < INT32_MAX && number
                   ? fmt::format("{}[{}]", name.substr(0, open), *number + 1)
                   : "";
  }
  return fmt::format("{}", fmt::join(ranges, ", "));
}

void AddTrafficColumns(v1::Table& table) {
  for (const ColumnSpec& column : {ColumnSpec{"transfers", "Transfers"},
                                   {"total_mb", "Data", "MB"},
                                   {"rate_mb_s", "Rate", "MB/s"},
                                   {"bandwidth_pct", "Bandwidth use", "%"}})
    AddColumn(table, column);
}

std::vector<Cell> WithTraffic(std::vector<Cell> cells, const v1::Traffic& traffic) {
  cells.insert(cells.end(), {IfKnown(traffic.transfers() > 0, traffic.transfers()),
                             IfKnown(traffic.has_bytes(), traffic.bytes() / 1e6),
                             IfKnown(traffic.has_rate_mb_s(), traffic.rate_mb_s()),
                             IfKnown(traffic.has_bandwidth_pct(), traffic.bandwidth_pct())});
  return cells;
}

std::string EndText(const std::string& owner, const std::string& port) {
  return owner.empty() ? "outside" : owner + "/" + port;
}

class DiagramTableMaker {
 public:
  explicit DiagramTableMaker(bool names_designs) : names_designs_(names_designs) {
    for (v1::Table* table : {&ports_, &streams_, &host_}) AddTrafficColumns(*table);
    for (const ResourceKind& kind : kResourceKinds)
      AddColumn(unit_resources_, {kind.id, kind.title});
  }

  void AddHost(const v1::Diagram& diagram) {
    if (diagram.has_host_read()) Add(host_, WithTraffic({"read"}, diagram.host_read()));
    if (diagram.has_host_written()) Add(host_, WithTraffic({"write"}, diagram.host_written()));
  }

  void AddDesign(const v1::Design& design) {
    xclbin_ = names_designs_ ? design.xclbin() : "";
    std::map<std::string, std::set<std::string>> ports_of_memory;
    for (const v1::ComputeUnit& unit : design.compute_units()) AddUnit(unit, ports_of_memory);
    for (const v1::Stream& stream : design.streams()) {
      Add(streams_, WithTraffic({EndText(stream.source(), stream.source_port()),
                                 EndText(stream.target(), stream.target_port()),
                                 IfKnown(stream.has_stall_pct(), stream.stall_pct()),
                                 IfKnown(stream.has_starve_pct(), stream.starve_pct())},
                                stream.traffic()));
    }
    // A row stands for all the banks that are alike, as a card has dozens.
    const auto likeness = [&](const v1::Memory& memory) {
      return std::tuple(memory.kind(), memory.size_bytes(), memory.used(), memory.slr(),
                        ports_of_memory[memory.name()]);
    };
    for (auto first = design.memories().begin(); first != design.memories().end();) {
      const v1::Memory& memory = *first;
      std::vector<std::string> names;
      for (; first != design.memories().end() && likeness(*first) == likeness(memory); ++first)
        names.push_back(first->name());
      Add(memories_,
          {MemoryRanges(names), WordOf(memory.kind()),
           IfKnown(memory.has_size_bytes(), static_cast<double>(memory.size_bytes()) / (1 << 20)),
           memory.used() ? "yes" : "no", ports_of_memory[memory.name()].size(), memory.slr()});
    }
    for (const v1::DesignClock& clock : design.clocks()) {
      Add(clocks_, {clock.name(), IfKnown(clock.has_requested_mhz(), clock.requested_mhz()),
                    IfKnown(clock.has_achieved_mhz(), clock.achieved_mhz())});
    }
    for (const ResourceKind& kind : kResourceKinds) {
      const std::optional<double> used = kind.Of(design.used());
      const std::optional<double> available = kind.Of(design.available());
      if (!used && !available) continue;
      Add(resources_, {kind.title, used, kind.Of(design.used_by_platform()), available,
                       100 * used.value_or(NAN) / available.value_or(NAN)});
    }
  }

  Tables Take() && {
    Tables tables;
    for (v1::Table* table : {&units_, &ports_, &streams_, &host_, &memories_, &clocks_, &resources_,
                             &unit_resources_}) {
      if (!table->rows().empty()) *tables.Add() = std::move(*table);
    }
    return tables;
  }

 private:
  static v1::Table NewTable(std::string_view id, std::string_view title,
                            std::vector<ColumnSpec> columns) {
    columns.insert(columns.begin(), {"xclbin", "xclbin"});
    return MakeTable(id, title, v1::SOURCE_UNSPECIFIED, columns);
  }

  void Add(v1::Table& table, std::vector<Cell> cells) const {
    cells.insert(cells.begin(), xclbin_);
    AddRow(table, cells);
  }

  void AddUnit(const v1::ComputeUnit& unit,
               std::map<std::string, std::set<std::string>>& ports_of_memory) {
    Add(units_, {unit.name(), unit.kernel(), fmt::format("{}", fmt::join(unit.slrs(), " ")),
                 IfKnown(unit.has_clock_mhz(), unit.clock_mhz()),
                 IfKnown(unit.has_calls(), static_cast<double>(unit.calls())),
                 IfKnown(unit.has_total_ms(), unit.total_ms()),
                 IfKnown(unit.has_utilization_pct(), unit.utilization_pct())});
    std::vector<Cell> counts = {unit.name(), unit.resource_stage()};
    for (const ResourceKind& kind : kResourceKinds) counts.emplace_back(kind.Of(unit.resources()));
    if (unit.has_resources()) Add(unit_resources_, counts);

    // By port, and within that by the memories that the arguments share.
    std::map<std::string, std::map<std::string, std::vector<std::string>>> wiring;
    for (const v1::KernelArgument& argument : unit.arguments()) {
      if (argument.memories().empty()) continue;
      wiring[argument.port()]
            [MemoryRanges({argument.memories().begin(), argument.memories().end()})]
                .push_back(argument.name());
      for (const std::string& memory : argument.memories())
        ports_of_memory[memory].insert(unit.name() + "/" + argument.port());
    }
    for (const v1::KernelPort& port : unit.ports()) {
      if (port.kind() == v1::KERNEL_PORT_KIND_MEMORY) AddPort(unit, port, wiring[port.name()]);
    }
    if (wiring.contains("")) AddPort(unit, {}, wiring[""]);
  }

  void AddPort(const v1::ComputeUnit& unit, const v1::KernelPort& port,
               const std::map<std::string, std::vector<std::string>>& arguments_by_memory) {
    std::vector<std::string> arguments;
    std::vector<std::string> memories;
    for (const auto& [memory, names] : arguments_by_memory) {
      arguments.push_back(fmt::format("{}", fmt::join(names, ", ")));
      memories.push_back(memory);
    }
    const auto add = [&](const char* direction, const v1::Traffic& traffic) {
      Add(ports_, WithTraffic({port.name().empty() ? unit.name() : unit.name() + "/" + port.name(),
                               IfKnown(port.has_width_bits(), port.width_bits()),
                               fmt::format("{}", fmt::join(arguments, "; ")),
                               fmt::format("{}", fmt::join(memories, "; ")), direction},
                              traffic));
    };
    if (port.has_read()) add("read", port.read());
    if (port.has_written()) add("write", port.written());
    if (!port.has_read() && !port.has_written()) add("", {});
  }

  bool names_designs_;
  std::string xclbin_;
  v1::Table units_ = NewTable("compute_units", "Compute units",
                              {{"compute_unit", "Compute unit"},
                               {"kernel", "Kernel"},
                               {"slr", "SLR"},
                               {"clock_mhz", "Clock", "MHz"},
                               {"calls", "Calls"},
                               {"total_ms", "Total", "ms"},
                               {"utilization_pct", "Use", "%"}});
  v1::Table ports_ = NewTable("ports", "Memory ports",
                              {{"port", "Port"},
                               {"width_bits", "Width", "bits"},
                               {"arguments", "Arguments"},
                               {"memory", "Memory"},
                               {"direction", "Direction"}});
  v1::Table streams_ = NewTable("streams", "Streams",
                                {{"source", "From"},
                                 {"target", "To"},
                                 {"stall_pct", "Stalled", "%"},
                                 {"starve_pct", "Starved", "%"}});
  v1::Table host_ = NewTable("host_transfers", "Host", {{"direction", "Direction"}});
  v1::Table memories_ = NewTable("memories", "Memories",
                                 {{"memory", "Memory"},
                                  {"kind", "Kind"},
                                  {"size_mib", "Size of each", "MiB"},
                                  {"used", "Used"},
                                  {"ports", "Ports"},
                                  {"slr", "SLR"}});
  v1::Table clocks_ = NewTable("clocks", "Clocks",
                               {{"clock", "Clock"},
                                {"requested_mhz", "Requested", "MHz"},
                                {"achieved_mhz", "Achieved", "MHz"}});
  v1::Table resources_ = NewTable("resources", "Resources",
                                  {{"resource", "Resource"},
                                   {"used", "Compute units"},
                                   {"used_by_platform", "Platform"},
                                   {"available", "Available"},
                                   {"used_pct", "Units' share", "%"}});
  v1::Table unit_resources_ = NewTable("cu_resources", "Resources of compute units",
                                       {{"compute_unit", "Compute unit"}, {"stage", "Stage"}});
};

}  // namespace

Tables MakeDiagramTables(const v1::Diagram& diagram) {
  DiagramTableMaker maker(diagram.designs_size() > 1);
  maker.AddHost(diagram);
  for (const v1::Design& design : diagram.designs()) maker.AddDesign(design);
  return std::move(maker).Take();
}

}  // namespace fabscope
