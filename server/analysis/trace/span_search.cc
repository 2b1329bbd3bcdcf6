#include "server/analysis/trace/span_search.h"

#include <algorithm>

#include "base/status.h"

namespace fabscope {

absl::StatusOr<std::vector<FoundSpan>> FindSpans(const TraceReader& reader,
                                                 const Selection& selection,
                                                 const SpanSearch& search) {
  const auto nearer = [&](const auto& a, const auto& b) {
    return search.backwards ? b < a : a < b;
  };
  const auto nearest_start = search.backwards ? &ChunkPlace::last_start : &ChunkPlace::first_start;
  const auto furthest_start = search.backwards ? &ChunkPlace::first_start : &ChunkPlace::last_start;
  std::vector<ChunkPlace> chunks = SelectedChunks(reader.profile(), selection);
  std::ranges::sort(chunks, nearer, nearest_start);

  std::vector<FoundSpan> found;
  for (const ChunkPlace& chunk : chunks) {
    if (search.beyond && nearer(chunk.*furthest_start, search.beyond->start)) continue;
    if (found.size() == search.limit && nearer(found.back().span.start, chunk.*nearest_start))
      break;
    ASSIGN_OR_RETURN(const SpanColumns spans, ReadCorrected(reader, chunk.number));
    const auto known = std::ssize(found);
    for (size_t step = 0; step < spans.size() && found.size() < known + search.limit; ++step) {
      const size_t index = search.backwards ? spans.size() - 1 - step : step;
      const FoundSpan next{IdOfSpan(chunk.number, index), spans[index]};
      if (selection.Has(next.span) && (!search.beyond || nearer(*search.beyond, next.position()))) {
        found.push_back(next);
      }
    }
    std::ranges::inplace_merge(found, found.begin() + known, nearer, &FoundSpan::position);
    found.resize(std::min(found.size(), search.limit));
  }
  return found;
}

}  // namespace fabscope
