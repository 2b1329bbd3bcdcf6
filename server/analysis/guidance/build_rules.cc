// Rules on the reports of a build.
#include <algorithm>

#include <fmt/format.h>

#include "server/analysis/builds/findings.h"
#include "server/analysis/guidance/rule.h"

namespace fabscope::guidance {
namespace {

Observations ObserveSlack(const Facts& facts) {
  const build::Timing& timing = facts.profile.build().timing();
  const v1::TimingOutcome outcome = build::TimingOutcomeOf(facts.profile.build());
  if (outcome == v1::TIMING_OUTCOME_UNCONSTRAINED)
    return {{.detail = "No path has a constraint, so timing is unknown."}};
  const build::Slack& slack = timing.slack();
  const std::string stage(build::StageText(timing.origin().stage()));
  Observations all;
  if (slack.has_setup()) {
    all.push_back({"setup", slack.setup(), fmt::format("{}, {}", build::SlackText(timing), stage)});
    if (outcome == v1::TIMING_OUTCOME_CLOCK_LOWERED)
      all.back().excuse = "the linker lowered the clock";
  }
  if (slack.has_hold() && timing.origin().stage() >= stored::v1::STAGE_ROUTED) {
    all.push_back(
        {.subject = "hold",
         .actual = slack.hold(),
         .detail = stage,
         .highest_threshold = 0,
         .fix =
             "A slower clock does not help. Check the constraints between clocks, and the skew."});
  }
  if (slack.pulse_width() < 0) {
    all.push_back({.subject = "pulse width",
                   .actual = slack.pulse_width(),
                   .detail = stage,
                   .fix = "A clock is faster than a block that it drives allows. Lower it."});
  }
  return all;
}

Observations ObserveLoweredClocks(const Facts& facts) {
  Observations all;
  for (const v1::DesignClock& clock : facts.profile.build().clocks()) {
    all.push_back({clock.name(), build::LoweringPct(clock),
                   fmt::format("{:g} MHz, for a request of {:g}", clock.achieved_mhz(),
                               clock.requested_mhz())});
  }
  return all;
}

Observations ObserveResourceUse(const Facts& facts) {
  Observations all;
  for (const auto& [kind, die, pct] : build::ResourceUses(facts.profile.build())) {
    const build::Utilisation& report =
        die.empty() ? facts.profile.build().area() : facts.profile.build().dies();
    all.push_back({fmt::format("{} of {}", kind->title, die.empty() ? "the device" : die), pct,
                   std::string(build::StageText(report.origin().stage()))});
  }
  return all;
}

Observations ObserveIntervals(const Facts& facts) {
  Observations all;
  for (const auto& [name, pipeline, trips] : build::PipelinesOf(facts.profile.build())) {
    const bool misses = build::MissesItsIi(*pipeline);
    if (!misses && pipeline->ii() > 1 && !pipeline->has_target_ii()) {
      all.push_back({.subject = name, .detail = "No report gives its target."});
      continue;
    }
    const std::string cause = misses ? build::CauseText(*pipeline) : "";
    all.push_back({name, misses ? pipeline->ii() - std::max(1.0, pipeline->target_ii()) : 0,
                   fmt::format("II {:g}{}{}", pipeline->ii(), cause.empty() ? "" : ": ", cause)});
  }
  return all;
}

Observations ObserveStacks(const Facts& facts) {
  Observations all;
  for (const stored::v1::CoreSize& core : facts.profile.build().cores()) {
    if (!core.has_stack_needed() || core.stack_reserved() <= 0) continue;
    all.push_back(
        {core.core(), 100 * core.stack_needed() / core.stack_reserved(),
         fmt::format("{:.0f} of {:.0f} bytes", core.stack_needed(), core.stack_reserved())});
  }
  return all;
}

}  // namespace

std::span<const Rule> BuildRules() {
  using enum v1::Operator;
  static constexpr Rule kRules[] = {
      {.id = "TIMING_SLACK",
       .title = "Worst slack",
       .unit = "ns",
       .met_if = OPERATOR_AT_LEAST,
       .threshold = 0,
       .fix = "See the worst paths in `fabscope builds`. Pipeline those with many levels of logic, "
              "and shorten those that are mostly route.",
       .lacking = "No timing summary was uploaded.",
       .observe = ObserveSlack},
      {.id = "CLOCK_LOWERED",
       .title = "Clock that the linker lowered",
       .unit = "%",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "Mend the worst paths of the timing summary, or request the clock that the design "
              "can reach.",
       .lacking = "No report of the linker names a clock that it may lower.",
       .observe = ObserveLoweredClocks},
      {.id = "RESOURCE_USE",
       .title = "Use of a resource",
       .unit = "%",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 80,
       .fix = "If timing suffers, unroll or partition less, or spread the compute units over the "
              "dies.",
       .lacking = "No flat utilisation report of the design was uploaded.",
       .observe = ObserveResourceUse},
      {.id = "LOOP_II",
       .title = "II above its target",
       .unit = "cycles",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "Break the carried dependence, or partition the array or widen the port that is "
              "accessed too often.",
       .lacking = "No HLS report with a pipelined loop was uploaded.",
       .observe = ObserveIntervals},
      {.id = "CORE_STACK",
       .title = "Stack of an AI Engine core",
       .unit = "%",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 100,
       .fix = "Raise the core's stack size, or move large local arrays out of the stack.",
       .lacking = "No map and call tree of a core were uploaded.",
       .observe = ObserveStacks},
  };
  return kRules;
}

}  // namespace fabscope::guidance
