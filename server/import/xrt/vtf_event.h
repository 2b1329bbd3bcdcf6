// One line under EVENTS in a VTF trace: `id,start_id,time_ms,row,TYPE[,extras]`.
#pragma once

#include <cstdint>
#include <string_view>

#include "fabscope/v1/trace.pb.h"
#include "server/import/parse/digits.h"
#include "server/import/parse/row.h"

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

// Reads a line exactly as the runtime writes it, which takes most of an import's time.
[[gnu::always_inline]] inline bool ParsePlainEvent(std::string_view line, VtfEvent& event) {
  const char* at = line.data();
  const char* const end = at + line.size();
  bool plain = true;
  const auto field = [&](ptrdiff_t min_digits, ptrdiff_t max_digits, char ending)
                         __attribute__((always_inline)) {
                           // Room for eight digits, the ending and a letter.
                           if (end - at < 10) [[unlikely]] {
                             plain = false;
                             return uint64_t{0};
                           }
                           const char* const first = at;
                           const uint64_t value = TakeDigits(at, end - 2);
                           const ptrdiff_t digits = at - first;
                           if (*at++ != ending || digits < min_digits || digits > max_digits)
                             plain = false;
                           return value;
                         };
  event.id = static_cast<int64_t>(field(1, 18, ','));
  event.start_id = static_cast<int64_t>(field(1, 18, ','));
  const uint64_t ms = field(1, 9, '.');
  event.time = static_cast<int64_t>(ms * 1'000'000 + field(6, 6, ','));
  event.row = static_cast<int64_t>(field(1, 18, ','));
  event.rest = {at, end};
  return plain && event.id > 0 && *at >= 'A' && *at <= 'Z';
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
