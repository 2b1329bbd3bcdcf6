#include "server/analysis/trace/span_search.h"

#include <algorithm>

#include "base/status.h"

namespace fabscope {

absl::StatusOr<std::vector<FoundSpan>> FindSpans(const TraceReader& reader,
                                                 const Selection& selection,
                                                 const SpanSearch& search) {
  return FindSpansIn(SelectedChunks(reader.profile(), selection), reader, selection, search);
}

absl::StatusOr<std::vector<FoundSpan>> FindSpansIn(std::vector<ChunkPlace> chunks,
                                                   const TraceReader& reader,
                                                   const Selection& selection,
                                                   const SpanSearch& search) {
  const auto nearer = [&](const auto& a, const auto& b) {
    return search.backwards ? b < a : a < b;
  };
  const auto nearest_start = search.backwards ? &ChunkPlace::last_start : &ChunkPlace::first_start;
  const auto furthest_start = search.backwards ? &ChunkPlace::first_start : &ChunkPlace::last_start;
  std::ranges::sort(chunks, nearer, nearest_start);

  std::vector<FoundSpan> found;
  // Enough spans are known that lie no further than this.
  std::optional<SpanPosition> bound;
  const auto keep_nearest = [&] {
    const auto last = found.begin() + static_cast<ptrdiff_t>(search.limit) - 1;
    std::ranges::nth_element(found, last, nearer, &FoundSpan::position);
    found.resize(search.limit);
    bound = found.back().position();
  };
  for (const ChunkPlace& chunk : chunks) {
    if (search.beyond && nearer(chunk.*furthest_start, search.beyond->start)) continue;
    if (bound && nearer(bound->start, chunk.*nearest_start)) break;
    if (!MayHoldSelected(reader.profile(), chunk, selection)) continue;
    ASSIGN_OR_RETURN(const SpanColumns spans, ReadCorrected(reader, chunk.number));
    const size_t known = found.size();
    for (size_t step = 0; step < spans.size() && found.size() < known + search.limit; ++step) {
      const size_t index = search.backwards ? spans.size() - 1 - step : step;
      const SpanPosition position{spans.column(SpanColumns::kStart)[index],
                                  IdOfSpan(chunk.number, index)};
      if (search.beyond && !nearer(*search.beyond, position)) continue;
      if (bound && nearer(*bound, position)) break;
      if (const Span span = spans[index]; selection.Has(span)) found.push_back({position.id, span});
    }
    // Not after every chunk, since thousands of tracks may each add a few spans.
    if (found.size() >= search.limit + (bound ? search.limit / 2 + 1 : 0)) keep_nearest();
  }
  if (found.size() > search.limit) keep_nearest();
  std::ranges::sort(found, nearer, &FoundSpan::position);
  return found;
}

}  // namespace fabscope
