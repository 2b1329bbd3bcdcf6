// Synthetic traces of one core of an mlir-aie design, with the truth about each wait.
#pragma once

#include <map>

#include "tests/support/memory_run.h"

namespace fabscope::testing {

// For each of its outputs, the core acquires `c` and calls `zero`. Then `steps` times it acquires
// `a` and `b`, calls `mac` and releases both. At last it releases `c`.
struct NpuProgram {
  int64_t outputs = 6;
  int64_t steps = 3;
  int64_t zero_cycles = 40;
  int64_t mac_cycles = 300;
  // Of those of `mac`.
  int64_t vector_cycles = 150;
  bool traces_requests = false;
  bool marks_zero = true;
  bool marks_mac = true;
  // The share of acquires that wait, each for up to 400 cycles.
  double waiting_share = 0.3;
  // The share of calls after which some events are lost.
  double losing_share = 0;
  uint64_t seed = 1;
};

struct NpuRun {
  // trace.txt, and aie.mlir with the object FIFOs.
  Files files;
  // The FIFO of each wait of 8 cycles or more, by its start.
  std::map<int64_t, std::string> waits;
};

// The design's core lies on tile 0,2, and is traced as 1,2.
NpuRun SimulateNpu(const NpuProgram& program);

}  // namespace fabscope::testing
