// Steps through the selected spans of a trace from any point, in either direction.
#pragma once

#include <optional>
#include <vector>

#include "server/analysis/trace/chunks.h"

namespace fabscope {

// Gives spans an order in which no two tie.
struct SpanPosition {
  int64_t start = 0;
  SpanId id = 0;

  friend auto operator<=>(const SpanPosition&, const SpanPosition&) = default;
};

struct FoundSpan {
  SpanPosition position() const { return {span.start, id}; }

  SpanId id = 0;
  Span span;
};

struct SpanSearch {
  // Only spans past this, in the direction of the search.
  std::optional<SpanPosition> beyond;
  bool backwards = false;
  // At least 1.
  size_t limit = 1;
};

// The nearest first, with corrected times. Reads chunks only until no other can hold a nearer span.
absl::StatusOr<std::vector<FoundSpan>> FindSpans(const TraceReader& reader,
                                                 const Selection& selection,
                                                 const SpanSearch& search);

// The same among these chunks, whichever tracks are selected.
absl::StatusOr<std::vector<FoundSpan>> FindSpansIn(std::vector<ChunkPlace> chunks,
                                                   const TraceReader& reader,
                                                   const Selection& selection,
                                                   const SpanSearch& search);

}  // namespace fabscope
