// Who a stalled core waits for: the edges of the wait-for graph.
#pragma once

#include "fabscope/v1/stall.pb.h"
#include "server/analysis/stalls/array_state.h"
#include "server/analysis/trace/graph_routes.h"

namespace fabscope::stalls {

struct WaitEdge {
  v1::Wait wait;
  // Points into the graph.
  const v1::GraphNode* awaited = nullptr;
  bool writes = false;
  // The core needs this very port, rather than one of several that the files allow.
  bool port_is_known = false;
};

// Such as "data in the FIFO in, which the host fills".
std::string FifoWaitText(const GraphRoutes& routes, int port);

class WaitFinder {
 public:
  // Both must outlive this.
  WaitFinder(const stored::v1::Array& array, ArrayState& state);

  bool has_graph() const { return !graph_.nets().empty(); }
  const GraphRoutes& routes() const { return routes_; }
  // Indices into the graph; empty if it has no kernel there.
  std::vector<int> NodesOn(const TileKey& tile) const;
  // The kernels on a tile, or else the tile.
  std::string NameOf(const TileKey& tile) const;

  // None if the graph does not show any. A wait for data that is on its way counts only
  // `even_in_passing`.
  std::vector<WaitEdge> WaitsOf(const stored::v1::CoreState& core, bool even_in_passing = false);

 private:
  struct Ports {
    std::vector<int> indices;
    bool are_all_needed = false;
  };

  Ports StalledPorts(const stored::v1::CoreState& core);
  Ports LockedPorts(const stored::v1::CoreState& core, const std::vector<int>& buffer_ports);
  std::optional<TileKey> MemoryToward(const stored::v1::CoreState& core) const;
  // The state of a buffer's lock, where it has one that tells.
  stored::v1::LockState StateOf(const v1::GraphBuffer& buffer);
  bool IsStalledOn(int port);
  WaitEdge Describe(const stored::v1::CoreState& core, int port, int net, int far_port);

  const v1::Graph& graph_;
  int32_t generation_;
  ArrayState& state_;
  std::map<TileKey, std::vector<int>> nodes_of_tiles_;
  GraphRoutes routes_;
};

}  // namespace fabscope::stalls
