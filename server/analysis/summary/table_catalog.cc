#include "server/analysis/summary/table_catalog.h"

#include <algorithm>
#include <vector>

namespace fabscope {

std::span<const TableKind> TableKinds() {
  constexpr std::string_view kHostTrace =
      "set opencl_trace=true or native_xrt_trace=true under [Debug] in xrt.ini (before 2021.1: "
      "profile=true and timeline_trace=true)";
  static const std::vector<TableKind> kKinds = {
      {"wall_time", "Wall time", kHostTrace},
      {"active_window", "Active window"},
      {"kernels", "Kernel executions", kHostTrace, "kernel", "enqueues"},
      {"top_kernels", "Longest kernel executions"},
      {"dpu", "DPU"},
      {"compute_units", "Compute units",
       "link with `v++ --profile.exec all:all`, and set device_trace=coarse under [Debug] in "
       "xrt.ini (before 2022.1: data_transfer_trace=coarse)",
       "compute_unit", "calls"},
      {"cu_stalls", "Compute unit stalls",
       "compile and link with `v++ --profile.stall all:all`, and set stall_trace=all and "
       "device_trace=fine under [Debug] in xrt.ini"},
      {"kernel_functions", "Functions inside kernels"},
      {"host_transfers", "Host transfers", kHostTrace, "direction", "transfers"},
      {"top_writes", "Longest writes to the device"},
      {"top_reads", "Longest reads from the device"},
      {"kernel_transfers", "Kernel transfers",
       "link with `v++ --profile.data all:all:all`, and set device_trace=fine under [Debug] in "
       "xrt.ini (before 2022.1: data_transfer_trace=fine)"},
      {"top_kernel_transfers", "Busiest kernel transfers"},
      {"streams", "Streams"},
      {"tiles", "Tiles"},
      {"tile_stalls", "Stalls of tiles"},
      {"tile_events", "Events of tiles"},
      {"opencl_api_calls", "OpenCL API calls",
       "set opencl_trace=true under [Debug] in xrt.ini (before 2021.1: profile=true)", "function",
       "calls"},
      {"low_overhead_api_calls", "OpenCL API calls, low overhead"},
      {"native_api_calls", "Native API calls", "set native_xrt_trace=true under [Debug] in xrt.ini",
       "function", "calls"},
      {"hal_api_calls", "HAL API calls", "", "function", "calls"},
      {"user_ranges", "User ranges",
       "mark stretches of the host program with xrt::profile::user_range; no xrt.ini key is needed",
       "label", "count"},
      {"user_events", "User events",
       "mark moments of the host program with xrt::profile::user_event; no xrt.ini key is needed"},
      {"devices", "Devices"},
      {"power", "Power"},
      {"counters", "Other samples"},
  };
  return kKinds;
}

const TableKind* FindTableKind(std::string_view id) {
  const auto found = std::ranges::find(TableKinds(), id, &TableKind::id);
  return found == TableKinds().end() ? nullptr : &*found;
}

std::string_view TitleOfTable(std::string_view id) {
  const TableKind* kind = FindTableKind(id);
  return kind != nullptr ? kind->title : id;
}

v1::Table MakeTraceTable(std::string_view id, const std::vector<ColumnSpec>& columns) {
  return MakeTable(id, TitleOfTable(id), v1::SOURCE_TRACE, columns);
}

}  // namespace fabscope
