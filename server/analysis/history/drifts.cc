#include "server/analysis/history/drifts.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>

#include "server/analysis/history/segments.h"
#include "server/analysis/history/statistics.h"

namespace fabscope::history {
namespace {

// These two are shares of the level.
constexpr double kLeastDrift = 0.01;
constexpr double kLeastDriftNoise = 1e-4;
// The square of the slope's t must pass this multiple of the logarithm of the length.
constexpr double kDriftBarPerLogLength = 12;
constexpr double kMostDriftChance = 0.01;
// Of how far the rest of the series wanders by itself.
constexpr double kLeastWanders = 5;

// Makes a difference a share of the level, so that a steady rate is a straight line.
class ShareScale {
 public:
  explicit ShareScale(const std::vector<double>& values) {
    for (const double value : values) {
      logarithmic_ = logarithmic_ && value > 0;
      unit_ = std::max(unit_, std::abs(value));
    }
  }

  bool is_empty() const { return unit_ == 0; }
  double Map(double value) const { return logarithmic_ ? std::log(value) : value / unit_; }
  double Back(double mapped) const { return logarithmic_ ? std::exp(mapped) : mapped * unit_; }

 private:
  bool logarithmic_ = true;
  double unit_ = 0;
};

// About the usual difference, so that a slope does not count.
double NoiseAboutSlope(std::span<const double> values) {
  std::vector<double> steps = Differences(values);
  const double usual = Median(steps);
  for (double& step : steps) step = std::abs(step - usual);
  return std::max({Quantile(steps, 0.5) / 0.954, Quantile(steps, 0.75) / 1.627, kLeastDriftNoise});
}

// A spike is far from the values around it, even along their own slope.
std::vector<double> WithoutSpikes(std::span<const double> values, double noise) {
  constexpr size_t kWidth = 7;
  constexpr double kSpikeSigmas = 4;
  std::vector<double> kept(values.begin(), values.end());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t first = std::min(i - std::min(i, kWidth / 2), values.size() - kWidth);
    const std::span<const double> window = values.subspan(first, kWidth);
    std::vector<double> near(window.begin(), window.end());
    if (std::abs(values[i] - Median(near)) <= kSpikeSigmas * noise) continue;
    const double slope = MedianSlope(near);
    for (size_t j = 0; j < kWidth; ++j)
      near[j] += slope * (static_cast<double>(i - first) - static_cast<double>(j));
    const double expected = Median(near);
    if (std::abs(values[i] - expected) > kSpikeSigmas * noise) kept[i] = expected;
  }
  return kept;
}

class DriftFinder {
 public:
  explicit DriftFinder(const std::vector<double>& mapped)
      : noise_(NoiseAboutSlope(mapped)),
        values_(WithoutSpikes(mapped, noise_)),
        log_length_(std::log(static_cast<double>(mapped.size()))),
        slopes_(mapped.size()) {}

  // On the mapped scale.
  std::vector<Drift> Find() {
    if (!MayDrift()) return {};
    segments_ = FitSegments(values_, 2 * noise_ * noise_ * log_length_);
    std::vector<Drift> candidates;
    for (size_t first = 0, end = 0; first < segments_.size(); first = end) {
      end = first + 1;
      if (segments_[first].slope == 0) continue;
      while (end < segments_.size() && GoesOn(segments_[end - 1], segments_[end])) ++end;
      if (const std::optional<Drift> drift = Judge(first, end)) candidates.push_back(*drift);
    }
    std::vector<Drift> drifts;
    for (const Drift& drift : candidates) {
      if (std::abs(drift.after - drift.before) >= kLeastWanders * WanderBeside(drift, candidates)) {
        drifts.push_back(drift);
      } else {
        std::fill_n(&slopes_[drift.start + 1], drift.steps(), 0);
      }
    }
    return drifts;
  }

  // By value, what the drifts that were found add to the one before.
  const std::vector<double>& slopes() const { return slopes_; }

  // Whether a gap is more than noise and a few of a drift's own steps. The fewer values the shorter
  // side has, the less sure the ends of the lines are.
  bool IsStep(double gap, double slope, size_t values) const {
    const double sigmas = std::max(2.0, 14 / std::sqrt(static_cast<double>(values)));
    return std::abs(gap) > sigmas * noise_ + 3 * std::abs(slope);
  }

 private:
  // Most series vary no more as a whole than between neighbours, and need no search.
  bool MayDrift() const {
    const double between_neighbours = SumOfSquares(Differences(values_)) / 2;
    const double bar = kDriftBarPerLogLength * log_length_ * noise_ * noise_;
    return SumOfSquares(values_) - between_neighbours > bar / 2;
  }

  bool GoesOn(const Segment& before, const Segment& next) const {
    const double gap = next.ValueAt(next.first) - before.ValueAt(next.first);
    return before.slope * next.slope > 0 &&
           !IsStep(gap, before.slope + next.slope, std::min(before.size(), next.size()));
  }

  // Near its ends a line still looks level, so it is drawn on, or cut back, to where it meets its
  // neighbour. Returns by how many values; `gap` is positive if the neighbour lies on the way.
  ptrdiff_t Reach(const Segment& line, const Segment& level, double gap) const {
    if (level.slope != 0 || IsStep(gap, line.slope * 2, line.size())) return 0;
    const auto on = static_cast<double>(std::min(level.size(), line.size() / 2));
    const double back = std::floor(static_cast<double>(line.size()) / 4);
    return static_cast<ptrdiff_t>(std::clamp(std::round(gap / std::abs(line.slope)), -back, on));
  }

  // Of the segments from `first` up to `end`.
  std::optional<Drift> Judge(size_t first, size_t end) {
    const Segment& head = segments_[first];
    const Segment& tail = segments_[end - 1];
    const double sign = head.slope > 0 ? 1 : -1;
    Drift drift{.start = head.first, .last = tail.end - 1};
    if (first > 0) {
      const Segment& level = segments_[first - 1];
      drift.start -= Reach(head, level, sign * (head.ValueAt(drift.start) - level.mean));
    }
    if (end < segments_.size()) {
      const Segment& level = segments_[end];
      drift.last += Reach(tail, level, sign * (level.mean - tail.ValueAt(drift.last)));
    }
    drift.before = head.ValueAt(drift.start);
    drift.after = tail.ValueAt(drift.last);
    if (drift.steps() < kShortestDrift || sign * (drift.after - drift.before) < kLeastDrift)
      return std::nullopt;

    const std::span<const double> own = std::span(values_).subspan(drift.start, drift.steps() + 1);
    drift.chance = std::min(static_cast<double>(values_.size()) * ChanceOfTrend(own), 1.0);
    drift.surplus = SlopeTSquared(own) - kDriftBarPerLogLength * log_length_;
    if (drift.surplus <= 0 || drift.chance > kMostDriftChance) return std::nullopt;

    size_t piece = first;
    for (size_t i = drift.start + 1; i <= drift.last; ++i) {
      if (piece + 1 < end && i >= segments_[piece].end) ++piece;
      slopes_[i] = segments_[piece].slope;
    }
    return drift;
  }

  // By how much more values differ at some distance than neighbours do, as on a machine that warms
  // and cools. Drifts that go the same way, as between two optimisations, are no wandering. 0 if
  // too few values lie outside them to tell.
  double WanderBeside(const Drift& drift, const std::vector<Drift>& candidates) const {
    std::vector<double> distances;
    for (size_t i = kShortestDrift; i < values_.size(); ++i) {
      const size_t earlier = i - kShortestDrift;
      const auto explains = [&](const Drift& other) {
        return i > other.start && earlier < other.last &&
               (other.after > other.before) == (drift.after > drift.before);
      };
      if (std::ranges::none_of(candidates, explains))
        distances.push_back(std::abs(values_[i] - values_[earlier]));
    }
    if (distances.size() < 3 * kShortestDrift) return 0;
    const double at_a_distance = Median(distances) / 0.954;
    return std::sqrt(2 * std::max(at_a_distance * at_a_distance - noise_ * noise_, 0.0));
  }

  // Values that wander together say less than as many independent ones.
  double SlopeTSquared(std::span<const double> own) const {
    double squares = 0;
    double products = 0;
    for (const Segment& segment : segments_) {
      for (size_t i = segment.first; i < segment.end; ++i) {
        const double residual = values_[i] - segment.ValueAt(i);
        squares += residual * residual;
        if (i > segment.first) products += residual * (values_[i - 1] - segment.ValueAt(i - 1));
      }
    }
    const double correlation = squares > 0 ? std::clamp(products / squares, 0.0, 0.95) : 0;
    const auto freedom = static_cast<double>(values_.size() - 2 * segments_.size() + 1);
    const double variance = std::max(squares / freedom, kLeastDriftNoise * kLeastDriftNoise);
    const auto count = static_cast<double>(own.size());
    const double slope = MedianSlope(own);
    return slope * slope * count * (count * count - 1) / 12 / variance * (1 - correlation) /
           (1 + correlation);
  }

  double noise_;
  std::vector<double> values_;
  double log_length_;
  std::vector<Segment> segments_;
  std::vector<double> slopes_;
};

}  // namespace

Moves FindMoves(const std::vector<double>& values) {
  const ShareScale scale(values);
  if (values.size() <= kShortestDrift || scale.is_empty()) return {.shifts = FindShifts(values)};
  std::vector<double> mapped = values;
  for (double& value : mapped) value = scale.Map(value);
  DriftFinder finder(mapped);
  Moves moves{.drifts = finder.Find()};
  if (moves.drifts.empty()) return {.shifts = FindShifts(values)};

  // Steps are sought in what is left without the drifts.
  std::vector<double> offsets(values.size());
  std::partial_sum(finder.slopes().begin(), finder.slopes().end(), offsets.begin());
  std::vector<double> rest(values.size());
  for (size_t i = 0; i < values.size(); ++i) rest[i] = scale.Back(mapped[i] - offsets[i]);
  for (LevelShift shift : FindShifts(rest)) {
    const double gap = scale.Map(shift.after) - scale.Map(shift.before);
    const auto explains = [&](const Drift& drift) {
      constexpr size_t kNear = 3;
      const double slope = (drift.after - drift.before) / static_cast<double>(drift.steps());
      return shift.index + kNear > drift.start && shift.index <= drift.last + kNear &&
             !finder.IsStep(gap, slope, std::min(drift.steps(), shift.length));
    };
    // A line that is a little off leaves a small step somewhere in the rest.
    if (!finder.IsStep(gap, 0, SIZE_MAX) || std::ranges::any_of(moves.drifts, explains)) continue;
    shift.before = scale.Back(scale.Map(shift.before) + offsets[shift.index]);
    shift.after = scale.Back(scale.Map(shift.after) + offsets[shift.index]);
    moves.shifts.push_back(shift);
  }
  for (Drift& drift : moves.drifts) {
    drift.before = scale.Back(drift.before);
    drift.after = scale.Back(drift.after);
  }
  return moves;
}

}  // namespace fabscope::history
