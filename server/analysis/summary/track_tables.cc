#include "server/analysis/summary/track_tables.h"

#include <algorithm>

#include "server/analysis/trace/layers.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

class TableChooser {
 public:
  explicit TableChooser(const Profile& profile) : profile_(profile) {
    for (const v1::Track& track : profile.tracks()) {
      if (track.span_count() == 0) continue;
      if (track.role() == v1::TRACK_ROLE_HOST_API && track.layer() == v1::LAYER_OPENCL)
        has_opencl_ = true;
      if (track.role() == v1::TRACK_ROLE_CU_EXECUTION && IsInRealTime(track))
        has_real_executions_ = true;
    }
  }

  std::string_view TableOf(const v1::Track& track) const {
    switch (track.role()) {
      case v1::TRACK_ROLE_HOST_API:
        return TableOfCalls(track.layer());
      case v1::TRACK_ROLE_CU_EXECUTION:
        // An emulator's simulated times must not be added to real ones.
        return IsInRealTime(track) || !has_real_executions_ ? table_id::kComputeUnits : "";
      case v1::TRACK_ROLE_PORT:
        return table_id::kKernelTransfers;
      case v1::TRACK_ROLE_STREAM:
        return table_id::kStreams;
      case v1::TRACK_ROLE_STALL:
        return table_id::kCuStalls;
      case v1::TRACK_ROLE_USER:
        return table_id::kUserRanges;
      case v1::TRACK_ROLE_FUNCTION:
        return table_id::kKernelFunctions;
      case v1::TRACK_ROLE_COUNTER:
        return table_id::kCounters;
      default:
        return "";
    }
  }

 private:
  bool IsInRealTime(const v1::Track& track) const {
    return IsOnHostAxis(profile_.clocks(track.clock()));
  }

  std::string_view TableOfCalls(v1::Layer layer) const {
    if (layer == v1::LAYER_NATIVE) return table_id::kNativeApiCalls;
    if (layer == v1::LAYER_HAL) return table_id::kHalApiCalls;
    const bool is_second_view = layer == v1::LAYER_OPENCL_LOW_OVERHEAD && has_opencl_;
    return is_second_view ? table_id::kLowOverheadApiCalls : table_id::kOpenclApiCalls;
  }

  const Profile& profile_;
  bool has_opencl_ = false;
  bool has_real_executions_ = false;
};

}  // namespace

std::vector<std::string_view> TablesOfTracks(const Profile& profile,
                                             const std::vector<bool>& selected) {
  const TableChooser chooser(profile);
  std::vector<std::string_view> tables(profile.tracks_size());
  for (const v1::Track& track : profile.tracks()) tables[track.id()] = chooser.TableOf(track);
  for (const TrackId id : TopLayerTracks(profile, v1::TRACK_ROLE_KERNEL_ENQUEUE, selected))
    tables[id] = table_id::kKernels;
  for (const TrackId id : TopLayerTracks(profile, v1::TRACK_ROLE_HOST_TRANSFER, selected))
    tables[id] = table_id::kHostTransfers;
  return tables;
}

}  // namespace fabscope
