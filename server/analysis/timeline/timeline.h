// Answers a request for a window of the timeline.
#pragma once

#include "fabscope/v1/timeline.pb.h"
#include "server/analysis/timeline/pyramid.h"

namespace fabscope {

// Which of the chosen tracks to draw, counting from 0.
struct RowRange {
  size_t first = 0;
  size_t count = SIZE_MAX;
};

struct TimelinePage {
  // Without the run's name and a page token.
  v1::Timeline timeline;
  bool has_more = false;
};

// Draws fewer rows than asked for where they would have too many pixels together.
absl::StatusOr<TimelinePage> DrawTimeline(const TraceReader& reader, const Pyramid& pyramid,
                                          const v1::GetTimelineRequest& request,
                                          RowRange rows = {});

}  // namespace fabscope
