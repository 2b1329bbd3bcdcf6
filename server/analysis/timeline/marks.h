// What a timeline is drawn from: spans, and stretches that stand for several.
#pragma once

#include <span>
#include <vector>

#include "server/analysis/trace/chunks.h"

namespace fabscope {

struct Mark {
  static constexpr SpanId kNoSpan = -1;

  int64_t length() const { return end - start; }
  // Whether it is one span, with its own times.
  bool is_span() const { return count == 1 && id != kNoSpan; }

  int64_t start = 0;
  int64_t end = 0;
  // How long its spans cover.
  int64_t busy = 0;
  // Meaningful only if `count` is 1, and never for a counter. kNoSpan if only its cell is known.
  SpanId id = 0;
  // Of a counter's samples.
  double low = 0;
  double high = 0;
  int32_t count = 1;
  // Of the span that covers most.
  NameId name = kNoName;
};

// Sorted by start, as a rule.
using Marks = std::vector<Mark>;

// By start, and the longer first, as spans are.
void SortMarks(Marks& marks);

// Whether so many spans of these chunks of one track lie among those of another chunk that their
// marks must be sorted together. A chunk at a time, what covers a stretch twice cannot be told.
bool AreInterleaved(const Profile& profile, std::span<const int32_t> chunks);

// Both replace `marks`. Times are as written, before any correction. `names` is as in a Selection.
absl::Status ReadMarksOfChunk(const TraceReader& reader, int32_t chunk,
                              const std::vector<bool>& names, Marks& marks);
void MarksOfTile(const SpanColumns& rows, bool of_counter, Marks& marks);

// The stored form of a tile.
SpanColumns TileOfMarks(const Marks& marks, bool of_counter);

// Appends `marks` to `merged`, joining those that start in one cell of `grain` ticks and that are
// either short or end together. At any coarser scale the picture stays the same.
void MergeMarks(const Marks& marks, int64_t grain, Marks& merged);

}  // namespace fabscope
