// The events of AI Engine tiles, and their tracks.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/import/import.h"

namespace fabscope::aie {

// The values are the types of trace packets.
enum class Module : uint8_t { kCore, kMemory, kInterface, kMemoryTile };

// Where events come from. Its row counts from the interface tiles.
struct Source {
  int32_t column = 0;
  int32_t row = 0;
  Module module = Module::kCore;

  friend auto operator<=>(const Source&, const Source&) = default;
};

// Such as LOCK_STALL, or EVENT_200 for a number without a name. Empty for 0, an unused slot.
std::string EventName(int generation, Module module, int64_t number);

// The driver's spelling of a core's event as any tool or user writes it. Nothing if there is none.
std::optional<std::string> CoreEventNamed(std::string_view text);

// With its cycles' clock, but not yet added. `first_core_row` is 0 where rows stay absolute.
v1::Track DescribeEventTrack(Import& import, const Source& source, int32_t first_core_row,
                             const std::string& event);

// Gives a track that has spans already its final description.
void Redescribe(Import& import, TrackId id, v1::Track description);

void SetTraced(v1::Track& track, int64_t start, int64_t end);

}  // namespace fabscope::aie
