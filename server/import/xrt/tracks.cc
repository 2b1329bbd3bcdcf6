#include "server/import/xrt/tracks.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "server/catalog/reported.h"

namespace fabscope::xrt {
namespace {

struct RowMeaning {
  std::string_view label;
  v1::TrackRole role;
  v1::Activity activity = v1::ACTIVITY_UNSPECIFIED;
};

constexpr std::array<RowMeaning, 5> kHostRows = {{
    {"Read", v1::TRACK_ROLE_HOST_TRANSFER, v1::ACTIVITY_READ},
    {"Reads", v1::TRACK_ROLE_HOST_TRANSFER, v1::ACTIVITY_READ},
    {"Write", v1::TRACK_ROLE_HOST_TRANSFER, v1::ACTIVITY_WRITE},
    {"Writes", v1::TRACK_ROLE_HOST_TRANSFER, v1::ACTIVITY_WRITE},
    {"Copy", v1::TRACK_ROLE_HOST_TRANSFER, v1::ACTIVITY_COPY},
}};

constexpr std::array<RowMeaning, 9> kDeviceRows = {{
    {"Executions", v1::TRACK_ROLE_CU_EXECUTION},
    {"Read Channel", v1::TRACK_ROLE_PORT, v1::ACTIVITY_READ},
    {"Write Channel", v1::TRACK_ROLE_PORT, v1::ACTIVITY_WRITE},
    {"External Memory Stall", v1::TRACK_ROLE_STALL, v1::ACTIVITY_MEMORY_STALL},
    {"Intra-Kernel Dataflow Stall", v1::TRACK_ROLE_STALL, v1::ACTIVITY_DATAFLOW_STALL},
    {"Inter-Kernel Pipe Stall", v1::TRACK_ROLE_STALL, v1::ACTIVITY_PIPE_STALL},
    {"Stream Activity", v1::TRACK_ROLE_STREAM, v1::ACTIVITY_STREAM_TRANSFER},
    {"Link Stall", v1::TRACK_ROLE_STREAM, v1::ACTIVITY_STREAM_STALL},
    {"Link Starve", v1::TRACK_ROLE_STREAM, v1::ACTIVITY_STREAM_STARVE},
}};

v1::Track TrackAt(std::span<const Label> path, std::span<const RowMeaning> meanings) {
  v1::Track track;
  for (const Label& label : path) track.add_path(label.text);
  for (const RowMeaning& meaning : meanings) {
    if (!EqualsIgnoringCase(meaning.label, path.back().text)) continue;
    track.set_role(meaning.role);
    track.set_activity(meaning.activity);
  }
  return track;
}

// Removes what follows the last colon, and the colon, and returns the former.
std::string TakeLastPart(std::string_view& text) {
  const size_t colon = text.rfind(':');
  std::string part(text.substr(colon + 1));
  text = text.substr(0, colon == std::string_view::npos ? 0 : colon);
  return part;
}

}  // namespace

v1::Layer LayerOfGroup(std::string_view group) {
  if (ConsumePrefix(group, "OpenCL")) return v1::LAYER_OPENCL;
  if (ConsumePrefix(group, "Low Overhead")) return v1::LAYER_OPENCL_LOW_OVERHEAD;
  if (ConsumePrefix(group, "Native")) return v1::LAYER_NATIVE;
  if (ConsumePrefix(group, "HAL")) return v1::LAYER_HAL;
  return EqualsIgnoringCase(group, "DPU") ? v1::LAYER_VART : v1::LAYER_UNSPECIFIED;
}

v1::Track DescribeHostTrack(std::span<const Label> path) {
  v1::Track track = TrackAt(path, kHostRows);
  track.set_layer(LayerOfGroup(path.front().text));
  const auto inside = [&](std::string_view ending) {
    return std::ranges::any_of(path, [&](const Label& label) {
      std::string_view text = label.text;
      return ConsumeSuffix(text, ending);
    });
  };
  if (inside("User and Internal Events")) {
    track.set_role(v1::TRACK_ROLE_USER);
  } else if (inside("API Calls")) {
    track.set_role(v1::TRACK_ROLE_HOST_API);
  } else if (inside("Kernel Enqueues") || track.layer() == v1::LAYER_VART) {
    track.set_role(v1::TRACK_ROLE_KERNEL_ENQUEUE);
    // "platform:xclbin:kernel", where the platform may have colons of its own.
    if (std::string_view label = path.back().text; Contains(label, ":")) {
      track.set_kernel(TakeLastPart(label));
      track.set_xclbin(TakeLastPart(label));
      track.set_device(std::string(label));
    }
  }
  return track;
}

v1::Track DescribeDeviceTrack(std::span<const Label> path) {
  v1::Track track = TrackAt(path, kDeviceRows);
  if (path.size() > 2) {
    std::string_view xclbin = path[1].text;
    ConsumeSuffix(xclbin, ".xclbin");
    track.set_xclbin(std::string(xclbin));
  }
  for (const Label& label : path) {
    std::string_view unit = label.text;
    if (!ConsumePrefix(unit, "Compute Unit ")) continue;
    ConsumeSuffix(unit, " - No Trace");
    track.set_compute_unit(std::string(unit));
    if (std::string_view names = label.tooltip; ConsumePrefix(names, "Activity in accelerator ")) {
      track.set_kernel(std::string(names.substr(0, names.find(':'))));
    }
  }
  const bool is_port = track.role() == v1::TRACK_ROLE_PORT;
  if (path.size() > 1 && (is_port || track.role() == v1::TRACK_ROLE_STREAM)) {
    // "port-memory(arguments)" for a memory port; a stream is named after its two ends.
    const std::string_view group = path[path.size() - 2].text;
    const std::string_view name = Trim(group.substr(0, group.find('(')));
    const size_t dash = is_port ? name.find('-') : std::string_view::npos;
    track.set_port(std::string(name.substr(0, dash)));
    if (dash != std::string_view::npos) track.set_memory(std::string(name.substr(dash + 1)));
  }
  return track;
}

bool LoadsDesign(std::string_view function) {
  constexpr std::array<std::string_view, 8> kLoaders = {
      "clCreateProgramWithBinary",    "xrt::device::load_xclbin",
      "xrt::device::register_xclbin", "xrtDeviceLoadXclbin",
      "xrtDeviceLoadXclbinFile",      "xrtDeviceLoadXclbinHandle",
      "xrt::hw_context::hw_context",  "xclLoadXclbin"};
  return std::ranges::any_of(
      kLoaders, [&](std::string_view loader) { return EqualsIgnoringCase(loader, function); });
}

std::string_view AssumedKernel(const v1::Environment& environment) {
  if (environment.kernels_size() == 1) return environment.kernels(0);
  return kUnknownKernel;
}

}  // namespace fabscope::xrt
