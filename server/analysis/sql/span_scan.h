// One pass of a query over the spans that its conditions can match. SQLite checks each row again,
// so a scan may give too many, but never too few.
#pragma once

#include <cmath>

#include "server/analysis/sql/span_source.h"

namespace fabscope::sql {

// Both ends count.
struct Interval {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

struct ScanBounds {
  std::vector<TrackId> tracks;
  Interval start;
  Interval end;
  Interval start_ns;
  std::optional<SpanId> id;
};

class SpanScan {
 public:
  // With `by_name`, the spans come in the order of their names. `source` must outlive this.
  SpanScan(SpanSource& source, const ScanBounds& bounds, bool by_name);
  SpanScan(const SpanScan&) = delete;
  SpanScan& operator=(const SpanScan&) = delete;
  ~SpanScan();

  // False at the end, and after an error or a lack of memory.
  bool Next();

  struct Row {
    SpanId id = 0;
    Span span;
  };
  const Row& row() const { return row_; }
  bool lacks_memory() const { return lacks_memory_; }

 private:
  // A chunk, and the starts to take from it.
  struct Stretch {
    int32_t chunk = 0;
    Interval start;
  };

  bool Advance();
  void OpenStretch(const Stretch& stretch);
  void Rewind();
  // Calls `take` with each chunk's number and the range of rows to take from it.
  template <typename Take>
  void ForEachStretch(const Take& take);
  void CountNames();
  void GatherNextNames();
  void TakeGathered();
  bool AdvanceByName();

  SpanSource& source_;
  std::vector<Stretch> stretches_;
  std::optional<SpanId> only_id_;
  size_t next_stretch_ = 0;
  std::shared_ptr<const SpanColumns> spans_;
  size_t next_span_ = 0;
  size_t end_span_ = 0;
  Row row_;

  bool by_name_;
  // Those still to come, the last first, each with its count of spans.
  std::vector<std::pair<NameId, size_t>> names_;
  // A name with too many spans to gather comes straight from a pass of its own.
  std::optional<NameId> streamed_name_;
  // Of each row its id, then its columns up to the name, or all if any span has more.
  std::vector<int64_t> gathered_;
  size_t words_of_row_ = 1 + SpanColumns::kFlags;
  size_t next_gathered_ = 0;
  int64_t reserved_bytes_ = 0;
  bool lacks_memory_ = false;
};

}  // namespace fabscope::sql
