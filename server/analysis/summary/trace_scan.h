// Walks through a trace, or through the edges of a window and the slices between them.
#pragma once

#include "server/analysis/summary/tally.h"

namespace fabscope {

using Slices = stored::v1::Slices;

inline constexpr size_t kDefaultTopCount = 10;
inline constexpr size_t kSpansOfSlice = 65'536;

struct ScanOptions {
  size_t top_count = kDefaultTopCount;
  bool with_percentiles = true;
  // Up to so many spans are read only once for their percentiles, in 8 bytes of memory each.
  int64_t most_kept_durations = 4'000'000;
  // Of the run, if it has any. They stand in for spans only where they give the same figures.
  const Slices* slices = nullptr;
};

absl::StatusOr<TraceScan> ScanTrace(const TraceReader& reader, const Selection& selection,
                                    const ScanOptions& options);

// Scans everything, and cuts it into `slices` of at least so many spans. They stay empty if no
// window could use one.
absl::StatusOr<TraceScan> ScanAndSlice(const TraceReader& reader, size_t spans_of_slice,
                                       Slices& slices);

}  // namespace fabscope
