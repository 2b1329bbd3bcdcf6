// The stored facts of a build, and what the layers must agree on about them.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "fabscope/stored/v1/build.pb.h"
#include "fabscope/v1/build.pb.h"

namespace fabscope::build {

using stored::v1::BuildFacts;
using stored::v1::ClockTiming;
using stored::v1::Loop;
using stored::v1::Module;
using stored::v1::Origin;
using stored::v1::Part;
using stored::v1::Pipeline;
using stored::v1::Slack;
using stored::v1::Stage;
using stored::v1::Synthesis;
using stored::v1::Timing;
using stored::v1::Utilisation;

// An optional field of a message, as a std::optional.
#define FABSCOPE_FIELD(message, field) \
  ((message).has_##field() ? std::optional((message).field()) : std::nullopt)

// "routed", or "of an unknown stage".
std::string_view StageText(Stage stage);

// Figures compare only where this is equal. Optimising after routing is a part of routing.
inline Stage ComparableStage(Stage stage) { return std::min(stage, stored::v1::STAGE_ROUTED); }

// The router mends hold violations, so they count only once it has run.
bool Fails(const Slack& slack, Stage stage);

// By how much the linker lowered a clock, in percent of the request; 0 if it did not.
double LoweringPct(const v1::DesignClock& clock);
// Null if none was lowered.
const v1::DesignClock* MostLoweredClock(const BuildFacts& build);

v1::TimingOutcome TimingOutcomeOf(const BuildFacts& build);

bool MissesItsIi(const Pipeline& pipeline);

// A module that only wraps a loop is not pipelined itself, whatever the summary says.
inline bool IsPipelinedFunction(const Module& module) {
  return module.pipeline().has_ii() && module.loops().empty();
}

// Null if there is none.
const Synthesis* FindSynthesis(const BuildFacts& build, std::string_view top);

// Such as `xcu55c`, however the reports spell it. Empty if they name no device.
std::string DieOf(const BuildFacts& build);

}  // namespace fabscope::build
