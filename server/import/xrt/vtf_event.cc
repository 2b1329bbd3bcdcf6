#include "server/import/xrt/vtf_event.h"

#include <vector>

#include "base/text.h"

namespace fabscope::xrt {

bool ParseEvent(const Row& row, VtfEvent& event) {
  const std::optional<int64_t> time = ParseMsAsNs(row[2]);
  event = {.id = ParseInt(row[0]).value_or(-1),
           .start_id = ParseInt(row[1]).value_or(-1),
           .time = time.value_or(0),
           .row = ParseInt(row[3]).value_or(-1),
           .rest = row.Joined(4)};
  // A spreadsheet's "1,024" would pass for two extras.
  if (Contains(row[5], ",")) return false;
  return event.id > 0 && event.start_id >= 0 && time && event.row >= 0 && !row[4].empty();
}

const EventType* FindEventType(std::string_view name) {
  using enum Extras;
  using namespace v1;  // NOLINT(google-build-using-namespace): the table is all enum values.
  constexpr TrackRole kMove = TRACK_ROLE_HOST_TRANSFER;
  constexpr Activity kAny = ACTIVITY_UNSPECIFIED;
  static const std::vector<EventType> kTypes = {
      {"OPENCL_API_CALL", kFunction, TRACK_ROLE_HOST_API, kAny, LAYER_OPENCL},
      {"API_CALL", kFunction, TRACK_ROLE_HOST_API, kAny, LAYER_NATIVE},
      {"READ_BUFFER", kTransfer, kMove, ACTIVITY_READ, LAYER_OPENCL},
      {"WRITE_BUFFER", kTransfer, kMove, ACTIVITY_WRITE, LAYER_OPENCL},
      {"KERNEL_ENQUEUE", kEnqueue, TRACK_ROLE_KERNEL_ENQUEUE, kAny, LAYER_OPENCL},
      {"KERNEL", kExecution, TRACK_ROLE_CU_EXECUTION},
      {"KERNEL_READ", kNone, TRACK_ROLE_PORT, ACTIVITY_READ},
      {"KERNEL_WRITE", kNone, TRACK_ROLE_PORT, ACTIVITY_WRITE},
      {"USER_RANGE", kRange, TRACK_ROLE_USER},
      {"USER_MARKER", kMarker, TRACK_ROLE_USER},
      {"READ_BUFFER_P2P", kTransfer, kMove, ACTIVITY_READ, LAYER_OPENCL},
      {"WRITE_BUFFER_P2P", kTransfer, kMove, ACTIVITY_WRITE, LAYER_OPENCL},
      {"COPY_BUFFER", kCopy, kMove, ACTIVITY_COPY, LAYER_OPENCL},
      {"COPY_BUFFER_P2P", kCopy, kMove, ACTIVITY_COPY, LAYER_OPENCL},
      {"LOP_READ_BUFFER", kNone, kMove, ACTIVITY_READ, LAYER_OPENCL_LOW_OVERHEAD},
      {"LOP_WRITE_BUFFER", kNone, kMove, ACTIVITY_WRITE, LAYER_OPENCL_LOW_OVERHEAD},
      {"LOP_KERNEL_ENQUEUE", kNone, TRACK_ROLE_KERNEL_ENQUEUE, kAny, LAYER_OPENCL_LOW_OVERHEAD},
      {"KERNEL_STALL_EXT_MEM", kNone, TRACK_ROLE_STALL, ACTIVITY_MEMORY_STALL},
      {"KERNEL_STALL_DATAFLOW", kNone, TRACK_ROLE_STALL, ACTIVITY_DATAFLOW_STALL},
      {"KERNEL_STALL_PIPE", kNone, TRACK_ROLE_STALL, ACTIVITY_PIPE_STALL},
      {"KERNEL_STREAM_READ", kNone, TRACK_ROLE_STREAM, ACTIVITY_STREAM_TRANSFER},
      {"KERNEL_STREAM_WRITE", kNone, TRACK_ROLE_STREAM, ACTIVITY_STREAM_TRANSFER},
      {"KERNEL_STREAM_READ_STALL", kNone, TRACK_ROLE_STREAM, ACTIVITY_STREAM_STALL},
      {"KERNEL_STREAM_WRITE_STALL", kNone, TRACK_ROLE_STREAM, ACTIVITY_STREAM_STALL},
      {"KERNEL_STREAM_READ_STARVE", kNone, TRACK_ROLE_STREAM, ACTIVITY_STREAM_STARVE},
      {"KERNEL_STREAM_WRITE_STARVE", kNone, TRACK_ROLE_STREAM, ACTIVITY_STREAM_STARVE},
      {"VART_RUNNER", kFunction, TRACK_ROLE_KERNEL_ENQUEUE, kAny, LAYER_VART},
  };
  for (const EventType& type : kTypes) {
    if (EqualsIgnoringCase(type.name, name)) return &type;
  }
  return nullptr;
}

}  // namespace fabscope::xrt
