#include "server/model/build.h"

#include <cmath>

#include <re2/re2.h>

#include "base/text.h"

namespace fabscope::build {
namespace {

// The summary is of the requested clocks, and calls them by other names than the linker does. A
// slower clock mends its own setup and that of paths to and from it, but no hold.
bool FailsBeyondLoweredClocks(const BuildFacts& build) {
  const Timing& timing = build.timing();
  const auto is_lowered = [&](const ClockTiming& clock) {
    return std::ranges::any_of(build.clocks(), [&](const v1::DesignClock& chosen) {
      return LoweringPct(chosen) > 0 &&
             std::abs(clock.period_ns() * chosen.requested_mhz() / 1000 - 1) < 0.01;
    });
  };
  Slack beyond_setup = timing.slack();
  beyond_setup.clear_setup();
  beyond_setup.clear_failing_setup_endpoints();
  return Fails(beyond_setup, timing.origin().stage()) ||
         std::ranges::any_of(timing.clocks(), [&](const ClockTiming& clock) {
           return clock.slack().setup() < 0 && !is_lowered(clock);
         });
}

}  // namespace

std::string_view StageText(Stage stage) {
  switch (stage) {
    case stored::v1::STAGE_SYNTHESISED:
      return "synthesised";
    case stored::v1::STAGE_PLACED:
      return "placed";
    case stored::v1::STAGE_ROUTED:
      return "routed";
    case stored::v1::STAGE_OPTIMISED:
      return "routed and optimised";
    default:
      return "of an unknown stage";
  }
}

bool Fails(const Slack& slack, Stage stage) {
  const bool is_before_routing =
      stage == stored::v1::STAGE_SYNTHESISED || stage == stored::v1::STAGE_PLACED;
  // A violation below half a picosecond is printed as -0.000.
  return slack.setup() < 0 || slack.failing_setup_endpoints() > 0 || slack.pulse_width() < 0 ||
         (slack.hold() < 0 && !is_before_routing);
}

double LoweringPct(const v1::DesignClock& clock) {
  // The linker cuts a request such as 333.33 MHz to a tenth, or to a whole number.
  constexpr double kRoundingMhz = 1;
  if (clock.achieved_mhz() <= 0 || clock.achieved_mhz() + kRoundingMhz > clock.requested_mhz())
    return 0;
  return 100 * (1 - clock.achieved_mhz() / clock.requested_mhz());
}

const v1::DesignClock* MostLoweredClock(const BuildFacts& build) {
  const auto most = std::ranges::max_element(build.clocks(), {}, LoweringPct);
  return most != build.clocks().end() && LoweringPct(*most) > 0 ? &*most : nullptr;
}

v1::TimingOutcome TimingOutcomeOf(const BuildFacts& build) {
  const Timing& timing = build.timing();
  if (MostLoweredClock(build) != nullptr) {
    return FailsBeyondLoweredClocks(build) ? v1::TIMING_OUTCOME_MISSED
                                           : v1::TIMING_OUTCOME_CLOCK_LOWERED;
  }
  if (!build.has_timing()) return v1::TIMING_OUTCOME_UNKNOWN;
  if (Fails(timing.slack(), timing.origin().stage())) return v1::TIMING_OUTCOME_MISSED;
  return timing.slack().has_setup() ? v1::TIMING_OUTCOME_MET : v1::TIMING_OUTCOME_UNCONSTRAINED;
}

bool MissesItsIi(const Pipeline& pipeline) {
  if (pipeline.has_target_ii()) return pipeline.ii() > pipeline.target_ii();
  return pipeline.is_flagged() && pipeline.ii() > 1;
}

const Synthesis* FindSynthesis(const BuildFacts& build, std::string_view top) {
  const auto found = std::ranges::find_if(
      build.syntheses(), [top](const Synthesis& each) { return each.modules(0).name() == top; });
  return found == build.syntheses().end() ? nullptr : &*found;
}

std::string DieOf(const BuildFacts& build) {
  std::string device;
  for (const Origin* origin : {&build.area().origin(), &build.timing().origin(),
                               &build.kernels().origin(), &build.power().origin()}) {
    if (device.empty()) device = Lower(origin->device());
  }
  for (const Synthesis& synthesis : build.syntheses()) {
    if (device.empty()) device = Lower(synthesis.device());
  }
  if (device.empty()) return build.platform();
  // The package follows after a dash, or at once: with three letters in the 7 series, else four.
  static const RE2 kSeven(R"(^(?:x[acq])?(7[a-z]+\d+[a-z]*?)(?:[a-z]{3}\d{3,4})?(?:[-_].*)?$)");
  static const RE2 kLater(R"(^(?:x[acq])?([a-z]+\d+[a-z]*?)(?:[a-z]{4}\d{3,4})?(?:[-_].*)?$)");
  std::string die;
  const bool is_known =
      RE2::FullMatch(device, kSeven, &die) || RE2::FullMatch(device, kLater, &die);
  return is_known ? "xc" + die : device;
}

}  // namespace fabscope::build
