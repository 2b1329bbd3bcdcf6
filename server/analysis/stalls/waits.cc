#include "server/analysis/stalls/waits.h"

#include <fmt/format.h>

namespace fabscope::stalls {

std::string FifoWaitText(const GraphRoutes& routes, int port) {
  const v1::GraphPort& own = routes.graph().ports(port);
  const std::string far = routes.FarEndText(port);
  const std::string whose =
      far.empty() ? ""
                  : fmt::format(", which is {} by {}", own.output() ? "emptied" : "filled", far);
  return fmt::format("{} in the FIFO {}{}", own.output() ? "room" : "data", own.fifo(), whose);
}

WaitFinder::WaitFinder(const stored::v1::Array& array, ArrayState& state)
    : graph_(array.graph()), generation_(array.generation()), state_(state), routes_(graph_) {
  for (int i = 0; i < graph_.nodes_size(); ++i) {
    if (graph_.nodes(i).has_tile()) nodes_of_tiles_[KeyOf(graph_.nodes(i).tile())].push_back(i);
  }
}

std::vector<int> WaitFinder::NodesOn(const TileKey& tile) const {
  return nodes_of_tiles_.contains(tile) ? nodes_of_tiles_.at(tile) : std::vector<int>();
}

std::string WaitFinder::NameOf(const TileKey& tile) const {
  if (!nodes_of_tiles_.contains(tile)) return "tile " + TextOf(tile);
  std::vector<std::string_view> names;
  for (const int node : nodes_of_tiles_.at(tile)) names.push_back(graph_.nodes(node).name());
  return fmt::format("{}", fmt::join(names, " + "));
}

// In the first generation, a core's own memory lies east of it in even rows and west in odd ones.
std::optional<TileKey> WaitFinder::MemoryToward(const stored::v1::CoreState& core) const {
  const auto [column, row] = KeyOf(core.tile());
  const int own_is_west = generation_ <= 1 && row % 2 == 1 ? 1 : 0;
  const std::map<std::string_view, TileKey> memories = {{"S", {column, row - 1}},
                                                        {"N", {column, row + 1}},
                                                        {"W", {column - 1 + own_is_west, row}},
                                                        {"E", {column + own_is_west, row}}};
  return memories.contains(core.place()) ? std::optional(memories.at(core.place())) : std::nullopt;
}

stored::v1::LockState WaitFinder::StateOf(const v1::GraphBuffer& buffer) {
  return buffer.locks_size() == 1 ? state_.LockAt(KeyOf(buffer.tile()), buffer.locks(0))
                                  : stored::v1::LOCK_STATE_UNSPECIFIED;
}

WaitFinder::Ports WaitFinder::LockedPorts(const stored::v1::CoreState& core,
                                          const std::vector<int>& buffer_ports) {
  const std::optional<TileKey> memory = MemoryToward(core);
  Ports waiting{.are_all_needed = true};
  std::vector<int> in_memory;
  for (const int index : buffer_ports) {
    const v1::GraphPort& port = graph_.ports(index);
    bool is_there = false;
    bool is_ready = false;
    bool is_known = true;
    for (const v1::GraphBuffer& buffer : port.buffers()) {
      const bool here = !memory || KeyOf(buffer.tile()) == *memory;
      if (here && memory && core.has_lock() && std::ranges::count(buffer.locks(), core.lock()) > 0)
        return {{index}, true};
      const stored::v1::LockState state = StateOf(buffer);
      is_there = is_there || here;
      is_known = is_known && state != stored::v1::LOCK_STATE_UNSPECIFIED;
      const bool is_writers = state == stored::v1::LOCK_STATE_RELEASED_FOR_WRITE ||
                              state == stored::v1::LOCK_STATE_ACQUIRED_FOR_WRITE;
      is_ready =
          is_ready || (state != stored::v1::LOCK_STATE_UNSPECIFIED && is_writers == port.output());
    }
    if (is_there) in_memory.push_back(index);
    if (!is_there || is_ready) continue;
    waiting.indices.push_back(index);
    waiting.are_all_needed = waiting.are_all_needed && is_known;
  }
  return waiting.indices.empty() ? Ports{in_memory} : waiting;
}

WaitFinder::Ports WaitFinder::StalledPorts(const stored::v1::CoreState& core) {
  const std::map<v1::StallKind, v1::PortKind> kinds = {
      {v1::STALL_KIND_LOCK, v1::PORT_KIND_BUFFER},
      {v1::STALL_KIND_STREAM, v1::PORT_KIND_STREAM},
      {v1::STALL_KIND_CASCADE, v1::PORT_KIND_CASCADE}};
  if (core.has_port()) return {{core.port()}, true};
  Ports ports;
  if (!kinds.contains(core.stall()) || !nodes_of_tiles_.contains(KeyOf(core.tile()))) return ports;
  for (const int node : nodes_of_tiles_.at(KeyOf(core.tile()))) {
    std::ranges::copy_if(routes_.PortsOf(node), std::back_inserter(ports.indices), [&](int port) {
      return graph_.ports(port).kind() == kinds.at(core.stall());
    });
  }
  if (core.stall() == v1::STALL_KIND_LOCK) {
    ports = LockedPorts(core, ports.indices);
  } else if (!core.place().empty()) {
    std::erase_if(ports.indices, [&](int index) {
      const v1::GraphPort& port = graph_.ports(index);
      return port.output() != core.place().starts_with('M') ||
             (!port.channel().empty() && port.channel() != core.place());
    });
  }
  ports.are_all_needed = ports.are_all_needed || ports.indices.size() == 1;
  return ports;
}

bool WaitFinder::IsStalledOn(int port) {
  const v1::GraphNode& node = graph_.nodes(graph_.ports(port).node());
  const std::optional<stored::v1::CoreState> core =
      node.has_tile() ? state_.CoreAt(KeyOf(node.tile())) : std::nullopt;
  if (!core) return false;
  const Ports ports = StalledPorts(*core);
  return ports.are_all_needed && std::ranges::count(ports.indices, port) > 0;
}

WaitEdge WaitFinder::Describe(const stored::v1::CoreState& core, int port_index, int net,
                              int far_port) {
  const v1::GraphPort& port = graph_.ports(port_index);
  WaitEdge edge{.awaited = &graph_.nodes(graph_.ports(far_port).node()), .writes = port.output()};
  v1::Wait& wait = edge.wait;
  wait.set_waiter(graph_.nodes(port.node()).name());
  wait.set_awaited(edge.awaited->name());
  *wait.mutable_tile() = core.tile();
  wait.set_kind(core.stall());
  wait.set_port(port.title());
  wait.set_far_port(graph_.ports(far_port).title());
  wait.set_net(net);
  if (core.stall() != v1::STALL_KIND_LOCK) {
    wait.set_text(fmt::format(fmt::runtime(edge.writes ? "{} cannot write to {}, which is full"
                                                       : "{} cannot read from {}, which is empty"),
                              wait.waiter(), wait.far_port()));
    return edge;
  }
  if (!port.fifo().empty()) {
    std::vector<int> route;
    routes_.FarEnds(port_index, &route);
    wait.mutable_route()->Add(route.begin(), route.end());
    wait.set_buffer(port.fifo());
    wait.set_text(fmt::format("{} waits for {}", wait.waiter(), FifoWaitText(routes_, port_index)));
    return edge;
  }
  const stored::v1::LockState taken = edge.writes ? stored::v1::LOCK_STATE_ACQUIRED_FOR_READ
                                                  : stored::v1::LOCK_STATE_ACQUIRED_FOR_WRITE;
  const auto held = std::ranges::find_if(
      port.buffers(), [&](const v1::GraphBuffer& buffer) { return StateOf(buffer) == taken; });
  if (!port.buffers().empty())
    wait.set_buffer((held != port.buffers().end() ? *held : port.buffers(0)).name());
  if (held != port.buffers().end())
    wait.set_holder(port.dma_channel().empty() ? wait.awaited() : "DMA " + port.dma_channel());
  wait.set_text(fmt::format(
      "{} waits for its {} buffer {} ({}), {}", wait.waiter(), edge.writes ? "output" : "input",
      wait.buffer(), wait.port(),
      wait.holder() == wait.awaited()
          ? fmt::format("whose lock {} holds", wait.holder())
          : fmt::format("which {} must {} first", wait.awaited(), edge.writes ? "empty" : "fill")));
  return edge;
}

std::vector<WaitEdge> WaitFinder::WaitsOf(const stored::v1::CoreState& core, bool even_in_passing) {
  const Ports ports = StalledPorts(core);
  std::vector<WaitEdge> edges;
  for (const int port : ports.indices) {
    std::vector<FarEnd> ends = routes_.FarEnds(port);
    // Both ends of one net cannot wait for each other, but a source can be held up by another
    // branch.
    std::erase_if(ends, [&](const auto& end) {
      return (graph_.ports(port).output() || routes_.NetsOf(end.port).size() == 1) &&
             IsStalledOn(end.port);
    });
    if (ends.empty() && even_in_passing) ends = routes_.FarEnds(port);
    // Among the branches of a multicast, a kernel is likelier to be full than the fabric.
    const auto is_kernel = [&](const auto& end) {
      return graph_.nodes(graph_.ports(end.port).node()).has_tile();
    };
    if (std::ranges::any_of(ends, is_kernel)) std::erase_if(ends, std::not_fn(is_kernel));
    for (const auto& [net, far_port] : ends) {
      WaitEdge& edge = edges.emplace_back(Describe(core, port, net, far_port));
      // Of a FIFO's several far ends, any one may be the cause.
      edge.port_is_known = ports.are_all_needed && !(core.has_port() && ends.size() > 1);
      edge.wait.set_inferred(!ports.are_all_needed || ends.size() > 1);
    }
  }
  return edges;
}

}  // namespace fabscope::stalls
