// Seeded, synthetic measurements of a level.
#pragma once

#include <cmath>
#include <cstdint>
#include <random>

namespace fabscope::testing {

// The skewed ones have a skewness of 1 and of 2.
enum class NoiseShape : uint8_t { kNormal, kGamma, kExponential };

class NoisyMeter {
 public:
  NoisyMeter(uint64_t seed, double noise, NoiseShape shape = NoiseShape::kNormal)
      : random_(seed), noise_(noise), shape_(shape) {}

  // The noise is a share of the level. An outlier is 10 to 50 % too high.
  double Measure(double level, double outlier_share) {
    const double value = level * (1 + noise_ * Deviate());
    return Uniform(0, 1) < outlier_share ? value * Uniform(1.1, 1.5) : value;
  }

  double Uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

 private:
  double Deviate() {
    if (shape_ == NoiseShape::kNormal) return std::normal_distribution()(random_);
    const double k = shape_ == NoiseShape::kGamma ? 4 : 1;
    return (std::gamma_distribution(k)(random_) - k) / std::sqrt(k);
  }

  std::mt19937_64 random_;
  double noise_;
  NoiseShape shape_;
};

}  // namespace fabscope::testing
