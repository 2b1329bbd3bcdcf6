// Reads the selected spans of a trace, with each clock's correction applied.
//
//   SpanCursor cursor(reader, selection);
//   while (cursor.Next()) Use(cursor.track(), cursor.span());
//   RETURN_IF_ERROR(cursor.status());
#pragma once

#include <algorithm>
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

// Visits spans in the order of their starts, and then of their ids. Holds only the chunks that
// overlap the present time.
class SpanCursor {
 public:
  // Both must outlive the cursor.
  SpanCursor(const TraceReader& reader, const Selection& selection) : waiting_(reader, selection) {}

  // False at the end or after an error.
  bool Next() {
    if (next_chunk_start_ <= earliest().start && !OpenDueChunks()) return false;
    const auto seat = static_cast<uint32_t>(earliest().chunk_and_seat);
    OpenChunk& chunk = seats_[seat];
    const size_t index = chunk.next++;
    const bool is_used_up = chunk.next == chunk.spans.size();
    Replay(seat, is_used_up ? kNever : chunk.spans.column(SpanColumns::kStart)[chunk.next]);
    // The processor follows only a few streams by itself, and each track has three.
    for (const size_t column : {SpanColumns::kStart, SpanColumns::kDuration, SpanColumns::kName})
      __builtin_prefetch(&chunk.spans.column(column)[std::min(index + 16, chunk.spans.size() - 1)]);
    track_ = chunk.track;
    id_ = chunk.IdOf(index);
    chunk.spans.CopyRow(index, span_);
    if (is_used_up) Close(seat);
    return true;
  }

  TrackId track() const { return track_; }
  SpanId id() const { return id_; }
  const Span& span() const { return span_; }
  const absl::Status& status() const { return status_; }

 private:
  static constexpr int64_t kNever = INT64_MAX;

  struct OpenChunk : ChunkCursor::Chunk {
    size_t next = 0;
  };

  // The start of the next span of the chunk in a seat.
  struct Front {
    int64_t start = kNever;
    // The chunk's number is in the upper half, where it decides a tie.
    uint64_t chunk_and_seat = 0;
  };

  const Front& earliest() const { return tournament_[1]; }

  // Takes no branch on the times, which a heap would mispredict at every level.
  void Replay(uint32_t seat, int64_t start) {
    Front* const nodes = tournament_.data();
    Front winner{start, static_cast<uint64_t>(seats_[seat].number) << 32 | seat};
    size_t node = tournament_.size() / 2 + seat;
    for (; node > 1; node /= 2) {
      const Front rival = nodes[node ^ 1];
      nodes[node] = winner;
      const int64_t head_start = rival.chunk_and_seat < winner.chunk_and_seat ? 1 : 0;
      const uint64_t rival_wins =
          0 - static_cast<uint64_t>(rival.start - head_start < winner.start);
      winner.chunk_and_seat ^= (winner.chunk_and_seat ^ rival.chunk_and_seat) & rival_wins;
      winner.start = std::min(winner.start, rival.start);
    }
    nodes[1] = winner;
  }

  // False if no span is left.
  bool OpenDueChunks();
  void Close(uint32_t seat);
  void DoubleSeats();

  ChunkCursor waiting_;
  // No span of a chunk that is not open yet starts before this.
  int64_t next_chunk_start_ = INT64_MIN;
  std::vector<OpenChunk> seats_{1};
  std::vector<uint32_t> free_seats_ = {0};
  // The second half has the seats, and each node before it the earlier of the nodes at twice its
  // index and the next.
  std::vector<Front> tournament_{2};
  TrackId track_ = 0;
  SpanId id_ = 0;
  Span span_;
  absl::Status status_;
};

}  // namespace fabscope
