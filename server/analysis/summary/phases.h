// Splits a run's wall time into parts that add up to it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "server/analysis/trace/selection.h"

namespace fabscope {

struct Phases {
  int64_t active() const { return compute + transfer + both + host + untraced; }
  int64_t wall() const { return setup + load + active() + teardown; }

  int64_t setup = 0;
  int64_t load = 0;
  int64_t teardown = 0;
  // The active window, from the first transfer or kernel to the last, less any load inside it.
  int64_t compute = 0;
  int64_t transfer = 0;
  int64_t both = 0;
  int64_t host = 0;
  int64_t untraced = 0;
};

// How a stretch of time divides. Those of neighbouring stretches can be joined.
struct PhaseTimes {
  // Work is compute or transfer. Each pause has two parts: host calls, then untraced time. The
  // values are stored.
  enum Part : uint8_t {
    kLoad,
    kCompute,
    kTransfer,
    kBoth,
    kBeforeWork,
    kBetweenWork = kBeforeWork + 2,
    // Or all of the stretch, if it has no work.
    kAfterWork = kBetweenWork + 2,
    kPartCount = kAfterWork + 2
  };

  bool has_work() const { return parts[kCompute] + parts[kTransfer] + parts[kBoth] > 0; }
  // Call it before work is added.
  void EndPause();
  void Append(PhaseTimes later);

  std::array<int64_t, kPartCount> parts{};
};

class PhaseSweep {
 public:
  PhaseSweep(const Profile& profile, const Selection& selection);

  // Takes spans of any track, in the order of their starts.
  void Add(TrackId track, const Span& span) {
    const Work work = span.Is(kLoadsDesign) && work_[track] == kHost ? kLoad : work_[track];
    if (work == kNoWork || span.end() <= busy_until_[work]) return;
    if (span.start > busy_until_[work]) AdvanceTo(span.start);
    busy_until_[work] = span.end();
  }

  // All spans that start before `time` have been added.
  void AdvanceTo(int64_t time);

  // Gives away the time that it has swept.
  PhaseTimes TakeTimes() { return std::exchange(times_, {}); }

  // Takes the time up to `end` as another sweep found it. The spans that run past `end` must then
  // be added.
  void Append(const PhaseTimes& times, int64_t end);

  Phases Finish();

  // Whether spans of this track count for anything.
  bool Uses(TrackId track) const { return work_[track] != kNoWork; }

  // Whether compute is what the device traced, and not the enqueues, which include waiting.
  bool computes_from_device() const { return computes_from_device_; }

 private:
  enum Work : uint8_t { kLoad, kCompute, kTransfer, kHost, kNoWork };

  // A pause at the edge of a window is part of the active window if work lies beyond it.
  void FindWorkOutside(const Profile& profile);

  std::vector<Work> work_;
  bool computes_from_device_ = false;
  int64_t now_ = 0;
  int64_t end_ = 0;
  std::array<int64_t, kNoWork> busy_until_{};
  PhaseTimes times_;
  bool has_work_before_ = false;
  bool has_work_after_ = false;
};

}  // namespace fabscope
