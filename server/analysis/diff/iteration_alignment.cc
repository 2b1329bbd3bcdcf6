#include "server/analysis/diff/iteration_alignment.h"

#include <algorithm>

namespace fabscope::diff {
namespace {

// A lock that nobody contends for still stalls a core for one cycle.
constexpr int64_t kUncontendedCycles = 1;

// The positions of the real waits from `first` up to `end`.
std::vector<int32_t> WaitsBetween(const Lane& lane, int32_t first, int32_t end) {
  std::vector<int32_t> waits;
  for (int32_t i = first; i < end; ++i) {
    if (lane[i].duration > kUncontendedCycles) waits.push_back(i);
  }
  return waits;
}

void KeepLongest(const Lane& lane, size_t count, std::vector<int32_t>& waits) {
  std::ranges::stable_sort(waits, std::greater(), [&](int32_t i) { return lane[i].duration; });
  waits.resize(count);
  std::ranges::sort(waits);
}

void PairInOrder(Match from, Match end, std::vector<Match>& matches) {
  for (; from.base < end.base && from.candidate < end.candidate; ++from.base, ++from.candidate)
    matches.push_back(from);
}

// The real waits find each other first, and the stalls between them follow.
void PairIteration(const Both<Lane>& lanes, Match from, Match end, std::vector<Match>& matches) {
  Both<std::vector<int32_t>> waits;
  for (const Side side : kSides)
    waits[side] = WaitsBetween(lanes[side], PositionOn(side, from), PositionOn(side, end));
  const size_t count = std::min(waits[kBase].size(), waits[kCandidate].size());
  for (const Side side : kSides) KeepLongest(lanes[side], count, waits[side]);
  for (size_t i = 0; i < count; ++i) {
    const Match wait{waits[kBase][i], waits[kCandidate][i]};
    PairInOrder(from, wait, matches);
    matches.push_back(wait);
    from = {wait.base + 1, wait.candidate + 1};
  }
  PairInOrder(from, end, matches);
}

}  // namespace

Alignment AlignByIterations(Both<Lane> lanes, const Both<std::vector<int64_t>>& starts) {
  Alignment alignment{.lanes = std::move(lanes)};
  const auto position_of = [&](Side side, size_t iteration) {
    const Lane& lane = alignment.lanes[side];
    const int64_t time = iteration < starts[side].size() ? starts[side][iteration] : INT64_MAX;
    return static_cast<int32_t>(std::ranges::lower_bound(lane, time, {}, &LaneSpan::start) -
                                lane.begin());
  };
  Match from;
  for (size_t i = 0; i <= std::min(starts[kBase].size(), starts[kCandidate].size()); ++i) {
    const Match end{position_of(kBase, i), position_of(kCandidate, i)};
    PairIteration(alignment.lanes, from, end, alignment.matches);
    from = end;
  }
  for (const Side side : kSides) alignment.unplaced[side].resize(alignment.lanes[side].size());
  return alignment;
}

}  // namespace fabscope::diff
