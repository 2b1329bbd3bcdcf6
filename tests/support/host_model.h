// A simulator of host programs and their runtime, which writes XRT's traces. All its output is
// synthetic. It shares no code with the replay: it runs a program by events, and serves commands as
// they get ready.
#pragma once

#include <random>

#include "tests/support/memory_run.h"

namespace fabscope::testing {

// Each round prepares data, writes it, runs the kernels, and reads the result.
enum class HostStyle : uint8_t {
  // One queue in order, and clFinish after each round.
  kSerial,
  // Blocking writes and reads around each run.
  kBlocking,
  // One queue in order, and one clFinish at the end.
  kQueuedInOrder,
  // The same out of order, with events.
  kQueued,
  // Out of order. A round waits for the read of the round two before it.
  kDoubleBuffered,
  // Queues in order take turns, and each is finished before its next round.
  kSeveralQueues,
  kNativeSerial,
  // The next run is started before the last is waited for.
  kNativePipelined,
  // All runs are started before the first is waited for.
  kNativeQueued,
};

struct ModelKernel {
  std::string name;
  double run_us = 1000;
  int units = 1;
};

struct HostProgram {
  bool is_native() const { return style >= HostStyle::kNativeSerial; }

  HostStyle style = HostStyle::kSerial;
  int64_t rounds = 40;
  // Each round runs them one after another. The native API has only the first.
  std::vector<ModelKernel> kernels = {{"first"}};
  int queues = 3;
  double host_us = 200;
  double write_us = 300;
  double read_us = 150;
  // The runtime's: a call, the start of a command, and the report of an end.
  double call_us = 8;
  double launch_us = 30;
  double wake_us = 20;
  // Every duration varies by up to this share.
  double jitter = 0.1;
  uint64_t seed = 1;
  bool traces_device = true;
  bool declares_dependencies = true;
};

struct HostRun {
  // From the first transfer to the last.
  double window_ms = 0;
  Files files;
};

HostRun Simulate(const HostProgram& program);

// Kernels take from 0.5 to 5 ms, transfers from 0.05 to 3 ms, and the host's work up to 3 ms.
HostProgram RandomHostProgram(HostStyle style, std::mt19937_64& random);

}  // namespace fabscope::testing
