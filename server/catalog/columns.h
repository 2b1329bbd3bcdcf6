// The ids of the columns that code reads. A figure's id ends in its unit.
#pragma once

#include <string_view>

namespace fabscope::column_id {

inline constexpr std::string_view kActiveCycles = "active_cycles";
inline constexpr std::string_view kActiveMs = "active_ms";
inline constexpr std::string_view kActiveWindowPct = "active_window_pct";
inline constexpr std::string_view kAddress = "address";
inline constexpr std::string_view kBandwidthPct = "bandwidth_pct";
inline constexpr std::string_view kBusyMs = "busy_ms";
inline constexpr std::string_view kCalls = "calls";
inline constexpr std::string_view kCascadeStallCycles = "cascade_stall_cycles";
inline constexpr std::string_view kCascadeStallPct = "cascade_stall_pct";
inline constexpr std::string_view kClockMhz = "clock_mhz";
inline constexpr std::string_view kComputeUnit = "compute_unit";
inline constexpr std::string_view kContext = "context";
inline constexpr std::string_view kCount = "count";
inline constexpr std::string_view kDataflowStallMs = "dataflow_stall_ms";
inline constexpr std::string_view kDevice = "device";
inline constexpr std::string_view kDirection = "direction";
inline constexpr std::string_view kDurationMs = "duration_ms";
inline constexpr std::string_view kElement = "element";
inline constexpr std::string_view kEnergyJ = "energy_j";
inline constexpr std::string_view kEnqueues = "enqueues";
inline constexpr std::string_view kFunction = "function";
inline constexpr std::string_view kGlobalWorkSize = "global_work_size";
inline constexpr std::string_view kIdealBandwidthPct = "ideal_bandwidth_pct";
inline constexpr std::string_view kIdealPeakMbS = "ideal_peak_mb_s";
inline constexpr std::string_view kIterations = "iterations";
inline constexpr std::string_view kKernel = "kernel";
inline constexpr std::string_view kKernelCycles = "kernel_cycles";
inline constexpr std::string_view kKind = "kind";
inline constexpr std::string_view kLabel = "label";
inline constexpr std::string_view kLatencyNs = "latency_ns";
inline constexpr std::string_view kLayer = "layer";
inline constexpr std::string_view kLinkStallPct = "link_stall_pct";
inline constexpr std::string_view kLinkStarvePct = "link_starve_pct";
inline constexpr std::string_view kLocalWorkSize = "local_work_size";
inline constexpr std::string_view kLockStallCycles = "lock_stall_cycles";
inline constexpr std::string_view kLockStallPct = "lock_stall_pct";
inline constexpr std::string_view kMaxMs = "max_ms";
inline constexpr std::string_view kMeanKb = "mean_kb";
inline constexpr std::string_view kMeanMs = "mean_ms";
inline constexpr std::string_view kMeanNs = "mean_ns";
inline constexpr std::string_view kMeanW = "mean_w";
inline constexpr std::string_view kMemory = "memory";
inline constexpr std::string_view kMemoryStallCycles = "memory_stall_cycles";
inline constexpr std::string_view kMemoryStallMs = "memory_stall_ms";
inline constexpr std::string_view kMemoryStallPct = "memory_stall_pct";
inline constexpr std::string_view kMinMs = "min_ms";
inline constexpr std::string_view kP50Cycles = "p50_cycles";
inline constexpr std::string_view kP50Ms = "p50_ms";
inline constexpr std::string_view kP95Ms = "p95_ms";
inline constexpr std::string_view kP99Ms = "p99_ms";
inline constexpr std::string_view kParameter = "parameter";
inline constexpr std::string_view kPart = "part";
inline constexpr std::string_view kPeakMbS = "peak_mb_s";
inline constexpr std::string_view kPeakW = "peak_w";
inline constexpr std::string_view kPeriodCycles = "period_cycles";
inline constexpr std::string_view kPhase = "phase";
inline constexpr std::string_view kPipeStallMs = "pipe_stall_ms";
inline constexpr std::string_view kPort = "port";
inline constexpr std::string_view kRateMbS = "rate_mb_s";
inline constexpr std::string_view kMeanPeriodCycles = "mean_period_cycles";
inline constexpr std::string_view kRoundCycles = "round_cycles";
inline constexpr std::string_view kRoundIterations = "round_iterations";
inline constexpr std::string_view kRunningMs = "running_ms";
inline constexpr std::string_view kSizeKb = "size_kb";
inline constexpr std::string_view kSourcePort = "source_port";
inline constexpr std::string_view kStallPct = "stall_pct";
inline constexpr std::string_view kStartMs = "start_ms";
inline constexpr std::string_view kSteadyLockStallPct = "steady_lock_stall_pct";
inline constexpr std::string_view kStreamStallCycles = "stream_stall_cycles";
inline constexpr std::string_view kStreamStallPct = "stream_stall_pct";
inline constexpr std::string_view kTargetPort = "target_port";
inline constexpr std::string_view kTile = "tile";
inline constexpr std::string_view kTimeMs = "time_ms";
inline constexpr std::string_view kTotalMb = "total_mb";
inline constexpr std::string_view kTotalMs = "total_ms";
inline constexpr std::string_view kTracedCycles = "traced_cycles";
inline constexpr std::string_view kTransfers = "transfers";
inline constexpr std::string_view kUncorrectedMs = "uncorrected_ms";
inline constexpr std::string_view kUtilizationPct = "utilization_pct";
inline constexpr std::string_view kValue = "value";
inline constexpr std::string_view kVectorPct = "vector_pct";

}  // namespace fabscope::column_id
