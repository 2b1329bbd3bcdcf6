// Which event each slot of a raw trace stands for. The trace itself does not say.
#pragma once

#include <map>

#include "server/import/aie/frames.h"

namespace fabscope::aie {

struct Slot {
  // Empty if the slot is unused.
  std::string event;
  // The stream of a memory module can carry its core's events.
  bool of_core = false;

  friend bool operator==(const Slot&, const Slot&) = default;
};

struct SlotConfig {
  std::map<Source, std::array<Slot, kSlots>> slots;
  // An MLIR's columns count from wherever the design is loaded.
  bool may_be_shifted = false;
  int64_t buffer_bytes = 0;
  // Older designs give a length that may be in bytes, though it should count words; 0 otherwise.
  int64_t buffer_bytes_if_old = 0;
  int32_t generation = 0;
  bool is_generation_guessed = false;
  bool stops_at_event1 = false;
  // What starts the cores' trace; 0 if unknown.
  int64_t start_event = 0;
};

// From the best of the run's files that names any slot.
absl::StatusOr<SlotConfig> ReadSlotConfig(Import& import);

// From one file of each format, best first.
absl::StatusOr<SlotConfig> ReadSlotsOfXrt(Import& import, size_t file);
absl::StatusOr<SlotConfig> ReadSlotsOfMlir(Import& import, size_t file);
absl::StatusOr<SlotConfig> ReadSlotsOfEdgeJson(Import& import, size_t file);

// The `read` of a format that only names slots: the raw trace's reader asks for those.
inline absl::Status ReadLater(Import& /*import*/, std::span<const size_t> /*files*/) {
  return absl::OkStatus();
}

}  // namespace fabscope::aie
