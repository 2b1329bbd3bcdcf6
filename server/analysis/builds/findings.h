// What stands out in a build. The verdicts, the guidance and the diff all say it from here.
#pragma once

#include <string>
#include <vector>

#include "server/model/build.h"
#include "server/model/resources.h"

namespace fabscope::build {

// The clock or the crossing with the design's worst setup slack. Null if none has it.
const ClockTiming* WorstClock(const Timing& timing);

// "a slack of -0.003 ns on clk (period 5 ns)".
std::string SlackText(const Timing& timing);

// "clk from 300 to 258.4 MHz".
std::string LoweringText(const v1::DesignClock& clock);

struct ResourceUse {
  const ResourceKind* kind = nullptr;
  // Empty for the whole device.
  std::string die;
  double pct = 0;
};

// Of the device and of each die, the fullest first.
std::vector<ResourceUse> ResourceUses(const BuildFacts& build);

struct PlacedPipeline {
  // `MODULE/LOOP`, or the name of a pipelined function.
  std::string name;
  const Pipeline* pipeline = nullptr;
  std::optional<double> trip_count;
};

// Those that missed their II first, by the cycles that this costs.
std::vector<PlacedPipeline> PipelinesOf(const BuildFacts& build);

// "resource limitation, at a.cpp:7", or as much of it as is known.
std::string CauseText(const Pipeline& pipeline);

}  // namespace fabscope::build
