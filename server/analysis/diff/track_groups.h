// Which tracks of two runs play the same part.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/analysis/diff/alignment.h"
#include "server/analysis/diff/vocabulary.h"

namespace fabscope::diff {

inline constexpr const char* kEnqueueKind = "kernel enqueue";
inline constexpr const char* kExecutionKind = "compute unit";

// Tracks whose spans are aligned with one another. Those of one side are merged by time.
struct TrackGroup {
  bool is_on_both_sides() const { return !tracks[kBase].empty() && !tracks[kCandidate].empty(); }

  Both<std::vector<TrackId>> tracks;
  v1::TrackRole role = v1::TRACK_ROLE_UNSPECIFIED;
  v1::ClockKind axis = v1::CLOCK_KIND_HOST;
  // What its spans are, such as "OpenCL call". Figures by name add up over the groups of one kind.
  std::string kind;
  // Set where every span means the same, whatever each release calls it.
  std::string fixed_name;
  // The common name, if it belongs to a kernel.
  std::string kernel;
  std::string label;
  // The run whose trace did not record this event, and so says nothing about it.
  std::optional<Side> untraced_in;
};

// The kind of time that a clock tells: the host's for a device too.
v1::ClockKind AxisOf(const v1::Clock& clock);

// Every track that has spans is in one group. Tracks of one part, such as a run's queues, are
// paired if both runs have equally many or some were merely added, and otherwise form one group.
absl::StatusOr<std::vector<TrackGroup>> GroupTracks(Both<const TraceReader*> traces,
                                                    const Vocabulary& vocabulary);

}  // namespace fabscope::diff
