#include "server/analysis/diff/alignment.h"

#include <cmath>
#include <optional>
#include <span>

namespace fabscope::diff {
namespace {

// Consecutive matches of one name, where one side has more spans of that name than were matched.
// Any choice among them is minimal, so the choice is made by time: each pair is predicted from the
// one before, and a span is passed over while the next one fits better.
class Stretch {
 public:
  // `positions` are those of the name's spans between the neighbouring matches. `before` holds two
  // times that correspond.
  Stretch(const Both<Lane>& lanes, Both<std::vector<int32_t>> positions, Both<int64_t> before)
      : lanes_(lanes),
        positions_(std::move(positions)),
        before_(before),
        more_(positions_[kBase].size() > positions_[kCandidate].size() ? kBase : kCandidate),
        fewer_(OtherSide(more_)) {}

  // `after` holds the starts of the next match, if there is one.
  void Place(std::span<Match> matches, std::optional<Both<int64_t>> after,
             Both<std::vector<bool>>& unplaced) const {
    Choice best = Choose(1);
    for (const double pace : LikelyPaces()) {
      if (Choice other = Choose(pace); other.error < best.error) best = std::move(other);
    }
    for (size_t i = 0; i < matches.size(); ++i) {
      const int32_t mine = positions_[fewer_][i];
      const int32_t partner = positions_[more_][best.partners[i]];
      matches[i] = more_ == kBase ? Match{partner, mine} : Match{mine, partner};
    }
    const size_t first_left = best.partners.back() + 1;
    if (first_left == positions_[more_].size()) return;
    if (after) {
      const double expected =
          Start(more_, first_left - 1) +
          best.pace * (static_cast<double>((*after)[fewer_]) - Start(fewer_, matches.size() - 1));
      if (std::abs(static_cast<double>((*after)[more_]) - expected) <
          std::abs(Start(more_, first_left) - expected))
        return;
    }
    for (size_t i = first_left; i < positions_[more_].size(); ++i)
      unplaced[more_][positions_[more_][i]] = true;
  }

 private:
  struct Choice {
    double pace = 1;
    double error = 0;
    // For each span of the side with fewer: an index into the other's positions.
    std::vector<size_t> partners;
  };

  const LaneSpan& SpanAt(Side side, size_t i) const { return lanes_[side][positions_[side][i]]; }
  double Start(Side side, size_t i) const { return static_cast<double>(SpanAt(side, i).start); }

  // `pace` is how much longer things take on the side with more spans.
  Choice Choose(double pace) const {
    Choice choice{pace};
    size_t surplus = positions_[more_].size() - positions_[fewer_].size();
    Both<double> last = {static_cast<double>(before_[kBase]),
                         static_cast<double>(before_[kCandidate])};
    for (size_t i = 0, partner = 0; i < positions_[fewer_].size(); ++i, ++partner) {
      // The wait before a stretch need not keep its pace.
      const double expected = last[more_] + (i == 0 ? 1 : pace) * (Start(fewer_, i) - last[fewer_]);
      const auto error = [&](size_t j) { return std::abs(Start(more_, j) - expected); };
      for (; surplus > 0 &&
             (error(partner + 1) < error(partner) || Start(more_, partner + 1) < expected);
           --surplus)
        ++partner;
      choice.error += error(partner);
      choice.partners.push_back(partner);
      last[fewer_] = Start(fewer_, i);
      last[more_] = Start(more_, partner);
    }
    return choice;
  }

  // The ratios of the median durations and of the median steps from start to start.
  std::vector<double> LikelyPaces() const {
    constexpr size_t kMinSpans = 4;
    constexpr size_t kMaxSamples = 4096;
    std::vector<double> paces;
    if (positions_[fewer_].size() < kMinSpans) return paces;
    for (const bool by_duration : {true, false}) {
      Both<double> medians{};
      for (const Side side : kSides) {
        std::vector<int64_t> values;
        for (size_t i = 1; i < positions_[side].size();
             i += 1 + positions_[side].size() / kMaxSamples) {
          values.push_back(by_duration ? SpanAt(side, i).duration
                                       : SpanAt(side, i).start - SpanAt(side, i - 1).start);
        }
        medians[side] = static_cast<double>(MedianOf(values));
      }
      if (medians[kBase] > 0 && medians[kCandidate] > 0)
        paces.push_back(medians[more_] / medians[fewer_]);
    }
    return paces;
  }

  const Both<Lane>& lanes_;
  Both<std::vector<int32_t>> positions_;
  Both<int64_t> before_;
  Side more_;
  Side fewer_;
};

// Places the matches from `first` up to `last`, which share a name.
void PlaceStretch(Alignment& alignment, size_t first, size_t last, int64_t offset) {
  const Both<Lane>& lanes = alignment.lanes;
  std::vector<Match>& matches = alignment.matches;
  const auto starts_of = [&](const Match& match) -> Both<int64_t> {
    return {lanes[kBase][match.base].start, lanes[kCandidate][match.candidate].start};
  };
  const auto begin = [&](Side side) {
    return first == 0 ? 0 : PositionOn(side, matches[first - 1]) + 1;
  };
  const auto end = [&](Side side) {
    return last == matches.size() ? std::ssize(lanes[side]) : PositionOn(side, matches[last]);
  };
  const size_t count = last - first;
  if (std::cmp_equal(end(kBase) - begin(kBase) + end(kCandidate) - begin(kCandidate), 2 * count))
    return;
  const int32_t symbol = lanes[kBase][matches[first].base].symbol;
  Both<std::vector<int32_t>> positions;
  for (const Side side : kSides) {
    for (int32_t i = begin(side); i < end(side); ++i) {
      if (lanes[side][i].symbol == symbol) positions[side].push_back(i);
    }
  }
  // Both have spans to spare only in an alignment that is not minimal.
  if ((positions[kBase].size() == count) == (positions[kCandidate].size() == count)) return;
  Stretch(lanes, std::move(positions),
          first == 0 ? Both<int64_t>{0, offset} : starts_of(matches[first - 1]))
      .Place(std::span(matches).subspan(first, count),
             last == matches.size() ? std::nullopt : std::optional(starts_of(matches[last])),
             alignment.unplaced);
}

}  // namespace

Alignment AlignLanes(Both<Lane> lanes, int64_t offset) {
  Both<Symbols> symbols;
  Alignment alignment;
  for (const Side side : kSides) {
    symbols[side].resize(lanes[side].size());
    std::ranges::transform(lanes[side], symbols[side].begin(), &LaneSpan::symbol);
    alignment.unplaced[side].resize(lanes[side].size());
  }
  Edits edits = FindEdits(symbols[kBase], symbols[kCandidate]);
  alignment.lanes = std::move(lanes);
  alignment.matches = std::move(edits.matches);
  alignment.minimal = edits.minimal;
  const auto symbol_of = [&](size_t match) {
    return symbols[kBase][alignment.matches[match].base];
  };
  for (size_t first = 0, last = 0; first < alignment.matches.size(); first = last) {
    while (last < alignment.matches.size() && symbol_of(last) == symbol_of(first)) ++last;
    PlaceStretch(alignment, first, last, offset);
  }
  return alignment;
}

}  // namespace fabscope::diff
