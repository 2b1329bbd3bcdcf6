// A figure of both runs, and the rules that tell a change from noise. docs/reference/diff.md gives
// the reasons.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "server/analysis/diff/sides.h"

namespace fabscope::diff {

// By how much two figures must differ: with other evidence, for a mean or a whole run's figure, and
// for a few spans alone.
inline constexpr double kSupportedRatio = 1.05;
inline constexpr double kOverallRatio = 1.10;
inline constexpr double kUnsupportedRatio = 1.25;

// With fewer, no sign test can reach three standard deviations.
inline constexpr int64_t kMinVotingPairs = 10;

// A few spans that the host timed differ by this much for no reason.
inline constexpr double kHostJitterNs = 50'000;

struct Change {
  // Changed if they differ at all.
  static Change OfCount(Both<double> values) {
    return {values, values[kBase] != values[kCandidate]};
  }
  static Change OfFigure(Both<double> values, double ratio, double least_difference = 0) {
    Change change{values};
    change.changed = change.Exceeds(ratio, least_difference);
    return change;
  }

  Change Per(const Change& count, double ratio) const {
    return OfFigure(
        {values[kBase] / count.values[kBase], values[kCandidate] / count.values[kCandidate]},
        ratio);
  }

  double difference() const { return values[kCandidate] - values[kBase]; }
  bool is_known() const { return !std::isnan(difference()); }

  // Whether the greater is more than `ratio` times the lesser.
  bool Exceeds(double ratio, double least_difference = 0) const {
    const double lesser = std::min(std::abs(values[kBase]), std::abs(values[kCandidate]));
    return std::abs(difference()) > std::max((ratio - 1) * lesser, least_difference);
  }

  // NaN where a run has none.
  Both<double> values = {NAN, NAN};
  bool changed = false;
};

// Where the count of calls changed: whether the time of each still says which run is the better.
// The total must bear it out, and far fewer calls may be quicker for being part of the work.
inline bool SpeaksForItself(const Change& each, const Change& count, const Change& total) {
  const bool does_less = count.difference() < 0 && count.Exceeds(kOverallRatio);
  if (each.difference() < 0 && does_less) return false;
  return total.Exceeds(kSupportedRatio) && (total.difference() > 0) == (each.difference() > 0);
}

// How the values of matched spans differ. Both tests ask for three standard deviations.
struct Votes {
  void Add(int64_t base, int64_t candidate) {
    const auto difference = static_cast<double>(candidate - base);
    ++pairs;
    greater += static_cast<int64_t>(candidate > base);
    lesser += static_cast<int64_t>(candidate < base);
    sum += difference;
    sum_of_squares += difference * difference;
  }

  void Add(const Votes& other) {
    pairs += other.pairs;
    greater += other.greater;
    lesser += other.lesser;
    sum += other.sum;
    sum_of_squares += other.sum_of_squares;
  }

  // Whether most pairs lean the way of `difference`: a sign test.
  bool Support(double difference) const {
    const auto lead = static_cast<double>(difference > 0 ? greater - lesser : lesser - greater);
    return lead > 3 * std::sqrt(static_cast<double>(greater + lesser));
  }

  // The same with each pair weighed by its difference, which notices a slow minority.
  bool SupportInSum(double difference) const {
    return (difference > 0 ? sum : -sum) > 3 * std::sqrt(sum_of_squares);
  }

  int64_t pairs = 0;
  int64_t greater = 0;
  int64_t lesser = 0;
  double sum = 0;
  double sum_of_squares = 0;
};

}  // namespace fabscope::diff
