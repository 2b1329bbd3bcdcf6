// One walk through a trace that gathers everything that the summary's tables show.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/analysis/summary/percentiles.h"
#include "server/analysis/summary/phases.h"

namespace fabscope {

// The spans behind one row of a table. Times are in nanoseconds.
struct SpanGroup {
  // Of its first span.
  TrackId track = 0;
  NameId name = kNoName;
  NameId detail = kNoName;
  int64_t count = 0;
  // These two count only what lies in the window, and `busy` counts an overlap once.
  double total = 0;
  int64_t busy = 0;
  double whole_total = 0;
  int64_t min = INT64_MAX;
  int64_t max = 0;
  int64_t first_start = 0;
  int64_t last_end = INT64_MIN;
  // Unknown unless every span has a size.
  std::optional<double> bytes = 0;
  Percentiles percentiles;
};

// The samples of one counter, each holding until the next.
struct SampleGroup {
  int64_t count = 0;
  double peak = 0;
  double last_value = 0;
  // Value times nanoseconds.
  double integral = 0;
  int64_t first_time = 0;
  int64_t last_time = 0;
};

// Empty until its start is at or before its end.
struct TimeExtent {
  int64_t start = INT64_MAX;
  int64_t end = INT64_MIN;
};

struct TrackedSpan {
  TrackId track;
  Span span;
};

struct TraceScan {
  // By table id: its rows, and the tracks that they come from.
  std::map<std::string_view, std::vector<SpanGroup>> groups;
  std::map<std::string_view, std::vector<TrackId>> tracks;
  // By table id, the longest first.
  std::map<std::string_view, std::vector<TrackedSpan>> longest;
  std::map<TrackId, SampleGroup> samples;
  // By device: from the start of its first enqueue to the end of its last.
  std::map<std::string, TimeExtent> device_windows;
  Phases phases;
  bool computes_from_device = false;
};

absl::StatusOr<TraceScan> ScanTrace(const TraceReader& reader, const Selection& selection,
                                    size_t top_count);

}  // namespace fabscope
