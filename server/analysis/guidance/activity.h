// What the rules need to know from the spans themselves.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "server/model/trace.h"

namespace fabscope::guidance {

// In corrected ticks.
struct Stretch {
  int64_t length() const { return end - start; }

  int64_t start = 0;
  int64_t end = 0;
};

struct KernelActivity {
  int64_t enqueues = 0;
  int64_t most_in_flight = 0;
  // Nanoseconds with any enqueue in flight, and with exactly one.
  int64_t busy = 0;
  int64_t alone = 0;
  // Its first few enqueues.
  Stretch opening;
};

struct Activity {
  std::map<std::string, KernelActivity> kernels;
  // From the first transfer or kernel run to the last.
  std::optional<Stretch> working;
  // From there to the end of the first few kernel runs.
  Stretch opening;
  int64_t kernel_runs = 0;
  // The longest time inside `working` without a transfer, a kernel or an xclbin load.
  Stretch longest_gap;
  // The same among the times in which a kernel or graph that nothing waits for may have been
  // running.
  Stretch longest_unknown_gap;
  // Of each track of executions, stalls and host transfers.
  std::map<TrackId, Stretch> longest_spans;
};

absl::StatusOr<Activity> ScanActivity(const TraceReader& reader);

}  // namespace fabscope::guidance
