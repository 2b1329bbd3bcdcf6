// The tables and metrics of XRT's profiler and of Vitis's builds.
#pragma once

#include <string_view>

#include "server/catalog/columns.h"
#include "server/catalog/declarations.h"

namespace fabscope {

namespace table_id {
inline constexpr std::string_view kWallTime = "wall_time";
inline constexpr std::string_view kActiveWindow = "active_window";
inline constexpr std::string_view kKernels = "kernels";
inline constexpr std::string_view kTopKernels = "top_kernels";
inline constexpr std::string_view kDpu = "dpu";
inline constexpr std::string_view kComputeUnits = "compute_units";
inline constexpr std::string_view kCuStalls = "cu_stalls";
inline constexpr std::string_view kKernelFunctions = "kernel_functions";
inline constexpr std::string_view kHostTransfers = "host_transfers";
inline constexpr std::string_view kHostReads = "host_reads";
inline constexpr std::string_view kHostWrites = "host_writes";
inline constexpr std::string_view kRuntimeTransfers = "runtime_transfers";
inline constexpr std::string_view kTopWrites = "top_writes";
inline constexpr std::string_view kTopWrites2 = "top_writes_2";
inline constexpr std::string_view kTopReads = "top_reads";
inline constexpr std::string_view kTopReads2 = "top_reads_2";
inline constexpr std::string_view kKernelTransfers = "kernel_transfers";
inline constexpr std::string_view kTopKernelTransfers = "top_kernel_transfers";
inline constexpr std::string_view kStreams = "streams";
inline constexpr std::string_view kOpenclApiCalls = "opencl_api_calls";
inline constexpr std::string_view kLowOverheadApiCalls = "low_overhead_api_calls";
inline constexpr std::string_view kNativeApiCalls = "native_api_calls";
inline constexpr std::string_view kHalApiCalls = "hal_api_calls";
inline constexpr std::string_view kUserRanges = "user_ranges";
inline constexpr std::string_view kUserEvents = "user_events";
inline constexpr std::string_view kDevices = "devices";
inline constexpr std::string_view kPower = "power";
inline constexpr std::string_view kCounters = "counters";
inline constexpr std::string_view kParameters = "parameters";
}  // namespace table_id

// Those that code computes or reads by name.
namespace metric_id {
inline constexpr std::string_view kRunDurationMs = "run.duration_ms";
inline constexpr std::string_view kDeviceActiveMs = "device.active_ms";
inline constexpr std::string_view kKernelEnqueues = "kernel.enqueues";
inline constexpr std::string_view kBuildStepMs = "build.step_ms";
inline constexpr std::string_view kClockAchievedMhz = "clock.achieved_mhz";
}  // namespace metric_id

namespace catalog {
const Section& XrtSection();
}  // namespace catalog

}  // namespace fabscope
