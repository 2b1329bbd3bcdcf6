#include "server/analysis/stalls/pace_text.h"

#include <fmt/format.h>

#include "present/figures.h"
#include "server/analysis/stalls/waits.h"

namespace fabscope::stalls {

std::string CyclesText(double cycles, const stored::v1::Array& array) {
  std::string text = DurationText(cycles, v1::TIME_UNIT_CYCLES);
  if (array.clock_mhz() > 0)
    text += fmt::format(" ({})", DurationText(1000 * cycles / array.clock_mhz()));
  return text;
}

std::string ShareText(double pct) {
  return fmt::format("{:.{}f} %", pct, pct < 10 || pct > 99 ? 1 : 0);
}

std::string MainWaitText(const GraphRoutes& routes, const CoreWork& work) {
  const int port = work.MainPort();
  if (port == kUnknownPort) return "";
  const PortWaits& waits = work.waits.at(port);
  const bool is_most =
      2 * (waits.steady - waits.paused) > work.unpaused_cycles.at(v1::STALL_KIND_LOCK);
  return fmt::format(", {} for {}", is_most ? "mostly" : "longest", FifoWaitText(routes, port));
}

std::string FixOfMainWait(const GraphRoutes& routes, const CoreWork& work) {
  const int port = work.MainPort();
  if (port == kUnknownPort) return "";
  const v1::GraphPort& own = routes.graph().ports(port);
  const std::vector<FarEnd> ends = routes.FarEnds(port);
  const auto reaches = [&](v1::NodeKind kind) {
    return std::ranges::any_of(
        ends, [&](const FarEnd& end) { return routes.NodeOf(end.port).kind() == kind; });
  };
  constexpr const char* kOnDepth = "A deeper FIFO helps only if the waits come in bursts.";
  if (reaches(v1::NODE_KIND_KERNEL)) {
    return fmt::format(
        "Look at {}: speed up what is slow there, or trace it to see what it waits for "
        "in turn. {}",
        routes.FarEndText(port), kOnDepth);
  }
  if (!reaches(v1::NODE_KIND_INTERFACE)) return kOnDepth;
  std::string fix = fmt::format(
      "Move less data {} main memory, or spread it over more channels; the trace cannot show why "
      "that way is slow. {}",
      own.output() ? "to" : "from", kOnDepth);
  if (!own.output() &&
      routes.NetsOf(routes.graph().nets(routes.NetsOf(port).front()).source()).size() > 1)
    fix += " It is a broadcast, which the slowest of its consumers holds up too.";
  return fix;
}

std::string NoVectorText(const CoreWork& work) {
  if (work.vector_pct != 0) return "";
  return "shows no vector arithmetic, so it is scalar code unless it only copies or fills";
}

}  // namespace fabscope::stalls
