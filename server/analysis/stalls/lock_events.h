// The events of a core that show the order of its locks, and the ports that can check it.
#pragma once

#include "server/analysis/stalls/lock_order.h"
#include "server/analysis/trace/cores.h"

namespace fabscope::stalls {

struct LockEvent {
  int64_t time = 0;
  LockToken token;
  // Which of the spans of its track it is, for a lock stall or an event0(); otherwise -1.
  int64_t rank = -1;
  int64_t stalled_cycles = 0;
};

// By time.
absl::StatusOr<std::vector<LockEvent>> ReadLockEvents(const TraceReader& reader, const Core& core);

// What the monitors of a core's DMA channels saw.
class PortWatch {
 public:
  // The core must have a program.
  static absl::StatusOr<PortWatch> Of(const TraceReader& reader, const Core& core);

  // The graph's port whose transfer ended a stall at this cycle; -1 for none, or for several.
  int32_t PortThatEnds(int64_t cycle) const;

  struct Watched {
    int32_t port = 0;
    bool sends = false;
    // A port moves a word in each.
    int64_t running_cycles = 0;
    std::vector<int64_t> burst_ends;
  };
  const std::vector<Watched>& watched() const { return watched_; }

 private:
  std::vector<Watched> watched_;
};

}  // namespace fabscope::stalls
