// Who lies at the far end of a port of an AI Engine's graph.
#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/array.pb.h"

namespace fabscope {

struct FarEnd {
  // The net that reaches it.
  int net = 0;
  int port = 0;
};

class GraphRoutes {
 public:
  // The graph must outlive this.
  explicit GraphRoutes(const v1::Graph& graph);

  const v1::Graph& graph() const { return graph_; }
  const v1::GraphNode& NodeOf(int port) const { return graph_.nodes(graph_.ports(port).node()); }
  const std::vector<int>& PortsOf(int node) const { return ports_of_nodes_[node]; }
  const std::vector<int>& NetsOf(int port) const { return nets_of_ports_[port]; }

  // Seeing through routers, unless one passes nothing on. `route` gets every net on the way.
  std::vector<FarEnd> FarEnds(int port, std::vector<int>* route = nullptr) const;

  // Such as "the host" or "mean (1,2) and 5 other kernels". Empty if the port has no net.
  std::string FarEndText(int port) const;

  // By node: whether data flows to it from `node`, or from it to `node`, within the array.
  std::vector<bool> JoinedTo(int node) const;

 private:
  const v1::Graph& graph_;
  std::vector<std::vector<int>> ports_of_nodes_;
  std::vector<std::vector<int>> nets_of_ports_;
};

}  // namespace fabscope
