// How much a figure varies from run to run, as its baseline shows.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "server/analysis/history/probes.h"

namespace fabscope::history {

// A figure with less has never varied.
inline constexpr double kLeastVariance = 1e-12;

// Maps a probe's values so that more is worse, and a step is a share of the level.
class ProbeScale {
 public:
  // The probe must have a baseline.
  explicit ProbeScale(const Probe& probe);

  std::vector<double> Mapped(std::vector<double> values) const;
  std::vector<double> Sorted(std::vector<double> values) const;
  double Back(double mapped) const {
    return logarithmic_ ? std::exp(sign_ * mapped) : sign_ * mapped * unit_;
  }
  double StepOf(double share) const { return logarithmic_ ? std::log1p(share) : share; }

 private:
  double sign_;
  bool logarithmic_ = true;
  double unit_ = std::numeric_limits<double>::min();
};

// On the probe's scale.
struct Noise {
  double center = 0;
  double variance = 0;
  double freedom = 0;
  // Of the values that make the center.
  double count = 0;
};

// About each level's own mean, and without up to a fifth of the values, which lie far from their
// level's median. If a level wanders, from commit to commit instead, and about where it stands now.
// Nothing if there are too few values.
std::optional<Noise> NoiseOfProbe(const Probe& probe);

// What the metrics of a run say together about the noise of each. It weighs the more, the less
// their variances differ beyond chance (empirical Bayes).
Noise CommonNoise(const std::vector<std::optional<Noise>>& all);

}  // namespace fabscope::history
