#include "server/analysis/summary/build_metrics.h"

#include <fmt/core.h>

#include "server/catalog/build.h"
#include "server/catalog/xrt.h"
#include "server/model/resources.h"

namespace fabscope::build {
namespace {

void ListSlack(const Slack& slack, std::string_view clock, const TakeFigure& take) {
  take(metric_id::kTimingWnsNs, clock, FABSCOPE_FIELD(slack, setup));
  take(metric_id::kTimingTnsNs, clock, FABSCOPE_FIELD(slack, total_setup));
  take(metric_id::kTimingWhsNs, clock, FABSCOPE_FIELD(slack, hold));
  take(metric_id::kTimingFailingEndpoints, clock, FABSCOPE_FIELD(slack, failing_setup_endpoints));
}

void ListTiming(const BuildFacts& build, const TakeFigure& take) {
  for (const v1::DesignClock& clock : build.clocks())
    take(metric_id::kClockAchievedMhz, clock.name(), clock.achieved_mhz());
  const v1::DesignClock* lowered = MostLoweredClock(build);
  if (!build.clocks().empty())
    take(metric_id::kClockLoweredPct, "", lowered != nullptr ? LoweringPct(*lowered) : 0);
  if (!build.has_timing()) return;
  const v1::TimingOutcome outcome = TimingOutcomeOf(build);
  const bool is_constrained = outcome != v1::TIMING_OUTCOME_UNCONSTRAINED;
  take(metric_id::kTimingStage, "", ComparableStage(build.timing().origin().stage()));
  take(metric_id::kTimingConstrained, "", is_constrained ? 1 : 0);
  if (is_constrained) take(metric_id::kTimingMet, "", outcome == v1::TIMING_OUTCOME_MISSED ? 0 : 1);
  ListSlack(build.timing().slack(), "", take);
  for (const ClockTiming& clock : build.timing().clocks()) {
    ListSlack(clock.slack(), clock.name(), take);
    if (clock.slack().has_setup())
      take(metric_id::kTimingPeriodNs, clock.name(), FABSCOPE_FIELD(clock, period_ns));
  }
}

void ListArea(const BuildFacts& build, const TakeFigure& take) {
  if (build.has_area())
    take(metric_id::kAreaStage, "", ComparableStage(build.area().origin().stage()));
  if (build.has_kernels())
    take(metric_id::kKernelAreaStage, "", ComparableStage(build.kernels().origin().stage()));
  for (const ResourceKind& kind : kResourceKinds) {
    take(fmt::format("area.{}", kind.id), "", kind.Of(build.area().used()));
    for (const Part& part : build.kernels().parts()) {
      if (part.depth() == 0)
        take(fmt::format("kernel_area.{}", kind.id), part.name(), kind.Of(part.used()));
    }
  }
  if (!build.has_power()) return;
  take(metric_id::kPowerStage, "", ComparableStage(build.power().origin().stage()));
  take(metric_id::kPowerEstimatedW, "", build.power().total_w());
}

void ListEstimates(const Module& top, const TakeFigure& take) {
  take(metric_id::kHlsLatencyMinCycles, top.name(), FABSCOPE_FIELD(top, latency_min));
  take(metric_id::kHlsLatencyMaxCycles, top.name(), FABSCOPE_FIELD(top, latency_max));
  take(metric_id::kHlsIntervalMaxCycles, top.name(), FABSCOPE_FIELD(top, interval_max));
  take(metric_id::kHlsClockEstimateNs, top.name(), FABSCOPE_FIELD(top, clock_estimate_ns));
  for (const ResourceKind& kind : kResourceKinds)
    take(fmt::format("hls.{}", kind.id == "bram" ? "bram_18k" : kind.id), top.name(),
         kind.Of(top.resources()));
}

void ListLoops(const BuildFacts& build, const TakeFigure& take) {
  const std::map<std::string, LoopFigures> loops = LoopsByName(build);
  const auto list = [&take](const std::string& subject, const LoopFigures& figures) {
    if (figures.is_function) return take(metric_id::kHlsFunctionIi, subject, figures.ii);
    take(metric_id::kLoopPipelined, subject, figures.pipeline->has_ii() ? 1 : 0);
    take(metric_id::kLoopIi, subject, figures.ii);
    take(metric_id::kLoopTripCount, subject, figures.trip_count);
  };
  for (const auto& [name, figures] : loops) list(name, figures);
  // People look a loop up under the name that they read in the summary.
  for (const Synthesis& synthesis : build.syntheses()) {
    for (const Module& module : synthesis.modules()) {
      if (module.summary_names().empty()) continue;
      for (const Loop& loop : module.loops())
        list(module.summary_names(0) + "/" + loop.name(),
             loops.at(module.name() + "/" + loop.name()));
    }
  }
}

}  // namespace

void ListMetrics(const BuildFacts& build, const TakeFigure& take) {
  ListTiming(build, take);
  ListArea(build, take);
  for (const Synthesis& synthesis : build.syntheses()) {
    if (!synthesis.is_disputed()) ListEstimates(synthesis.modules(0), take);
  }
  ListLoops(build, take);
  for (const stored::v1::Cosimulation& result : build.cosimulations()) {
    if (result.is_stale()) continue;
    take(metric_id::kCosimPassed, result.function(), result.passed() ? 1 : 0);
    take(metric_id::kCosimLatencyMaxCycles, result.function(), FABSCOPE_FIELD(result, latency_max));
  }
  for (const stored::v1::CoreSize& core : build.cores()) {
    take(metric_id::kCoreProgramBytes, core.core(), FABSCOPE_FIELD(core, program));
    take(metric_id::kCoreStackBytes, core.core(), FABSCOPE_FIELD(core, stack_needed));
  }
}

std::map<std::string, LoopFigures> LoopsByName(const BuildFacts& build) {
  std::map<std::string, LoopFigures> loops;
  const auto add = [&loops](const std::string& name, LoopFigures own) {
    own.ii = FABSCOPE_FIELD(*own.pipeline, ii);
    LoopFigures& all = loops.try_emplace(name, own).first->second;
    if (all.ii != own.ii) all.ii.reset();
    if (all.trip_count != own.trip_count) all.trip_count.reset();
  };
  for (const Synthesis& synthesis : build.syntheses()) {
    for (const Module& module : synthesis.modules()) {
      if (IsPipelinedFunction(module))
        add(module.name(), {.pipeline = &module.pipeline(), .is_function = true});
      for (const Loop& loop : module.loops())
        add(module.name() + "/" + loop.name(),
            {.trip_count = FABSCOPE_FIELD(loop, trip_count), .pipeline = &loop.pipeline()});
    }
  }
  return loops;
}

}  // namespace fabscope::build
