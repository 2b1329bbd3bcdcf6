#include "server/analysis/sql/span_scan.h"

#include <algorithm>

#include "server/analysis/sql/connection.h"

namespace fabscope::sql {
namespace {

// SQLite would sort all rows at once to group them. Several passes over the chunks cost less time,
// and the same memory for a run of any size.
constexpr size_t kMostGatheredWords = (size_t{80} << 20) / sizeof(int64_t);

// A tick either way covers the rounding of the division.
Interval StartsOfTrack(const ScanBounds& bounds, const TrackFacts& track) {
  if (!track.ns_per_tick) return bounds.start;
  return {std::max(bounds.start.low, bounds.start_ns.low / *track.ns_per_tick - 1),
          std::min(bounds.start.high, bounds.start_ns.high / *track.ns_per_tick + 1)};
}

}  // namespace

SpanScan::SpanScan(SpanSource& source, const ScanBounds& bounds, bool by_name)
    : source_(source), only_id_(bounds.id), by_name_(by_name) {
  if (only_id_ && *only_id_ >= 0 && *only_id_ < IdOfSpan(source.profile().chunks_size(), 0))
    stretches_.push_back({.chunk = ChunkOfSpan(*only_id_)});
  for (size_t i = 0; i < bounds.tracks.size() && !only_id_; ++i) {
    const TrackFacts& track = source.tracks()[bounds.tracks[i]];
    Interval start = StartsOfTrack(bounds, track);
    start.high = std::min(start.high, bounds.end.high);
    for (const ChunkPlace& place : track.chunks) {
      if (static_cast<double>(place.first_start) > start.high) break;
      if (static_cast<double>(place.last_start) >= start.low &&
          static_cast<double>(place.last_end) >= bounds.end.low)
        stretches_.push_back({place.number, start});
    }
  }
  if (by_name_) CountNames();
}

SpanScan::~SpanScan() { ReserveMemory(-reserved_bytes_); }

bool SpanScan::Next() { return by_name_ ? AdvanceByName() : Advance(); }

void SpanScan::OpenStretch(const Stretch& stretch) {
  spans_ = source_.Chunk(stretch.chunk);
  if (spans_ == nullptr) return;
  const std::vector<int64_t>& starts = spans_->column(SpanColumns::kStart);
  const auto as_real = [](int64_t start) { return static_cast<double>(start); };
  next_span_ = std::ranges::lower_bound(starts, stretch.start.low, {}, as_real) - starts.begin();
  end_span_ = std::ranges::upper_bound(starts, stretch.start.high, {}, as_real) - starts.begin();
  if (!only_id_) return;
  next_span_ = *only_id_ - IdOfSpan(stretch.chunk, 0);
  end_span_ = std::min(next_span_ + 1, starts.size());
}

bool SpanScan::Advance() {
  while (next_span_ >= end_span_) {
    if (next_stretch_ == stretches_.size() || !source_.status().ok()) return false;
    OpenStretch(stretches_[next_stretch_++]);
  }
  row_ = {IdOfSpan(stretches_[next_stretch_ - 1].chunk, next_span_), (*spans_)[next_span_]};
  ++next_span_;
  return true;
}

void SpanScan::Rewind() {
  next_stretch_ = 0;
  next_span_ = 0;
  end_span_ = 0;
}

template <typename Take>
void SpanScan::ForEachStretch(const Take& take) {
  for (const Stretch& stretch : stretches_) {
    OpenStretch(stretch);
    if (spans_ == nullptr) break;
    take(stretch.chunk, next_span_, end_span_);
  }
  Rewind();
}

void SpanScan::CountNames() {
  const auto& texts = source_.profile().names();
  std::vector<size_t> counts(texts.size());
  ForEachStretch([&](int32_t /*chunk*/, size_t first, size_t end) {
    if (spans_->has_extras()) words_of_row_ = 1 + SpanColumns::kColumnCount;
    for (size_t i = first; i < end; ++i) ++counts[spans_->column(SpanColumns::kName)[i]];
  });
  for (NameId name = 0; name < texts.size(); ++name) {
    if (counts[name] > 0) names_.emplace_back(name, counts[name]);
  }
  std::ranges::sort(names_, std::greater(),
                    [&](const auto& entry) -> const std::string& { return texts[entry.first]; });
}

void SpanScan::GatherNextNames() {
  constexpr size_t kNotNow = SIZE_MAX;
  const size_t most_rows = kMostGatheredWords / words_of_row_;
  Rewind();
  gathered_.clear();
  next_gathered_ = 0;
  if (names_.back().second > most_rows) {
    streamed_name_ = names_.back().first;
    names_.pop_back();
    return;
  }
  // By name, where its next row goes.
  std::vector<size_t> places(source_.profile().names_size(), kNotNow);
  size_t rows = 0;
  for (; !names_.empty() && rows + names_.back().second <= most_rows; names_.pop_back()) {
    places[names_.back().first] = rows;
    rows += names_.back().second;
  }
  const int64_t more_bytes = std::max<int64_t>(
      static_cast<int64_t>(rows * words_of_row_ * sizeof(int64_t)) - reserved_bytes_, 0);
  lacks_memory_ = !ReserveMemory(more_bytes);
  if (lacks_memory_) return;
  reserved_bytes_ += more_bytes;
  gathered_.reserve(rows * words_of_row_);
  gathered_.resize(rows * words_of_row_);
  ForEachStretch([&](int32_t chunk, size_t first, size_t end) {
    const size_t columns = spans_->has_extras() ? SpanColumns::kColumnCount : SpanColumns::kFlags;
    for (size_t i = first; i < end; ++i) {
      size_t& place = places[spans_->column(SpanColumns::kName)[i]];
      if (place == kNotNow) continue;
      int64_t* const words = &gathered_[place++ * words_of_row_];
      words[0] = IdOfSpan(chunk, i);
      for (size_t column = 0; column < columns; ++column)
        words[1 + column] = spans_->column(column)[i];
    }
  });
}

void SpanScan::TakeGathered() {
  std::array<int64_t, SpanColumns::kColumnCount> columns{};
  std::copy_n(&gathered_[next_gathered_ + 1], words_of_row_ - 1, columns.begin());
  row_ = {gathered_[next_gathered_],
          {.start = columns[SpanColumns::kStart],
           .duration = columns[SpanColumns::kDuration],
           .amount = columns[SpanColumns::kAmount],
           .address = columns[SpanColumns::kAddress],
           .start_event = columns[SpanColumns::kStartEvent],
           .end_event = columns[SpanColumns::kEndEvent],
           .name = static_cast<NameId>(columns[SpanColumns::kName]),
           .detail = static_cast<NameId>(columns[SpanColumns::kDetail]),
           .flags = static_cast<uint32_t>(columns[SpanColumns::kFlags])}};
  next_gathered_ += words_of_row_;
}

bool SpanScan::AdvanceByName() {
  while (source_.status().ok() && !lacks_memory_) {
    while (streamed_name_ && Advance()) {
      if (row_.span.name == *streamed_name_) return true;
    }
    streamed_name_.reset();
    if (next_gathered_ < gathered_.size()) {
      TakeGathered();
      return true;
    }
    if (names_.empty()) break;
    GatherNextNames();
  }
  return false;
}

}  // namespace fabscope::sql
