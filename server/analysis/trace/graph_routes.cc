#include "server/analysis/trace/graph_routes.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"

namespace fabscope {

GraphRoutes::GraphRoutes(const v1::Graph& graph)
    : graph_(graph), ports_of_nodes_(graph.nodes_size()), nets_of_ports_(graph.ports_size()) {
  for (int i = 0; i < graph.ports_size(); ++i) ports_of_nodes_[graph.ports(i).node()].push_back(i);
  for (int i = 0; i < graph.nets_size(); ++i) {
    for (const int port : {graph.nets(i).source(), graph.nets(i).target()})
      nets_of_ports_[port].push_back(i);
  }
}

std::vector<FarEnd> GraphRoutes::FarEnds(int port, std::vector<int>* route) const {
  const bool outward = graph_.ports(port).output();
  const auto leads_on = [&](int next) { return graph_.ports(next).output() == outward; };
  std::vector<FarEnd> ends;
  std::set<int> routers;
  for (std::vector<int> open = {port}; !open.empty();) {
    const int near = open.back();
    open.pop_back();
    for (const int net : nets_of_ports_[near]) {
      if (route != nullptr) route->push_back(net);
      const int far = outward ? graph_.nets(net).target() : graph_.nets(net).source();
      const int node = graph_.ports(far).node();
      if (routers.contains(node)) continue;
      if (NodeOf(far).kind() == v1::NODE_KIND_ROUTER &&
          std::ranges::any_of(ports_of_nodes_[node], leads_on)) {
        routers.insert(node);
        std::ranges::copy_if(ports_of_nodes_[node], std::back_inserter(open), leads_on);
      } else {
        ends.push_back({net, far});
      }
    }
  }
  return ends;
}

std::string GraphRoutes::FarEndText(int port) const {
  std::set<int> inside;
  bool reaches_host = false;
  for (const FarEnd& end : FarEnds(port)) {
    if (NodeOf(end.port).kind() == v1::NODE_KIND_INTERFACE) {
      reaches_host = true;
    } else {
      inside.insert(graph_.ports(end.port).node());
    }
  }
  std::vector<std::string> names;
  if (!inside.empty()) names.push_back(graph_.nodes(*inside.begin()).name());
  if (inside.size() > 1) names.push_back(Counted(std::ssize(inside) - 1, "other kernel"));
  if (reaches_host) names.emplace_back("the host");
  return fmt::format("{}", fmt::join(names, " and "));
}

std::vector<bool> GraphRoutes::JoinedTo(int node) const {
  std::vector<bool> joined(graph_.nodes_size());
  for (const bool outward : {true, false}) {
    std::set<int> seen = {node};
    for (std::vector<int> open = {node}; !open.empty();) {
      const std::vector<int>& ports = ports_of_nodes_[open.back()];
      open.pop_back();
      for (const int port : ports) {
        if (graph_.ports(port).output() != outward) continue;
        for (const FarEnd& end : FarEnds(port)) {
          const int next = graph_.ports(end.port).node();
          joined[next] = true;
          if (NodeOf(end.port).kind() != v1::NODE_KIND_INTERFACE && seen.insert(next).second)
            open.push_back(next);
        }
      }
    }
  }
  return joined;
}

}  // namespace fabscope
