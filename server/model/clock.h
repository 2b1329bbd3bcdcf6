#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "fabscope/v1/trace.pb.h"
#include "server/model/span.h"

namespace fabscope {

inline constexpr double kNsPerMs = 1e6;

// Whether times of this clock can be compared with the host's.
inline bool IsOnHostAxis(const v1::Clock& clock) {
  return clock.kind() == v1::CLOCK_KIND_HOST || clock.kind() == v1::CLOCK_KIND_DEVICE;
}

// Whether times of the two, which belong to one run, can be compared.
inline bool ShareAxis(const v1::Clock& a, const v1::Clock& b) {
  return &a == &b || (IsOnHostAxis(a) && IsOnHostAxis(b));
}

inline v1::TimeUnit UnitOf(v1::ClockKind kind) {
  return kind == v1::CLOCK_KIND_CYCLES ? v1::TIME_UNIT_CYCLES : v1::TIME_UNIT_NANOSECONDS;
}

inline v1::TimeUnit UnitOf(const v1::Clock& clock) { return UnitOf(clock.kind()); }

// To the picosecond, so that 101 cycles of 0.8 ns print as 80.8.
inline double NanosecondsOf(int64_t ticks, double ns_per_tick) {
  return std::round(static_cast<double>(ticks) * ns_per_tick * 1000) / 1000;
}

// Nothing for cycles whose rate is unknown.
inline std::optional<double> NsPerTick(const v1::Clock& clock) {
  if (clock.kind() != v1::CLOCK_KIND_CYCLES) return 1;
  if (clock.period_ns_numerator() <= 0 || clock.period_ns_denominator() <= 0) return std::nullopt;
  return static_cast<double>(clock.period_ns_numerator()) /
         static_cast<double>(clock.period_ns_denominator());
}

// A time as written, with the clock's correction applied. Never decreases with `time`.
inline int64_t Corrected(const v1::Clock& clock, int64_t time) {
  if (!clock.has_correction()) return time;
  const v1::ClockCorrection& correction = clock.correction();
  return correction.host_anchor_ns() +
         std::llround(correction.rate() *
                      static_cast<double>(time - correction.device_anchor_ns()));
}

// Whether the clock ran so much faster or slower than the host's that its durations mislead.
// Crystals differ by a hundredth of this.
inline bool HasWrongRate(const v1::Clock& clock) {
  return clock.has_correction() && std::abs(clock.correction().rate() - 1) > 0.005;
}

}  // namespace fabscope
