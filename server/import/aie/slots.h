// Which event each slot of a raw trace stands for. The trace itself does not say.
#pragma once

#include <map>
#include <set>

#include "server/import/aie/frames.h"
#include "server/import/aie/mlir_syntax.h"

namespace fabscope::aie {

struct Slot {
  // Empty if the slot is unused.
  std::string event;
  // The stream of a memory module can carry its core's events.
  bool of_core = false;

  friend bool operator==(const Slot&, const Slot&) = default;
};

// The DMA channel that the events PORT_RUNNING_N and their like are about.
struct PortMonitor {
  bool sends = false;
  int32_t channel = 0;
};

struct SlotConfig {
  std::map<Source, std::array<Slot, kSlots>> slots;
  // Of cores, by N.
  std::map<Source, std::map<int32_t, PortMonitor>> monitors;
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

SlotConfig SlotsOfDevice(const MlirOp& device);

// What to add to the config's columns so that most of its sources are among the trace's. Neither
// may be empty.
int32_t ShiftOf(const SlotConfig& config, const std::set<Source>& traced);

// The `read` of a format that only names slots: the raw trace's reader asks for those.
inline absl::Status ReadLater(Import& /*import*/, std::span<const size_t> /*files*/) {
  return absl::OkStatus();
}

}  // namespace fabscope::aie
