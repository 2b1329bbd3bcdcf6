#include "server/analysis/history/segments.h"

#include <algorithm>
#include <cmath>

namespace fabscope::history {
namespace {

constexpr size_t kShortestSegment = 4;
constexpr size_t kShortestLastSegment = 2;
constexpr size_t kShortestSlope = 6;

// Fits any stretch of a series in constant time.
class LineFitter {
 public:
  explicit LineFitter(std::span<const double> values) : origin_(values.front()), sums_(1) {
    for (size_t i = 0; i < values.size(); ++i) {
      const double value = values[i] - origin_;
      const Sums before = sums_.back();
      sums_.push_back({.plain = before.plain + value,
                       .squared = before.squared + value * value,
                       .by_index = before.by_index + value * static_cast<double>(i)});
    }
  }

  Segment Level(size_t first, size_t end) const {
    const double sum = sums_[end].plain - sums_[first].plain;
    const double mean = sum / static_cast<double>(end - first);
    const double squares = sums_[end].squared - sums_[first].squared - sum * mean;
    return {.first = first, .end = end, .mean = origin_ + mean, .squares = squares};
  }

  Segment Sloped(Segment level) const {
    const auto count = static_cast<double>(level.size());
    const double middle = static_cast<double>(level.first + level.end - 1) / 2;
    const Sums& low = sums_[level.first];
    const Sums& high = sums_[level.end];
    const double products = high.by_index - low.by_index - middle * (high.plain - low.plain);
    level.slope = products / (count * (count * count - 1) / 12);
    level.squares -= level.slope * products;
    return level;
  }

 private:
  struct Sums {
    double plain = 0;
    double squared = 0;
    double by_index = 0;
  };

  // Taken off every value, which keeps the sums exact enough.
  double origin_;
  std::vector<Sums> sums_;
};

}  // namespace

std::vector<Segment> FitSegments(std::span<const double> values, double penalty) {
  const LineFitter fitter(values);
  // By the end of a part of the series: its least cost, and its last piece.
  std::vector<double> costs(values.size() + 1, HUGE_VAL);
  std::vector<Segment> last(values.size() + 1);
  costs[0] = 0;
  const auto consider = [&](const Segment& segment, double price) {
    const double cost = costs[segment.first] + segment.squares + price;
    if (cost >= costs[segment.end]) return;
    costs[segment.end] = cost;
    last[segment.end] = segment;
  };
  for (size_t end = kShortestSegment; end <= values.size(); ++end) {
    const size_t shortest = end == values.size() ? kShortestLastSegment : kShortestSegment;
    for (size_t first = 0; first + shortest <= end; ++first) {
      const Segment level = fitter.Level(first, end);
      consider(level, penalty);
      if (level.size() >= kShortestSlope) consider(fitter.Sloped(level), 2 * penalty);
    }
  }
  std::vector<Segment> segments;
  for (size_t end = values.size(); end > 0; end = last[end].first) segments.push_back(last[end]);
  std::ranges::reverse(segments);
  return segments;
}

}  // namespace fabscope::history
