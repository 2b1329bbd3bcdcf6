// Reads the selected spans of a trace, with each clock's correction applied.
//
//   SpanCursor cursor(reader, selection);
//   while (cursor.Next()) Use(cursor.track(), cursor.span());
//   RETURN_IF_ERROR(cursor.status());
#pragma once

#include <list>
#include <vector>

#include "base/read_ahead.h"
#include "server/analysis/trace/chunks.h"

namespace fabscope {

// Visits the chunks that may hold selected spans, in the order of their first starts. For work to
// which the order of spans does not matter.
class ChunkCursor {
 public:
  struct Chunk {
    SpanId IdOf(size_t index) const {
      return IdOfSpan(number, places.empty() ? index : places[index]);
    }

    int32_t number = 0;
    TrackId track = 0;
    // Only the selected ones, so maybe none.
    SpanColumns spans;
    // Where each is in the stored chunk. Empty if all are selected.
    std::vector<uint32_t> places;
  };

  // Both must outlive the cursor.
  ChunkCursor(const TraceReader& reader, const Selection& selection);

  bool at_end() const { return next_ == order_.size(); }
  // Both need a chunk to be left. No span of the next chunk starts before next_start().
  int64_t next_start() const { return order_[next_].first_start; }
  absl::StatusOr<Chunk> Next();

 private:
  std::vector<ChunkPlace> order_;
  size_t next_ = 0;
  ReadAhead<Chunk> chunks_;
};

// Visits spans in the order of their starts. Holds only the chunks that overlap the present time.
class SpanCursor {
 public:
  // Both must outlive the cursor.
  SpanCursor(const TraceReader& reader, const Selection& selection) : waiting_(reader, selection) {}

  // False at the end or after an error.
  bool Next();

  TrackId track() const { return track_; }
  SpanId id() const { return id_; }
  const Span& span() const { return span_; }
  const absl::Status& status() const { return status_; }

 private:
  struct OpenChunk : ChunkCursor::Chunk {
    size_t next = 0;
  };

  // The start of a chunk's next span.
  struct Front {
    int64_t start;
    std::list<OpenChunk>::iterator chunk;
  };

  void OpenNextChunk();
  void SiftDown();

  ChunkCursor waiting_;
  std::list<OpenChunk> open_;
  // A heap with the earliest on top.
  std::vector<Front> fronts_;
  TrackId track_ = 0;
  SpanId id_ = 0;
  Span span_;
  absl::Status status_;
};

}  // namespace fabscope
