#include "server/catalog/xrt.h"

#include "server/catalog/measures.h"

namespace fabscope::catalog {
namespace {

// Every joined table gains the percentiles.
TableJoin JoinBy(std::string_view key_column, std::string_view count_column,
                 std::vector<std::string_view> more_columns = {}) {
  more_columns.insert(more_columns.end(),
                      {column_id::kP50Ms, column_id::kP95Ms, column_id::kP99Ms});
  return {.key_column = key_column,
          .count_column = count_column,
          .traced_columns = std::move(more_columns)};
}

std::vector<TableKind> XrtTables() {
  return {
      {.id = table_id::kWallTime,
       .title = "Wall time",
       .place = Place::kOverview,
       .filled_by = Capture::kHostCalls,
       .divides_time = true},
      {.id = table_id::kActiveWindow,
       .title = "Active window",
       .place = Place::kOverview,
       .divides_time = true},
      {.id = table_id::kKernels,
       .title = "Kernel executions",
       .filled_by = Capture::kHostCalls,
       .follows_from_host_calls = true,
       .rivalry = Rivalry::kJoined,
       .join = JoinBy(column_id::kKernel, column_id::kEnqueues, {column_id::kBusyMs})},
      {.id = table_id::kTopKernels,
       .title = "Longest kernel executions",
       .rivalry = Rivalry::kLongest},
      {.id = table_id::kDpu, .title = "DPU"},
      {.id = table_id::kComputeUnits,
       .title = "Compute units",
       .filled_by = Capture::kUnits,
       .rivalry = Rivalry::kJoined,
       .join = JoinBy(column_id::kComputeUnit, column_id::kCalls, {column_id::kActiveWindowPct})},
      {.id = table_id::kCuStalls,
       .title = "Compute unit stalls",
       .filled_by = Capture::kUnitStalls},
      {.id = table_id::kKernelFunctions, .title = "Functions inside kernels"},
      {.id = table_id::kHostTransfers,
       .title = "Host transfers",
       .filled_by = Capture::kHostCalls,
       .follows_from_host_calls = true,
       .rivalry = Rivalry::kJoined,
       .join = JoinBy(column_id::kDirection, column_id::kTransfers, {column_id::kBusyMs})},
      {.id = table_id::kTopWrites,
       .title = "Longest writes to the device",
       .rivalry = Rivalry::kLongest},
      {.id = table_id::kTopReads,
       .title = "Longest reads from the device",
       .rivalry = Rivalry::kLongest},
      {.id = table_id::kKernelTransfers, .title = "Kernel transfers", .filled_by = Capture::kPorts},
      {.id = table_id::kTopKernelTransfers,
       .title = "Busiest kernel transfers",
       .rivalry = Rivalry::kLongest},
      {.id = table_id::kStreams, .title = "Streams"},
      {.id = table_id::kOpenclApiCalls,
       .title = "OpenCL API calls",
       .place = Place::kHost,
       .filled_by = Capture::kOpenClCalls,
       .rivalry = Rivalry::kJoined,
       .join = JoinBy(column_id::kFunction, column_id::kCalls)},
      {.id = table_id::kLowOverheadApiCalls,
       .title = "OpenCL API calls, low overhead",
       .place = Place::kHost},
      {.id = table_id::kNativeApiCalls,
       .title = "Native API calls",
       .place = Place::kHost,
       .filled_by = Capture::kNativeCalls,
       .rivalry = Rivalry::kJoined,
       .join = JoinBy(column_id::kFunction, column_id::kCalls)},
      {.id = table_id::kHalApiCalls,
       .title = "HAL API calls",
       .place = Place::kHost,
       .rivalry = Rivalry::kJoined,
       .join = JoinBy(column_id::kFunction, column_id::kCalls)},
      {.id = table_id::kUserRanges,
       .title = "User ranges",
       .place = Place::kHost,
       .filled_by = Capture::kUserMarks,
       .rivalry = Rivalry::kJoined,
       .join = JoinBy(column_id::kLabel, column_id::kCount)},
      {.id = table_id::kUserEvents,
       .title = "User events",
       .place = Place::kHost,
       .filled_by = Capture::kUserMarks},
      {.id = table_id::kDevices, .title = "Devices", .place = Place::kBoard},
      {.id = table_id::kPower, .title = "Power", .place = Place::kBoard},
      {.id = table_id::kCounters, .title = "Other samples", .place = Place::kBoard},
  };
}

constexpr Measure kClockRate{.column = column_id::kClockMhz,
                             .unit = "MHz",
                             .better = v1::BETTER_HIGHER,
                             .noise = Noise::kNone};
constexpr Measure kResourceCount{.better = v1::BETTER_LOWER, .noise = Noise::kNone};
constexpr Measure kResourceShare{.unit = "%", .better = v1::BETTER_LOWER, .noise = Noise::kNone};
constexpr Measure kStallShare{.unit = "%", .better = v1::BETTER_LOWER};
constexpr Measure kStallCount{.better = v1::BETTER_LOWER};

// The summary has a column for each kind of stall, and the trace a row.
MetricDeclaration StallTime(std::string_view name, std::string_view column, std::string_view kind) {
  return {.name = name,
          .measure = {.column = column,
                      .unit = "ms",
                      .better = v1::BETTER_LOWER,
                      .combine = Combine::kSum},
          .or_from = KindOfRow{.kind = kind, .measure = kBusyMs}};
}

MetricDeclaration StallShare(std::string_view name, std::string_view kind) {
  return {.name = name,
          .measure = kStallShare,
          .or_from = KindOfRow{.kind = kind, .measure = {.column = column_id::kStallPct}}};
}

MetricDeclaration StallCount(std::string_view name, std::string_view kind) {
  return {.name = name,
          .measure = kStallCount,
          .or_from = KindOfRow{.kind = kind, .measure = CountIn(column_id::kCount)}};
}

MetricGroup RunMetrics() {
  return {.beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = metric_id::kRunDurationMs, .measure = Milliseconds(), .lead = Lead::kRun},
          }};
}

MetricGroup PhaseMetrics() {
  return {.tables = {table_id::kWallTime, table_id::kActiveWindow},
          .subject_columns = {column_id::kPhase},
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = "phase.time_ms",
               .measure = Milliseconds(column_id::kTimeMs),
               .lead = Lead::kPhase},
          }};
}

MetricGroup ApiMetrics() {
  return {.tables = {table_id::kOpenclApiCalls, table_id::kNativeApiCalls, table_id::kHalApiCalls},
          .subject_columns = {column_id::kFunction},
          .calls = {.count = "api.calls"},
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = "api.calls", .measure = CountIn(column_id::kCalls)},
              {.name = "api.total_ms",
               .measure = kTotalMs,
               .work = Work::kCalls,
               .lead = Lead::kHostCall},
              {.name = "api.mean_ms", .measure = kMeanMs},
          }};
}

MetricGroup KernelMetrics() {
  return {.tables = {table_id::kKernels},
          .subject_columns = {column_id::kKernel},
          .calls = {.count = metric_id::kKernelEnqueues,
                    .mean = "kernel.mean_ms",
                    .least = "kernel.min_ms",
                    .greatest = "kernel.max_ms"},
          .subject_kind = SubjectKind::kKernel,
          .diff_rank = DiffRank::kKernel,
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = metric_id::kKernelEnqueues, .measure = CountIn(column_id::kEnqueues)},
              {.name = "kernel.total_ms",
               .measure = kTotalMs,
               .gated = true,
               .work = Work::kCalls,
               .lead = Lead::kKernel,
               .without_overlap = "kernel.busy_ms",
               .prominence = 4},
              {.name = "kernel.busy_ms",
               .measure = kBusyMs,
               .work = Work::kCalls,
               .lead = Lead::kKernelBusy},
              {.name = "kernel.mean_ms", .measure = kMeanMs},
              {.name = "kernel.min_ms", .measure = kMinMs},
              {.name = "kernel.max_ms", .measure = kMaxMs},
              {.name = "kernel.p50_ms", .measure = kP50Ms},
              {.name = "kernel.p95_ms", .measure = kP95Ms},
              {.name = "kernel.p99_ms", .measure = kP99Ms},
          }};
}

MetricGroup ComputeUnitMetrics() {
  return {.tables = {table_id::kComputeUnits},
          .subject_columns = {column_id::kComputeUnit},
          .calls = {.count = "cu.calls",
                    .mean = "cu.mean_ms",
                    .least = "cu.min_ms",
                    .greatest = "cu.max_ms"},
          .subject_kind = SubjectKind::kComputeUnit,
          .is_from_monitors = true,
          .diff_rank = DiffRank::kComputeUnit,
          .metrics = {
              {.name = "cu.calls", .measure = CountIn(column_id::kCalls)},
              {.name = "cu.total_ms",
               .measure = kTotalMs,
               .gated = true,
               .work = Work::kWorkGroups,
               .lead = Lead::kComputeUnit,
               .prominence = 5},
              {.name = "cu.mean_ms", .measure = kMeanMs},
              {.name = "cu.min_ms", .measure = kMinMs},
              {.name = "cu.max_ms", .measure = kMaxMs},
              {.name = "cu.p50_ms", .measure = kP50Ms},
              {.name = "cu.p95_ms", .measure = kP95Ms},
              {.name = "cu.p99_ms", .measure = kP99Ms},
              {.name = "cu.utilization_pct",
               .measure = {.column = column_id::kUtilizationPct,
                           .unit = "%",
                           .combine = Combine::kGreatest}},
              {.name = "cu.uncorrected_ms",
               .measure = {.column = column_id::kUncorrectedMs, .unit = "ms"}},
              {.name = "cu.clock_mhz", .measure = kClockRate},
              {.name = "cu.lut", .measure = kResourceCount},
              {.name = "cu.reg", .measure = kResourceCount},
              {.name = "cu.bram", .measure = kResourceCount},
              {.name = "cu.dsp", .measure = kResourceCount},
              {.name = "cu.uram", .measure = kResourceCount},
          }};
}

MetricGroup StallMetrics() {
  return {.tables = {table_id::kCuStalls},
          .subject_columns = {column_id::kComputeUnit},
          .subject_kind = SubjectKind::kComputeUnit,
          .is_from_monitors = true,
          .diff_rank = DiffRank::kComputeUnit,
          .metrics = {
              StallTime("cu.dataflow_stall_ms", column_id::kDataflowStallMs, "dataflow stall"),
              StallShare("cu.dataflow_stall_pct", "dataflow stall"),
              StallCount("cu.dataflow_stall_count", "dataflow stall"),
              StallTime("cu.memory_stall_ms", column_id::kMemoryStallMs, "memory stall"),
              StallShare("cu.memory_stall_pct", "memory stall"),
              StallCount("cu.memory_stall_count", "memory stall"),
              StallTime("cu.pipe_stall_ms", column_id::kPipeStallMs, "pipe stall"),
              StallShare("cu.pipe_stall_pct", "pipe stall"),
              StallCount("cu.pipe_stall_count", "pipe stall"),
          }};
}

MetricGroup TransferMetrics() {
  return {.tables = {table_id::kHostTransfers},
          .subject_columns = {column_id::kDirection},
          .calls = {.count = "transfer.transfers"},
          .diff_rank = DiffRank::kTransfer,
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = "transfer.transfers", .measure = CountIn(column_id::kTransfers)},
              {.name = "transfer.total_ms",
               .measure = kTotalMs,
               .work = Work::kCalls,
               .lead = Lead::kTransfer},
              {.name = "transfer.busy_ms", .measure = kBusyMs, .work = Work::kCalls},
              {.name = "transfer.mean_ms", .measure = kMeanMs},
              {.name = "transfer.mean_kb", .measure = kMeanKb},
              {.name = "transfer.rate_mb_s", .measure = kRate},
          }};
}

MetricGroup PortMetrics() {
  return {.tables = {table_id::kKernelTransfers},
          .subject_columns = {column_id::kPort, column_id::kDirection},
          .calls = {.count = "port.transfers"},
          .subject_kind = SubjectKind::kPartOfUnit,
          .diff_rank = DiffRank::kPort,
          .metrics = {
              {.name = "port.transfers", .measure = CountIn(column_id::kTransfers)},
              {.name = "port.mean_kb", .measure = kMeanKb},
              {.name = "port.rate_mb_s", .measure = kRate},
          }};
}

MetricGroup RangeMetrics() {
  return {.tables = {table_id::kUserRanges},
          .subject_columns = {column_id::kLabel},
          .calls = {.count = "range.count"},
          .diff_rank = DiffRank::kUserRange,
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = "range.count", .measure = CountIn(column_id::kCount)},
              {.name = "range.total_ms",
               .measure = kTotalMs,
               .gated = true,
               .work = Work::kCalls,
               .lead = Lead::kUserRange,
               .is_chosen_by_author = true,
               .prominence = 2},
              {.name = "range.mean_ms", .measure = kMeanMs},
              {.name = "range.p50_ms", .measure = kP50Ms},
              {.name = "range.p95_ms", .measure = kP95Ms},
              {.name = "range.p99_ms", .measure = kP99Ms},
          }};
}

MetricGroup EventMetrics() {
  return {.tables = {table_id::kUserEvents},
          .subject_columns = {column_id::kLabel},
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = "event.count", .measure = CountIn(column_id::kCount)},
          }};
}

MetricGroup DpuMetrics() {
  return {
      .tables = {table_id::kDpu},
      .subject_columns = {column_id::kKernel},
      .calls = {.count = "dpu.calls"},
      .diff_rank = DiffRank::kDpu,
      .metrics = {
          {.name = "dpu.calls", .measure = CountIn(column_id::kCalls)},
          {.name = "dpu.mean_ms", .measure = kMeanMs, .gated = true, .work = Work::kMeanOfCalls},
      }};
}

MetricGroup DeviceMetrics() {
  return {.tables = {table_id::kDevices},
          .subject_columns = {column_id::kDevice},
          .subjects_are_cards = true,
          .diff_rank = DiffRank::kDevice,
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = metric_id::kDeviceActiveMs,
               .measure = Milliseconds(column_id::kActiveMs),
               .gated = true,
               .work = Work::kEnqueues,
               .lead = Lead::kDevice},
          }};
}

MetricGroup PowerMetrics() {
  return {.tables = {table_id::kPower},
          .subject_columns = {column_id::kDevice},
          .subjects_are_cards = true,
          .beside_traces = BesideTraces::kAlways,
          .metrics = {
              {.name = "power.mean_w",
               .measure = {.column = column_id::kMeanW, .unit = "W", .better = v1::BETTER_LOWER}},
              {.name = "power.peak_w",
               .measure = {.column = column_id::kPeakW,
                           .unit = "W",
                           .better = v1::BETTER_LOWER,
                           .noise = Noise::kLarge}},
              {.name = "power.energy_j",
               .measure = {.column = column_id::kEnergyJ, .unit = "J", .better = v1::BETTER_LOWER}},
          }};
}

MetricGroup DesignMetrics() {
  return {.beside_traces = BesideTraces::kIfReported,
          .metrics = {
              {.name = metric_id::kBuildStepMs, .measure = Milliseconds()},
              {.name = metric_id::kClockAchievedMhz, .measure = kClockRate},
              {.name = "design.lut", .measure = kResourceCount},
              {.name = "design.lut_pct", .measure = kResourceShare},
              {.name = "design.reg", .measure = kResourceCount},
              {.name = "design.reg_pct", .measure = kResourceShare},
              {.name = "design.bram", .measure = kResourceCount},
              {.name = "design.bram_pct", .measure = kResourceShare},
              {.name = "design.dsp", .measure = kResourceCount},
              {.name = "design.dsp_pct", .measure = kResourceShare},
              {.name = "design.uram", .measure = kResourceCount},
              {.name = "design.uram_pct", .measure = kResourceShare},
          }};
}

}  // namespace

const Section& XrtSection() {
  static const Section kSection{
      .tables = XrtTables(),
      .redundant_tables = {table_id::kParameters, table_id::kHostReads, table_id::kHostWrites,
                           table_id::kTopReads2, table_id::kTopWrites2},
      .profiler_formats = {"xrt_run_summary", "xrt_summary", "xrt_trace", "xrt_timeline",
                           "xrt_power"},
      .advises_by_default = true,
      .metric_groups = {RunMetrics(), PhaseMetrics(), ApiMetrics(), KernelMetrics(),
                        ComputeUnitMetrics(), StallMetrics(), TransferMetrics(), PortMetrics(),
                        RangeMetrics(), EventMetrics(), DpuMetrics(), DeviceMetrics(),
                        PowerMetrics(), DesignMetrics()}};
  return kSection;
}

}  // namespace fabscope::catalog
