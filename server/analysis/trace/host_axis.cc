#include "server/analysis/trace/host_axis.h"

#include <algorithm>

#include "server/analysis/trace/selection.h"
#include "server/model/clock.h"

namespace fabscope {

bool AsksForPlacedClocks(const v1::Window& window, const Profile& profile) {
  if (std::ranges::none_of(profile.clocks(), &v1::Clock::has_on_host)) return false;
  return window.clock().empty() ? MainAxis(profile) == kHostClock
                                : window.clock() == profile.clocks(kHostClock).name();
}

void PlaceOnHostAxis(Profile& profile) {
  for (v1::Clock& clock : *profile.mutable_clocks()) {
    if (!clock.has_on_host()) continue;
    clock.set_kind(v1::CLOCK_KIND_DEVICE);
    clock.set_period_ns_numerator(1);
    clock.set_period_ns_denominator(1);
    v1::ClockCorrection& correction = *clock.mutable_correction();
    correction.set_device_anchor_ns(clock.on_host().cycle());
    correction.set_host_anchor_ns(clock.on_host().host_ns());
    correction.set_rate(clock.on_host().ns_per_cycle());
    correction.set_uncertainty_ns(clock.on_host().uncertainty_ns());
    clock.clear_on_host();
  }
}

}  // namespace fabscope
