#include "server/analysis/timeline/track_tree.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace fabscope {

std::vector<TrackId> TracksInTreeOrder(const Profile& profile) {
  // Nodes are numbered as they appear, and found by their parent and label.
  std::map<std::pair<size_t, std::string_view>, size_t> nodes;
  std::vector<std::vector<size_t>> routes;
  for (const v1::Track& track : profile.tracks()) {
    std::vector<size_t>& route = routes.emplace_back(1);
    for (const std::string& label : track.path()) {
      route.push_back(nodes.try_emplace({route.back(), label}, nodes.size() + 1).first->second);
    }
  }
  std::vector<TrackId> order(routes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](TrackId a, TrackId b) { return routes[a] < routes[b]; });
  return order;
}

}  // namespace fabscope
