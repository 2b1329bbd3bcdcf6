// One line under EVENTS in a VTF trace: `id,start_id,time_ms,row,TYPE[,extras]`.
#pragma once

#include <cstdint>
#include <string_view>

#include "fabscope/v1/trace.pb.h"
#include "server/import/row.h"

namespace fabscope::xrt {

struct VtfEvent {
  int64_t id = 0;
  // Zero on a start or a marker.
  int64_t start_id = 0;
  int64_t time = 0;
  int64_t row = 0;
  // The type and the extras. Never empty.
  std::string_view rest;
};

// Reads a line exactly as the runtime writes it, which takes most of an import's time. The byte
// past `line` must be readable and neither a digit, a comma nor a point.
inline bool ParsePlainEvent(std::string_view line, VtfEvent& event) {
  const char* at = line.data();
  const auto field = [&at](int64_t& value, ptrdiff_t min_digits, ptrdiff_t max_digits,
                           char ending) {
    const char* const first = at;
    uint64_t number = 0;
    for (unsigned digit = 0; (digit = static_cast<unsigned char>(*at) - '0') < 10; ++at) {
      number = number * 10 + digit;
    }
    value = static_cast<int64_t>(number);
    const ptrdiff_t digits = at - first;
    return *at++ == ending && digits >= min_digits && digits <= max_digits;
  };
  int64_t ms = 0;
  int64_t ns = 0;
  if (!field(event.id, 1, 18, ',') || !field(event.start_id, 1, 18, ',') || !field(ms, 1, 9, '.') ||
      !field(ns, 6, 6, ',') || !field(event.row, 1, 18, ',')) {
    return false;
  }
  event.time = ms * 1'000'000 + ns;
  event.rest = {at, line.end()};
  return event.id > 0 && *at >= 'A' && *at <= 'Z';
}

// Reads a line in any other form. `event` then points into `row`.
bool ParseEvent(const Row& row, VtfEvent& event);

// What follows the type on a start line.
enum class Extras : uint8_t {
  kNone,
  kFunction,
  // Bytes, then from OpenCL an address, a bank and a thread.
  kTransfer,
  kCopy,
  // Kernel and work size.
  kEnqueue,
  // Kernel and compute unit.
  kExecution,
  // Label and tooltip.
  kRange,
  kMarker,
};

struct EventType {
  std::string_view name;
  Extras extras = Extras::kNone;
  // For a row whose labels are unfamiliar.
  v1::TrackRole role = v1::TRACK_ROLE_UNSPECIFIED;
  v1::Activity activity = v1::ACTIVITY_UNSPECIFIED;
  v1::Layer layer = v1::LAYER_UNSPECIFIED;
};

// Null if the type is unknown.
const EventType* FindEventType(std::string_view name);

}  // namespace fabscope::xrt
