// Aligns the spans of matched tracks: by name first, then by time where names cannot tell.
#pragma once

#include <algorithm>
#include <vector>

#include "fabscope/v1/diff.pb.h"
#include "server/analysis/diff/edits.h"
#include "server/analysis/diff/sides.h"
#include "server/analysis/trace/chunks.h"

namespace fabscope::diff {

struct LaneSpan {
  int64_t end() const { return start + duration; }

  int64_t start = 0;
  int64_t duration = 0;
  SpanId id = 0;
  NameId name = kNoName;
  // Equal for names that count as the same in the two runs.
  int32_t symbol = 0;
};

// One run's spans on one or more tracks, by start.
using Lane = std::vector<LaneSpan>;

struct Alignment {
  // A step has no position on the side that lacks the span.
  static constexpr int32_t kAbsent = -1;

  // Calls `take(Match)` for every pair, removed span and added span, in order, until it returns
  // false. It passes over as many spans of each side as `at` says.
  template <typename Take>
  void ForEachStep(const Take& take, Match at = {}) const {
    for (size_t i = std::ranges::lower_bound(matches, at.base, {}, &Match::base) - matches.begin();
         i <= matches.size(); ++i) {
      const Match next = i < matches.size() ? matches[i]
                                            : Match{static_cast<int32_t>(lanes[kBase].size()),
                                                    static_cast<int32_t>(lanes[kCandidate].size())};
      for (; at.base < next.base; ++at.base) {
        if (!take(Match{at.base, kAbsent})) return;
      }
      for (; at.candidate < next.candidate; ++at.candidate) {
        if (!take(Match{kAbsent, at.candidate})) return;
      }
      if (i == matches.size() || !take(next)) return;
      at = {next.base + 1, next.candidate + 1};
    }
  }

  Both<Lane> lanes;
  std::vector<Match> matches;
  bool minimal = true;
  // By position: added or removed, but as likely as any of its identical neighbours.
  Both<std::vector<bool>> unplaced;
};

inline int32_t PositionOn(Side side, const Match& match) {
  return side == kBase ? match.base : match.candidate;
}

inline v1::PairKind KindOfStep(const Match& step) {
  if (step.base == Alignment::kAbsent) return v1::PAIR_KIND_ADDED;
  return step.candidate == Alignment::kAbsent ? v1::PAIR_KIND_REMOVED : v1::PAIR_KIND_MATCHED;
}

// `offset` is how much later the candidate is expected to begin.
Alignment AlignLanes(Both<Lane> lanes, int64_t offset);

}  // namespace fabscope::diff
