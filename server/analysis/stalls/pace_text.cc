#include "server/analysis/stalls/pace_text.h"

#include <numeric>
#include <set>

#include <fmt/format.h>

#include "present/figures.h"
#include "server/analysis/stalls/waits.h"

namespace fabscope::stalls {
namespace {

constexpr const char* kOnDepth = "A deeper FIFO helps only if the waits come in bursts.";

const CoreWork* WorkOfNode(const v1::GraphNode& node, const WorkByTile& traced) {
  const auto found = node.has_tile() ? traced.find(KeyOf(node.tile())) : traced.end();
  return found == traced.end() || !found->second->WaitingPct() ? nullptr : found->second;
}

bool IsBusy(const CoreWork& work) { return work.WaitingPct() <= kRarelyWaitsPct; }

// The other kernels that the far ends of a port serve too.
std::set<int> SiblingsOf(const GraphRoutes& routes, int port) {
  std::set<int> nodes;
  for (const FarEnd& end : routes.FarEnds(port)) {
    for (const FarEnd& back : routes.FarEnds(end.port)) {
      if (routes.NodeOf(back.port).kind() == v1::NODE_KIND_KERNEL)
        nodes.insert(routes.graph().ports(back.port).node());
    }
  }
  nodes.erase(routes.graph().ports(port).node());
  return nodes;
}

// For a wait whose far end is not one traced core.
std::string FixAtFarEnd(const GraphRoutes& routes, int port) {
  const std::vector<FarEnd> ends = routes.FarEnds(port);
  const auto reaches = [&](v1::NodeKind kind) {
    return std::ranges::any_of(
        ends, [&](const FarEnd& end) { return routes.NodeOf(end.port).kind() == kind; });
  };
  if (reaches(v1::NODE_KIND_KERNEL)) {
    return fmt::format(
        "Look at {}: speed up what is slow there, or find what it waits for in turn. {}",
        routes.FarEndText(port), kOnDepth);
  }
  if (!reaches(v1::NODE_KIND_INTERFACE)) return kOnDepth;
  return fmt::format(
      "Move less data {} main memory, or spread it over more channels; the trace cannot show why "
      "that way is slow. {}{}",
      routes.graph().ports(port).output() ? "to" : "from", kOnDepth,
      SiblingsOf(routes, port).empty()
          ? ""
          : " Other cores share that way, and the slowest of them holds it up too.");
}

std::string FollowToCause(const GraphRoutes& routes, const CoreWork& first,
                          const WorkByTile& traced) {
  std::set<const CoreWork*> seen = {&first};
  std::string way;
  for (const CoreWork* work = &first;;) {
    if (const std::optional<int> sibling = SlowerSibling(routes, *work, traced))
      return fmt::format("{}Speed up {}, which is slower and shares that way.", way,
                         routes.graph().nodes(*sibling).name());
    const std::vector<FarEnd> ends = routes.FarEnds(work->MainPort());
    const CoreWork* next =
        ends.size() == 1 ? WorkOfNode(routes.NodeOf(ends.front().port), traced) : nullptr;
    if (next != nullptr && IsBusy(*next))
      return fmt::format("{}Speed up {}, which rarely waits itself.", way,
                         routes.FarEndText(work->MainPort()));
    if (next == nullptr || next->MainPort() == kUnknownPort || !seen.insert(next).second)
      return way + FixAtFarEnd(routes, work->MainPort());
    way = fmt::format("Further on, {} waits for {}. ", routes.FarEndText(work->MainPort()),
                      FifoWaitText(routes, next->MainPort()));
    work = next;
  }
}

int64_t CyclesIn(const FunctionTime& function) {
  return std::reduce(function.cycles_of_calls.begin(), function.cycles_of_calls.end());
}

}  // namespace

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

std::optional<int> SlowerSibling(const GraphRoutes& routes, const CoreWork& work,
                                 const WorkByTile& traced) {
  constexpr double kClearlySlower = 1.1;
  if (work.MainPort() == kUnknownPort || !work.iterations.KernelCycles()) return std::nullopt;
  std::optional<int> slowest;
  double most_cycles = kClearlySlower * *work.iterations.KernelCycles();
  for (const int node : SiblingsOf(routes, work.MainPort())) {
    const CoreWork* other = WorkOfNode(routes.graph().nodes(node), traced);
    if (other == nullptr || !IsBusy(*other) || other->iterations.KernelCycles() <= most_cycles)
      continue;
    slowest = node;
    most_cycles = *other->iterations.KernelCycles();
  }
  return slowest;
}

std::string FixOfMainWait(const GraphRoutes& routes, const CoreWork& work,
                          const WorkByTile& traced) {
  if (work.MainPort() == kUnknownPort) return "";
  std::string fix = FollowToCause(routes, work, traced);
  if (2 * work.gap_cycles <= work.unpaused_cycles.at(v1::STALL_KIND_LOCK)) return fix;
  return fmt::format(
      "Most of the waiting is in {} long gaps. If those lie between launches, the design is not at "
      "fault. Otherwise: {}",
      work.gaps, fix);
}

const FunctionTime* MainScalarFunction(const CoreWork& work) {
  const auto found = std::ranges::find_if(work.functions, [&](const FunctionTime& function) {
    return function.vector_cycles == 0 && 2 * CyclesIn(function) > work.kernel_cycles;
  });
  return found == work.functions.end() || work.vector_pct == 0 ? nullptr : &*found;
}

std::string NoVectorText(const CoreWork& work) {
  constexpr const char* kScalar =
      "shows no vector arithmetic, so it is scalar code unless it only copies or fills";
  const FunctionTime* function = MainScalarFunction(work);
  if (function == nullptr) return work.vector_pct == 0 ? kScalar : "";
  return fmt::format("spends {} of its time in {}, which {}",
                     ShareText(100 * static_cast<double>(CyclesIn(*function)) /
                               static_cast<double>(work.kernel_cycles)),
                     function->name, kScalar);
}

}  // namespace fabscope::stalls
