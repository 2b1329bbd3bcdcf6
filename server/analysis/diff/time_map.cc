#include "server/analysis/diff/time_map.h"

#include <cmath>
#include <queue>

#include "server/analysis/diff/rising_chain.h"

namespace fabscope::diff {
namespace {

constexpr size_t kMaxMoments = 500;

// The part of a chain between two kept moments, and the moment that lies furthest off their line.
struct Segment {
  Segment(const Moments& chain, size_t from, size_t to) : first(from), last(to) {
    const double slope = static_cast<double>(chain[last].candidate - chain[first].candidate) /
                         static_cast<double>(chain[last].base - chain[first].base);
    for (size_t i = first + 1; i < last; ++i) {
      const double off = std::abs(static_cast<double>(chain[i].candidate - chain[first].candidate) -
                                  slope * static_cast<double>(chain[i].base - chain[first].base));
      if (off <= error) continue;
      error = off;
      worst = i;
    }
  }

  bool operator<(const Segment& other) const { return error < other.error; }

  size_t first;
  size_t last;
  size_t worst = 0;
  double error = 0;
};

// Keeps the moments that matter most, as Douglas and Peucker do.
Moments Simplified(const Moments& chain) {
  if (chain.size() < 3) return chain;
  std::vector<size_t> kept = {0, chain.size() - 1};
  std::priority_queue<Segment> segments;
  segments.emplace(chain, kept[0], kept[1]);
  while (kept.size() < kMaxMoments && segments.top().error >= 1) {
    const Segment split = segments.top();
    segments.pop();
    kept.push_back(split.worst);
    segments.emplace(chain, split.first, split.worst);
    segments.emplace(chain, split.worst, split.last);
  }
  std::ranges::sort(kept);
  Moments map(kept.size());
  std::ranges::transform(kept, map.begin(), [&](size_t i) { return chain[i]; });
  return map;
}

}  // namespace

Moments SampleMoments(const Alignment& alignment, size_t count) {
  Moments moments;
  const std::vector<Match>& matches = alignment.matches;
  const size_t taken = std::min(matches.size(), std::max<size_t>(count, 2));
  for (size_t i = 0; i < taken; ++i) {
    const Match& match = matches[i == 0 ? 0 : i * (matches.size() - 1) / (taken - 1)];
    const LaneSpan& base = alignment.lanes[kBase][match.base];
    const LaneSpan& candidate = alignment.lanes[kCandidate][match.candidate];
    moments.push_back({base.start, candidate.start});
    const bool overlaps_next = std::ranges::any_of(kSides, [&](Side side) {
      const Lane& lane = alignment.lanes[side];
      const size_t at = PositionOn(side, match);
      return at + 1 < lane.size() && lane[at + 1].start < lane[at].end();
    });
    if (!overlaps_next) moments.push_back({base.end(), candidate.end()});
  }
  return moments;
}

Moments BuildTimeMap(Moments leading, Moments others) {
  const Moments core = LongestRisingChain(std::move(leading));
  if (!core.empty()) {
    std::erase_if(others, [&](const Moment& moment) {
      const bool before =
          moment.base < core.front().base && moment.candidate < core.front().candidate;
      return !before &&
             (moment.base <= core.back().base || moment.candidate <= core.back().candidate);
    });
  }
  others.insert(others.end(), core.begin(), core.end());
  return Simplified(LongestRisingChain(std::move(others)));
}

int64_t BaseTimeOf(const Moments& map, int64_t offset, int64_t candidate_time) {
  if (map.empty()) return candidate_time - offset;
  const auto next = std::ranges::upper_bound(map, candidate_time, {}, &Moment::candidate);
  const Moment& from = next == map.begin() ? *next : next[-1];
  const double pace = next == map.begin() || next == map.end()
                          ? 1
                          : static_cast<double>(next->base - from.base) /
                                static_cast<double>(next->candidate - from.candidate);
  return from.base + std::llround(pace * static_cast<double>(candidate_time - from.candidate));
}

}  // namespace fabscope::diff
