// The traced cores of an AI Engine array, and what their tracks add up to.
#pragma once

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

  // The one that covers most; any track of the core tells its tile, kernel and time.
  const v1::Track* longest = nullptr;
  std::map<v1::Activity, const v1::Track*> tracks;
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

// No more than the first two million are looked at.
struct Iterations {
  // Medians; nothing with too few.
  std::optional<double> Period() const;
  std::optional<double> KernelCycles() const;

  std::vector<int64_t> starts;
  // From each event0() to the event1() after it.
  std::vector<int64_t> kernel_cycles;
  // Without event0(), the starts are those of the outermost calls that recur.
  bool from_calls = false;
};

absl::StatusOr<Iterations> IterationsOf(const TraceReader& reader, const Core& core,
                                        const Selection& window = {});

// When the core began to run, or else when its trace did.
absl::StatusOr<int64_t> StartOf(const TraceReader& reader, const Core& core);

}  // namespace fabscope
