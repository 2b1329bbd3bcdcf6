// Reads the selected spans of a trace, with each clock's correction applied.
//
//   SpanCursor cursor(reader, selection);
//   while (cursor.Next()) Use(cursor.track(), cursor.span());
//   RETURN_IF_ERROR(cursor.status());
#pragma once

#include <list>
#include <vector>

#include "server/analysis/selection.h"

namespace fabscope {

// Visits spans in the order of their starts. Holds only the chunks that overlap the present time.
class SpanCursor {
 public:
  // Both must outlive the cursor.
  SpanCursor(const TraceReader& reader, const Selection& selection);

  // False at the end or after an error.
  bool Next();

  TrackId track() const { return track_; }
  const Span& span() const { return span_; }
  const absl::Status& status() const { return status_; }

 private:
  struct OpenChunk {
    TrackId track = 0;
    SpanColumns spans;
    size_t next = 0;
  };

  // The start of a chunk's next span.
  struct Front {
    int64_t start;
    std::list<OpenChunk>::iterator chunk;
  };

  void OpenNextChunk();
  void SiftDown();

  const TraceReader& reader_;
  const Selection& selection_;
  // First start and number of each chunk still to open, the earliest last.
  std::vector<std::pair<int64_t, int32_t>> waiting_;
  std::list<OpenChunk> open_;
  // A heap with the earliest on top.
  std::vector<Front> fronts_;
  TrackId track_ = 0;
  Span span_;
  absl::Status status_;
};

// The chunks that may hold selected spans.
std::vector<int32_t> SelectedChunks(const Profile& profile, const Selection& selection);

// The selected spans of one chunk, corrected. For work to which the order does not matter.
absl::StatusOr<SpanColumns> ReadSelected(const TraceReader& reader, const Selection& selection,
                                         int32_t chunk);

}  // namespace fabscope
