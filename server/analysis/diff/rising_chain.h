#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace fabscope::diff {

// The longest chain of points in which both `base` and `candidate` rise strictly.
template <typename Point>
std::vector<Point> LongestRisingChain(std::vector<Point> points) {
  // Falling among equal bases, so that at most one of those is taken.
  std::ranges::sort(points, [](const Point& a, const Point& b) {
    return a.base != b.base ? a.base < b.base : a.candidate > b.candidate;
  });
  constexpr size_t kNone = SIZE_MAX;
  // By length: the chain that ends lowest.
  std::vector<size_t> last_points;
  std::vector<size_t> previous(points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    const auto place =
        std::ranges::lower_bound(last_points, points[i].candidate, {},
                                 [&](size_t point) { return points[point].candidate; });
    previous[i] = place == last_points.begin() ? kNone : place[-1];
    (place == last_points.end() ? last_points.emplace_back() : *place) = i;
  }
  std::vector<Point> chain;
  for (size_t i = last_points.empty() ? kNone : last_points.back(); i != kNone; i = previous[i])
    chain.push_back(points[i]);
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace fabscope::diff
