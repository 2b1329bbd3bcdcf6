#include "client/cli/render/diagram_dot.h"

#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"

namespace fabscope::cli {
namespace {

using Lines = std::vector<std::string>;

// Graphviz reads backslashes and HTML entities even in a quoted string.
std::string DotLabel(const Lines& lines) {
  Lines escaped;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    escaped.push_back(
        absl::StrReplaceAll(Printable(line), {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}}));
  }
  return fmt::format("label=\"{}\"", fmt::join(escaped, "\\n"));
}

std::string TrafficLine(std::string_view verb, const v1::Traffic& traffic) {
  if (traffic.transfers() == 0) return "";
  return fmt::format(
      "{} {}{}", verb,
      traffic.has_bytes() ? ByteSize(std::llround(traffic.bytes()))
                          : Rounded(traffic.transfers()) + " times",
      traffic.has_rate_mb_s() ? fmt::format(" at {} MB/s", Rounded(traffic.rate_mb_s())) : "");
}

std::string ResourceLine(const v1::Resources& used, const v1::Resources& available = {}) {
  Lines parts;
  for (int i = 0; i < v1::Resources::descriptor()->field_count(); ++i) {
    const auto* field = v1::Resources::descriptor()->field(i);
    const double count = v1::Resources::GetReflection()->GetDouble(used, field);
    const double room = v1::Resources::GetReflection()->GetDouble(available, field);
    if (count <= 0) continue;
    parts.push_back(
        fmt::format("{} {}{}", Rounded(count), absl::AsciiStrToUpper(field->name()),
                    room > 0 ? fmt::format(" ({} %)", Rounded(100 * count / room)) : ""));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string MemorySize(const v1::Memory& memory) {
  if (!memory.has_size_bytes()) return "";
  const int64_t kib = memory.size_bytes() >> 10;
  if (kib % (1 << 20) == 0) return fmt::format("{} GiB", kib >> 20);
  return kib % 1024 == 0 ? fmt::format("{} MiB", kib >> 10) : fmt::format("{} KiB", kib);
}

// Nodes have numbers for ids, so that no name of the user's is ever one.
class DotWriter {
 public:
  std::string Write(const v1::Diagram& diagram, bool with_unused_memory) && {
    text_ =
        "digraph fabscope {\nrankdir=LR; fontname=Helvetica;\n"
        "node [shape=box, style=filled, fontname=Helvetica, fontsize=11];\n"
        "edge [fontname=Helvetica, fontsize=10];\n";
    host_ = Node({"Host", TrafficLine("writes", diagram.host_written()),
                  TrafficLine("reads", diagram.host_read())},
                 "fillcolor=gray90");
    for (const v1::Design& design : diagram.designs()) WriteDesign(design, with_unused_memory);
    return text_ + edges_ + "}\n";
  }

 private:
  int Node(const Lines& lines, std::string_view look) {
    text_ += fmt::format("n{} [{}, {}];\n", ++nodes_, DotLabel(lines), look);
    return nodes_;
  }

  void Edge(int from, int to, const Lines& lines, std::string_view look) {
    edges_ += fmt::format("n{} -> n{} [{}, {}];\n", from, to, DotLabel(lines), look);
  }

  void BeginCluster(const Lines& lines) {
    text_ += fmt::format("subgraph cluster{} {{\n{};\n", ++nodes_, DotLabel(lines));
  }

  void WriteDesign(const v1::Design& design, bool with_unused_memory) {
    memories_.clear();
    units_.clear();
    Lines clocks;
    for (const v1::DesignClock& clock : design.clocks()) {
      if (clock.has_achieved_mhz())
        clocks.push_back(fmt::format("{}: {} MHz", clock.name(), Rounded(clock.achieved_mhz())));
    }
    clocks.insert(clocks.begin(),
                  {TitleOfDesign(design), ResourceLine(design.used(), design.available())});
    BeginCluster(clocks);
    for (const v1::Memory& memory : design.memories()) {
      if (!memory.used() && !with_unused_memory) continue;
      memories_[memory.name()] = Node(
          {memory.name(), MemorySize(memory)},
          memory.used() ? "shape=cylinder, fillcolor=moccasin" : "shape=cylinder, style=dashed");
      if (memory.used()) Edge(host_, memories_[memory.name()], {}, "dir=none, color=gray60");
    }
    for (const v1::ComputeUnit& unit : design.compute_units()) WriteUnit(unit);
    for (const v1::Stream& stream : design.streams()) {
      const int source = EndOfStream(stream.source());
      Edge(source, EndOfStream(stream.target()),
           {fmt::format("{} → {}", stream.source_port(), stream.target_port()),
            TrafficLine("carries", stream.traffic())},
           "color=darkgreen, penwidth=2");
    }
    text_ += "}\n";
  }

  void WriteUnit(const v1::ComputeUnit& unit) {
    const int node = units_[unit.name()] =
        Node({unit.name(), "kernel " + unit.kernel(),
              unit.has_clock_mhz() ? Rounded(unit.clock_mhz()) + " MHz" : "",
              unit.has_calls() ? fmt::format("{}, {}", Counted(unit.calls(), "call"),
                                             DurationText(1e6 * unit.total_ms()))
                               : "",
              unit.has_utilization_pct() ? fmt::format("{} % busy", Rounded(unit.utilization_pct()))
                                         : "",
              ResourceLine(unit.resources())},
             "fillcolor=lightskyblue");
    // By port, then by memory.
    std::map<std::string, std::map<std::string, Lines>> wiring;
    for (const v1::KernelArgument& argument : unit.arguments()) {
      for (const std::string& memory : argument.memories())
        wiring[argument.port()][memory].push_back(argument.name());
    }
    for (const auto& [name, arguments_by_memory] : wiring) {
      const auto found = std::ranges::find(unit.ports(), name, &v1::KernelPort::name);
      int end = node;
      if (found != unit.ports().end()) {
        end = Node(
            {found->has_width_bits() ? fmt::format("{}, {} bits", name, found->width_bits()) : name,
             TrafficLine("reads", found->read()), TrafficLine("writes", found->written())},
            "style=\"filled,rounded\", fillcolor=aliceblue");
        Edge(end, node, {}, "dir=none");
      }
      for (const auto& [memory, arguments] : arguments_by_memory) {
        if (!memories_.contains(memory)) memories_[memory] = Node({memory}, "shape=cylinder");
        Edge(memories_[memory], end, {fmt::format("{}", fmt::join(arguments, ", "))}, "dir=none");
      }
    }
  }

  int EndOfStream(const std::string& name) {
    if (name.empty()) return host_;
    if (!units_.contains(name)) units_[name] = Node({name}, "fillcolor=gray90");
    return units_[name];
  }

  std::string text_;
  // Written last, since an edge inside a cluster would pull the host into it.
  std::string edges_;
  int nodes_ = 0;
  int host_ = 0;
  std::map<std::string, int> memories_;
  std::map<std::string, int> units_;
};

}  // namespace

std::string TitleOfDesign(const v1::Design& design) {
  return fmt::format("{}{}{}", design.xclbin(),
                     design.platform().empty() ? "" : " on " + design.platform(),
                     design.part().empty() ? "" : " (" + design.part() + ")");
}

std::string DotOfDiagram(const v1::Diagram& diagram, bool with_unused_memory) {
  return DotWriter().Write(diagram, with_unused_memory);
}

}  // namespace fabscope::cli
