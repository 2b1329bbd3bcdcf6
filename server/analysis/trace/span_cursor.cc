#include "server/analysis/trace/span_cursor.h"

#include <algorithm>

#include "base/status.h"

namespace fabscope {
namespace {

// Tracks of equal pace need their next chunks at about the same time.
constexpr size_t kChunksAhead = 24;

absl::StatusOr<ChunkCursor::Chunk> ReadSelected(const TraceReader& reader,
                                                const Selection& selection, int32_t number) {
  ASSIGN_OR_RETURN(SpanColumns spans, ReadCorrected(reader, number));
  ChunkCursor::Chunk chunk{.number = number, .track = reader.profile().chunks(number).track()};
  const std::vector<int64_t>& starts = spans.column(SpanColumns::kStart);
  const bool all_start_within =
      starts.empty() || (starts.front() >= selection.start && starts.back() < selection.end);
  if (all_start_within && selection.names.empty()) {
    chunk.spans = std::move(spans);
    return chunk;
  }
  for (uint32_t i = 0; i < spans.size(); ++i) {
    const Span span = spans[i];
    if (!selection.Has(span)) continue;
    chunk.spans.Add(span);
    chunk.places.push_back(i);
  }
  return chunk;
}

}  // namespace

ChunkCursor::ChunkCursor(const TraceReader& reader, const Selection& selection)
    : order_(SelectedChunks(reader.profile(), selection)),
      chunks_(order_.size(), kChunksAhead,
              [this, &reader, &selection](size_t index, Chunk& chunk) -> absl::Status {
                ASSIGN_OR_RETURN(chunk, ReadSelected(reader, selection, order_[index].number));
                return absl::OkStatus();
              }) {}

absl::StatusOr<ChunkCursor::Chunk> ChunkCursor::Next() {
  const absl::StatusOr<Chunk*> chunk = chunks_.Next();
  next_ = chunk.ok() ? next_ + 1 : order_.size();
  RETURN_IF_ERROR(chunk.status());
  return std::move(**chunk);
}

bool SpanCursor::OpenDueChunks() {
  while (!waiting_.at_end() && waiting_.next_start() <= earliest().start) {
    absl::StatusOr<ChunkCursor::Chunk> chunk = waiting_.Next();
    status_ = chunk.status();
    if (!chunk.ok() || chunk->spans.size() == 0) continue;
    if (free_seats_.empty()) DoubleSeats();
    const uint32_t seat = free_seats_.back();
    free_seats_.pop_back();
    seats_[seat] = {*std::move(chunk)};
    Replay(seat, seats_[seat].spans[0].start);
  }
  if (!status_.ok()) return false;
  next_chunk_start_ = waiting_.at_end() ? kNever : waiting_.next_start();
  return earliest().start != kNever;
}

void SpanCursor::Close(uint32_t seat) {
  seats_[seat] = {};
  free_seats_.push_back(seat);
}

void SpanCursor::DoubleSeats() {
  const auto taken = static_cast<uint32_t>(seats_.size());
  seats_.resize(size_t{2} * taken);
  tournament_.assign(2 * seats_.size(), {});
  for (uint32_t seat = 0; seat < taken; ++seat) {
    Replay(seat, seats_[seat].spans[seats_[seat].next].start);
    free_seats_.push_back(2 * taken - 1 - seat);
  }
}

}  // namespace fabscope
