// A traced run as a graph: the host's calls, the commands that they gave, and what waited for what.
// All times are measured ones, in nanoseconds on the host's axis.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "present/table.h"
#include "server/analysis/path/containers.h"
#include "server/model/limits.h"
#include "server/model/trace.h"

namespace fabscope::path {

// Before every time, with room to add a duration.
inline constexpr int64_t kNever = INT64_MIN / 4;

// The runtime needs less than this to start a command or to report its end.
inline constexpr int64_t kLongestLagNs = 2'000'000;

enum class CallKind : uint8_t {
  kOther,
  kStartsKernel,
  // Returns at once.
  kEnqueuesTransfer,
  // Returns at once or when the data has moved, as the program asks.
  kEnqueuesRead,
  kEnqueuesWrite,
  // Moves the data on the calling thread.
  kMovesData,
  kWaitsForQueue,
  kWaitsForEvents,
  kLoadsDesign,
};

// A call that gives a command, waits for one, or loads a design.
struct HostCall {
  bool is_wait() const {
    return kind == CallKind::kWaitsForQueue || kind == CallKind::kWaitsForEvents;
  }

  int64_t start = 0;
  int64_t end = 0;
  NameId name = kNoName;
  TrackId track = 0;
  // The call before it on its thread.
  Index previous = kNone;
  // The host learnt of this command's end without a traced wait, and then made the call.
  Index prompted_by = kNone;
  // How many kernel runs had been asked for before it.
  Index kernels_before = 0;
  uint8_t thread = 0;
  CallKind kind = CallKind::kOther;
  // Its thread has no recent call, so `previous` is of another, and it follows that call's start.
  bool forks = false;
};

// Any other call. They do not overlap.
struct MinorCall {
  int64_t start = 0;
  int64_t end = 0;
  NameId name = kNoName;
  TrackId track = 0;
};

// A kernel's compute units, or the DMA channels of one direction.
struct Resource {
  bool is_kernel() const { return direction == v1::ACTIVITY_UNSPECIFIED; }

  std::string name;
  v1::Activity direction = v1::ACTIVITY_UNSPECIFIED;
  int servers = 1;
  int64_t commands = 0;
  // The device's trace gives the time of each run.
  bool is_timed_by_device = false;
  // Without that: how much of each run is launch overhead, if the summary's counters show it.
  std::optional<int64_t> counted_overhead;
  // The number of units follows from the runs' times alone.
  bool are_servers_inferred = false;
  // Runs of the native API that were over before the host waited, so that their end is unknown.
  int64_t estimated_runs = 0;
  // All of them were, and no counter timed them: the trace shows only the most that they took.
  bool is_only_bounded = false;
  // What a command typically takes to begin once it is given, its needs are met, or a server is
  // free.
  int64_t lag_after_call = 0;
  int64_t lag_after_need = 0;
  int64_t lag_after_server = 0;
};

// A kernel run or a transfer.
struct Command {
  // The runtime hands it to the device, the work begins, the work ends, and the runtime knows so.
  int64_t submit = 0;
  int64_t begin = 0;
  int64_t end = 0;
  int64_t finish = 0;
  // When its server became free. It takes none if that is after `begin`.
  int64_t server_free = kNever;
  // The numbers by which the trace's dependencies name it.
  int64_t start_event = 0;
  int64_t end_event = 0;
  Index resource = 0;
  // The call that gave it.
  Index call = kNone;
  // The rows that show its work, and its enqueue.
  TrackId track = 0;
  TrackId host_track = 0;
};

// A command that must finish before another begins.
struct Need {
  enum Holds : uint8_t {
    kAlways,
    // It comes from the program's order, which overlapping would give up.
    kAsWritten,
    // It carries data, but as the program is written something else keeps the order.
    kIfOverlapped,
  };

  bool HoldsIf(bool is_overlapped) const {
    return holds != (is_overlapped ? kAsWritten : kIfOverlapped);
  }

  Index command = kNone;
  Holds holds = kAlways;
};

struct Program {
  const Resource& ResourceOf(Index command) const { return resources[commands[command].resource]; }
  bool IsKernelRun(Index command) const { return ResourceOf(command).is_kernel(); }
  // Which kernel run it is, feeds or follows, in the order of the calls. It must have a call.
  Index IterationOf(Index command) const {
    const bool follows = ResourceOf(command).direction == v1::ACTIVITY_READ;
    return calls[commands[command].call].kernels_before - (follows ? 1 : 0);
  }

  // By start.
  std::vector<HostCall> calls;
  std::vector<MinorCall> minor_calls;
  // The starts of the calls that only ask whether work is done.
  std::vector<int64_t> polls;
  // By begin. A command needs only earlier ones.
  std::vector<Command> commands;
  std::vector<Resource> resources;
  // By command, and by call.
  Lists<Need> needs;
  Lists<Index> awaited;
  // What a wait typically takes if the work is done, and to return once it is.
  int64_t lag_of_idle_wait = 0;
  int64_t lag_after_work = 0;

  // What the trace lacks, and what was inferred in its place.
  bool is_opencl = false;
  bool is_emulated = false;
  bool hangs = false;
  bool has_lost_spans = false;
  bool writes_registers = false;
  bool declares_needs = false;
  bool overlaps_kernels = false;
  int threads = 0;
  int64_t queues = 0;
  int64_t kernel_starts = 0;
  int64_t kernel_runs = 0;
  int64_t idle_waits = 0;
  int64_t untraced_waits = 0;
};

// The kernel runs and transfers on the host's axis, without which there is no program.
bool HasCommands(const Profile& profile);

// `traced` is ComputeTraceTables of everything. Needs HasCommands.
absl::StatusOr<Program> ReadProgram(const TraceReader& reader, const Tables& traced,
                                    const Limits& limits);

}  // namespace fabscope::path
