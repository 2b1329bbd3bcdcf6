#include "server/analysis/span_cursor.h"

#include <algorithm>

#include "base/status.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

const v1::Clock& ClockOfChunk(const Profile& profile, int32_t chunk) {
  return profile.clocks(profile.tracks(profile.chunks(chunk).track()).clock());
}

}  // namespace

std::vector<int32_t> SelectedChunks(const Profile& profile, const Selection& selection) {
  std::vector<int32_t> numbers;
  for (int32_t number = 0; number < profile.chunks_size(); ++number) {
    const stored::v1::ChunkInfo& chunk = profile.chunks(number);
    const v1::Clock& clock = ClockOfChunk(profile, number);
    // The extra tick lets in an instant at the chunk's very end.
    if (selection.tracks[chunk.track()] &&
        selection.Touches(Corrected(clock, chunk.first_start()),
                          Corrected(clock, chunk.last_end()) + 1)) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

absl::StatusOr<SpanColumns> ReadSelected(const TraceReader& reader, const Selection& selection,
                                         int32_t chunk) {
  ASSIGN_OR_RETURN(SpanColumns spans, reader.ReadChunk(chunk));
  const v1::Clock& clock = ClockOfChunk(reader.profile(), chunk);
  if (!clock.has_correction() && !selection.has_window() && selection.names.empty()) return spans;
  SpanColumns selected;
  for (size_t i = 0; i < spans.size(); ++i) {
    Span span = spans[i];
    const int64_t end = Corrected(clock, span.end());
    span.start = Corrected(clock, span.start);
    span.duration = end - span.start;
    if (selection.Touches(span.start, end) &&
        (selection.names.empty() || selection.names[span.name])) {
      selected.Add(span);
    }
  }
  return selected;
}

SpanCursor::SpanCursor(const TraceReader& reader, const Selection& selection)
    : reader_(reader), selection_(selection) {
  const Profile& profile = reader.profile();
  for (const int32_t number : SelectedChunks(profile, selection)) {
    waiting_.emplace_back(
        Corrected(ClockOfChunk(profile, number), profile.chunks(number).first_start()), number);
  }
  std::ranges::sort(waiting_, std::greater());
}

bool SpanCursor::Next() {
  while (!waiting_.empty() && (fronts_.empty() || waiting_.back().first <= fronts_.front().start)) {
    OpenNextChunk();
  }
  if (fronts_.empty()) return false;
  Front& front = fronts_.front();
  OpenChunk& chunk = *front.chunk;
  track_ = chunk.track;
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
  const int32_t number = waiting_.back().second;
  waiting_.pop_back();
  absl::StatusOr<SpanColumns> spans = ReadSelected(reader_, selection_, number);
  if (!spans.ok()) {
    status_ = spans.status();
    waiting_.clear();
    fronts_.clear();
  } else if (spans->size() > 0) {
    open_.push_front({reader_.profile().chunks(number).track(), *std::move(spans)});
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
