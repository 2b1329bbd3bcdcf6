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

bool SpanCursor::Next() {
  while (!waiting_.at_end() &&
         (fronts_.empty() || waiting_.next_start() <= fronts_.front().start)) {
    OpenNextChunk();
  }
  if (fronts_.empty()) return false;
  Front& front = fronts_.front();
  OpenChunk& chunk = *front.chunk;
  track_ = chunk.track;
  id_ = chunk.IdOf(chunk.next);
  span_ = chunk.spans[chunk.next++];
  if (chunk.next < chunk.spans.size()) {
    front.start = chunk.spans.column(SpanColumns::kStart)[chunk.next];
  } else {
    open_.erase(front.chunk);
    front = fronts_.back();
    fronts_.pop_back();
  }
  if (!fronts_.empty()) SiftDown();
  return true;
}

void SpanCursor::OpenNextChunk() {
  absl::StatusOr<ChunkCursor::Chunk> chunk = waiting_.Next();
  if (!chunk.ok()) {
    status_ = chunk.status();
    fronts_.clear();
  } else if (chunk->spans.size() > 0) {
    open_.push_front({*std::move(chunk)});
    fronts_.push_back({open_.front().spans[0].start, open_.begin()});
    std::ranges::push_heap(fronts_, std::greater(), &Front::start);
  }
}

// The standard library can only pop and push, which is twice the work.
void SpanCursor::SiftDown() {
  const Front moved = fronts_.front();
  size_t at = 0;
  for (size_t child = 1; child < fronts_.size(); child = 2 * at + 1) {
    const size_t sibling = std::min(child + 1, fronts_.size() - 1);
    child += static_cast<size_t>(fronts_[sibling].start < fronts_[child].start);
    if (moved.start <= fronts_[child].start) break;
    fronts_[at] = fronts_[child];
    at = child;
  }
  fronts_[at] = moved;
}

}  // namespace fabscope
