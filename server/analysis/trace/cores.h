// The traced cores of an AI Engine array, and what their tracks add up to.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/analysis/trace/chunks.h"

namespace fabscope {

// Column and row.
using TileKey = std::pair<int32_t, int32_t>;

inline TileKey KeyOf(const v1::Tile& tile) { return {tile.column(), tile.row()}; }
// "24,0".
std::string TextOf(const TileKey& tile);

inline constexpr std::array<std::pair<v1::StallKind, v1::Activity>, 4> kStallKinds = {
    {{v1::STALL_KIND_LOCK, v1::ACTIVITY_LOCK_STALL},
     {v1::STALL_KIND_STREAM, v1::ACTIVITY_STREAM_STALL},
     {v1::STALL_KIND_MEMORY, v1::ACTIVITY_MEMORY_STALL},
     {v1::STALL_KIND_CASCADE, v1::ACTIVITY_CASCADE_STALL}}};

// Unspecified for any other track than a core's stalls.
v1::StallKind StallKindOf(const v1::Track& track);

struct Core {
  // Null if the event was not traced.
  const v1::Track* TrackOf(v1::Activity activity) const {
    return tracks.contains(activity) ? tracks.at(activity) : nullptr;
  }

  const v1::Track* TrackOf(const std::string& event) const {
    return events.contains(event) ? events.at(event) : nullptr;
  }

  // The one that covers most; any track of the core tells its tile, kernel and time.
  const v1::Track* longest = nullptr;
  std::map<v1::Activity, const v1::Track*> tracks;
  // The same by name, such as INSTR_VECTOR.
  std::map<std::string, const v1::Track*> events;
  // Null unless an MLIR design has this core.
  const stored::v1::CoreProgram* program = nullptr;
};

// They point into the profile.
std::map<TileKey, Core> CoresOf(const Profile& profile);

// The clock of the tiles' tracks. Empty if there are none.
std::string ArrayClock(const Profile& profile);

// Of one track in a window, in cycles.
struct EventFigures {
  double share_pct() const {
    return 100 * static_cast<double>(cycles) / static_cast<double>(traced);
  }

  int64_t traced = 0;
  int64_t count = 0;
  int64_t cycles = 0;
  int64_t longest = 0;
  // Of the span that never ended, and of the longest that did.
  int64_t unfinished = 0;
  int64_t longest_finished = 0;
};

// All of these use only the bounds of `window`.
int64_t TracedCycles(const v1::Track& track, const Selection& window);
absl::StatusOr<EventFigures> FiguresOf(const TraceReader& reader, const v1::Track& track,
                                       const Selection& window = {});

// In the order of their starts. A track that is null has none.
absl::Status ForSpansOf(const TraceReader& reader, const v1::Track* track, const Selection& window,
                        const std::function<void(const Span&)>& take);

// The cycles from `start` to `end` in which the span, or its train of pulses, is asserted.
int64_t CyclesWithin(const Span& span, int64_t start, int64_t end);

// No more than so many of one event are looked at.
inline constexpr size_t kMaxStarts = 2'000'000;

// Of each span, and of each pulse of a train.
absl::StatusOr<std::vector<int64_t>> StartsOf(const TraceReader& reader, const v1::Track* track,
                                              const Selection& window = {});

// The median; nothing without values.
std::optional<double> MiddleOf(std::vector<int64_t> values);

// From an event0() to the event1() after it, with no other of the two between them.
struct KernelCall {
  int64_t start = 0;
  int64_t end = 0;
  // Which of the iterations' starts it has.
  size_t iteration = 0;
};

struct Iterations {
  // Medians; nothing with too few.
  std::optional<double> Period() const;
  std::optional<double> KernelCycles() const;

  std::vector<int64_t> starts;
  std::vector<KernelCall> calls;
  // Without event0(), the starts are those of the outermost calls that recur.
  bool from_calls = false;
};

absl::StatusOr<Iterations> IterationsOf(const TraceReader& reader, const Core& core,
                                        const Selection& window = {});

// For each of the calls, its cycles of vector arithmetic. Empty if that event is not traced.
absl::StatusOr<std::vector<int64_t>> VectorCyclesOf(const TraceReader& reader, const Core& core,
                                                    const std::vector<KernelCall>& calls);

// When the core began to run, or else when its trace did.
absl::StatusOr<int64_t> StartOf(const TraceReader& reader, const Core& core);

}  // namespace fabscope
