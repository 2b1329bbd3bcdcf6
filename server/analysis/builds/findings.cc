#include "server/analysis/builds/findings.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/text.h"

namespace fabscope::build {

const ClockTiming* WorstClock(const Timing& timing) {
  for (const auto* list : {&timing.clocks(), &timing.crossings()}) {
    const auto found = std::ranges::find_if(*list, [&](const ClockTiming& clock) {
      return clock.slack().has_setup() && clock.slack().setup() == timing.slack().setup();
    });
    if (found != list->end()) return &*found;
  }
  return nullptr;
}

std::string SlackText(const Timing& timing) {
  std::string text = fmt::format("a slack of {:.3f} ns", timing.slack().setup());
  const ClockTiming* clock = WorstClock(timing);
  if (clock != nullptr) text += " on " + clock->name();
  if (clock != nullptr && clock->has_period_ns())
    text += fmt::format(" (period {:g} ns)", clock->period_ns());
  return text;
}

std::string LoweringText(const v1::DesignClock& clock) {
  return fmt::format("{} from {:g} to {:g} MHz", clock.name(), clock.requested_mhz(),
                     clock.achieved_mhz());
}

std::vector<ResourceUse> ResourceUses(const BuildFacts& build) {
  std::vector<ResourceUse> uses;
  for (const ResourceKind& kind : kResourceKinds) {
    const std::optional<double> used = kind.Of(build.area().used());
    const std::optional<double> available = kind.Of(build.area().available());
    if (used && available > 0) uses.push_back({&kind, "", 100 * *used / *available});
    for (const Part& die : build.dies().parts()) {
      if (const std::optional<double> pct = kind.Of(die.used_pct()))
        uses.push_back({&kind, die.name(), *pct});
    }
  }
  std::ranges::stable_sort(uses, std::greater(), &ResourceUse::pct);
  return uses;
}

std::vector<PlacedPipeline> PipelinesOf(const BuildFacts& build) {
  std::vector<PlacedPipeline> all;
  for (const Synthesis& synthesis : build.syntheses()) {
    for (const Module& module : synthesis.modules()) {
      if (IsPipelinedFunction(module)) all.push_back({module.name(), &module.pipeline()});
      for (const Loop& loop : module.loops()) {
        if (loop.pipeline().has_ii())
          all.push_back({module.name() + "/" + loop.name(), &loop.pipeline(),
                         FABSCOPE_FIELD(loop, trip_count)});
      }
    }
  }
  // A loop whose count depends on the data is usually the main one.
  static constexpr double kUnknownTrips = 1e9;
  std::ranges::stable_sort(all, std::greater(), [](const PlacedPipeline& each) {
    const double excess = each.pipeline->ii() - std::max(1.0, each.pipeline->target_ii());
    return std::tuple(MissesItsIi(*each.pipeline),
                      excess * each.trip_count.value_or(kUnknownTrips));
  });
  return all;
}

std::string CauseText(const Pipeline& pipeline) {
  std::string cause = pipeline.cause();
  if (Contains(cause, "carried dependence")) cause = "a carried dependence";
  if (Contains(cause, "limited memory ports")) cause = "too few memory ports";
  // The log goes on with the operations, which the table shows.
  cause = Lower(cause.substr(0, cause.find_first_of("('")));
  if (pipeline.source().empty()) return cause;
  return fmt::format("{}at {}", cause.empty() ? "" : std::string(Trim(cause)) + ", ",
                     BaseName(pipeline.source()));
}

}  // namespace fabscope::build
