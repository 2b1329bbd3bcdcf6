// Answers a request for a window of the timeline.
#pragma once

#include "fabscope/v1/timeline.pb.h"
#include "server/analysis/timeline/tile_reader.h"

namespace fabscope {

// What all pages of a view share. To make it takes time in proportion to the run's tracks.
struct TimelinePlan {
  static absl::StatusOr<TimelinePlan> Make(const TimelineSource& source,
                                           const v1::GetTimelineRequest& request);

  struct Row {
    TrackId track = 0;
    std::vector<ChunkPlace> chunks;
    std::optional<int32_t> root_tile;
  };

  Selection selection;
  int32_t width = 0;
  std::vector<Row> rows;
  // A long track is not in the order of time, so even a narrow window may read all its spans.
  bool may_read_whole_tracks = false;
};

// Which of the plan's rows to draw, counting from 0.
struct RowRange {
  size_t first = 0;
  size_t count = SIZE_MAX;
};

// Draws fewer rows than asked for where they would have too many pixels together. The answer lacks
// the run's name and a page token.
absl::StatusOr<v1::Timeline> DrawTimeline(const TimelineSource& source, const TimelinePlan& plan,
                                          RowRange rows = {});

}  // namespace fabscope
