// A core's trace, taken apart into start-up, steady state, pauses and the end. Cores start before
// their data does and loop on after the last of it, so the whole trace overstates their waiting.
#pragma once

#include "server/analysis/trace/cores.h"

namespace fabscope {

// Every acquire and release stalls a core for a cycle. A stall of at least so many is a wait.
inline constexpr int64_t kShortestWait = 8;

inline constexpr int kUnknownPort = -1;

// A rare stall that lasts many iterations, as between two launches.
struct Pause {
  int64_t start = 0;
  int64_t end = 0;
  int port = kUnknownPort;
};

// The cycles for which a core waited on the locks of one port.
struct PortWaits {
  int64_t startup = 0;
  // Both with the pauses.
  int64_t steady = 0;
  int64_t count = 0;
  int64_t paused = 0;
  int64_t end = 0;
};

struct FunctionTime {
  std::string name;
  std::vector<int64_t> cycles_of_calls;
  // Nothing if it is not traced.
  std::optional<int64_t> vector_cycles;
};

struct CoreWork {
  // Of the steady state without its pauses. Nothing for a kind that is not traced.
  std::optional<double> StalledPct(v1::StallKind kind) const;
  // The same for the stalls in which a core waits for another, which are all but those on memory.
  std::optional<double> WaitingPct() const;
  // The port that it waited for longest there. kUnknownPort unless that is most of its waiting.
  int MainPort() const;

  int64_t steady_cycles() const { return steady_end - steady_start; }
  int64_t working_cycles() const { return steady_cycles() - paused_cycles; }

  Iterations iterations;
  int64_t startup_cycles = 0;
  int64_t steady_start = 0;
  int64_t steady_end = 0;
  int64_t end_cycles = 0;
  std::vector<Pause> pauses;
  int64_t paused_cycles = 0;
  // Stalls that are as long and rare as pauses, but too many to leave out. Of the whole trace.
  int64_t gaps = 0;
  int64_t gap_cycles = 0;
  // Within the steady state, with its pauses and without.
  std::map<v1::StallKind, int64_t> stalled_cycles;
  std::map<v1::StallKind, int64_t> unpaused_cycles;
  // Only for a core of an MLIR design.
  std::map<int, PortWaits> waits;
  // Of the cycles from event0() to event1(), and the share of those that is vector arithmetic.
  int64_t kernel_cycles = 0;
  std::optional<double> vector_pct;
  // Only where the core runs several.
  std::vector<FunctionTime> functions;
  // Where kernels take turns, their pattern repeats after so many iterations. The median time of
  // such a round leaves the pauses out.
  size_t round_length = 1;
  std::optional<double> round_cycles;
  // From one iteration to the next, over whole rounds and without the pauses.
  std::optional<double> mean_period_cycles;
};

// The parts are found in the whole trace. The bounds of `window` narrow what is added up in them.
absl::StatusOr<CoreWork> WorkOf(const TraceReader& reader, const Core& core,
                                const Selection& window = {});

// The port that the core's lock stall of this rank waited on, counting its spans from 0.
int PortOfStall(const Core& core, int64_t rank);

// The starts of its iterations, as if there had been no pause.
std::vector<int64_t> UnpausedStarts(const CoreWork& work);

}  // namespace fabscope
