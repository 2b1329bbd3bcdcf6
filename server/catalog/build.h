// The metrics of a build's reports.
#pragma once

#include "server/catalog/declarations.h"

namespace fabscope::metric_id {

inline constexpr std::string_view kTimingStage = "timing.stage";
inline constexpr std::string_view kTimingMet = "timing.met";
inline constexpr std::string_view kTimingConstrained = "timing.constrained";
inline constexpr std::string_view kTimingWnsNs = "timing.wns_ns";
inline constexpr std::string_view kTimingTnsNs = "timing.tns_ns";
inline constexpr std::string_view kTimingWhsNs = "timing.whs_ns";
inline constexpr std::string_view kTimingFailingEndpoints = "timing.failing_endpoints";
inline constexpr std::string_view kTimingPeriodNs = "timing.period_ns";
inline constexpr std::string_view kClockLoweredPct = "clock.lowered_pct";
inline constexpr std::string_view kAreaStage = "area.stage";
inline constexpr std::string_view kKernelAreaStage = "kernel_area.stage";
inline constexpr std::string_view kPowerStage = "power.stage";
inline constexpr std::string_view kPowerEstimatedW = "power.estimated_w";
inline constexpr std::string_view kHlsLatencyMinCycles = "hls.latency_min_cycles";
inline constexpr std::string_view kHlsLatencyMaxCycles = "hls.latency_max_cycles";
inline constexpr std::string_view kHlsIntervalMaxCycles = "hls.interval_max_cycles";
inline constexpr std::string_view kHlsClockEstimateNs = "hls.clock_estimate_ns";
inline constexpr std::string_view kCosimPassed = "cosim.passed";
inline constexpr std::string_view kCosimLatencyMaxCycles = "cosim.latency_max_cycles";
inline constexpr std::string_view kHlsFunctionIi = "hls.function_ii";
inline constexpr std::string_view kLoopPipelined = "loop.pipelined";
inline constexpr std::string_view kLoopIi = "loop.ii";
inline constexpr std::string_view kLoopTripCount = "loop.trip_count";
inline constexpr std::string_view kCoreProgramBytes = "core.program_bytes";
inline constexpr std::string_view kCoreStackBytes = "core.stack_bytes";

}  // namespace fabscope::metric_id

namespace fabscope::catalog {

const Section& BuildSection();

// Whether a file of this format is one of a build's reports.
bool IsBuildFormat(std::string_view format);

}  // namespace fabscope::catalog
