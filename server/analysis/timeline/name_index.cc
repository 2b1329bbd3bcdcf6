#include "server/analysis/timeline/name_index.h"

#include <algorithm>
#include <span>

#include "base/status.h"
#include "server/model/name_ranges.h"

namespace fabscope {
namespace {

// Both are stored. A row's key is its name times the first, plus its cell.
constexpr int64_t kKeysOfName = 16'384;
constexpr int64_t kSharesOfCell = 128;

// A span so far from the others of its name is kept whole, so that it can be drawn by itself.
constexpr int64_t kCellsAroundLoneSpan = 8;
// A name with fewer spans lies in few chunks, or its spans are lone.
constexpr int64_t kFewestIndexedSpans = 256;
constexpr int64_t kSpansForEachWholeOne = 8;
// Bounds the memory. Frequent names are among the first to be seen.
constexpr size_t kMostSeries = 4096;
// The roundings of their shares add up.
constexpr size_t kMostNamesAtOnce = 8;

// The marks of one cell each, from the rows of an index and from whole spans. None may overlap.
class CellMarks {
 public:
  explicit CellMarks(const stored::v1::Tile& tile)
      : origin_(tile.first_start()), grain_(tile.name_index().grain()) {}

  void AddRows(const SpanColumns& rows, NameId name) {
    const std::vector<int64_t>& keys = rows.column(SpanColumns::kStart);
    const int64_t first_key = name * kKeysOfName;
    for (size_t i = std::ranges::lower_bound(keys, first_key) - keys.begin();
         i < keys.size() && keys[i] < first_key + kKeysOfName; ++i) {
      const Span row = rows[i];
      const auto cell = static_cast<size_t>(row.start - first_key);
      if (cell >= cells_.size()) cells_.resize(cell + 1);
      cells_[cell].Add(name, /*spans=*/row.name, row.duration * grain_);
    }
  }

  // Call it after all rows. A span stays itself unless it lies within a cell that has others.
  void AddWhole(const Mark& span) {
    const auto number = static_cast<size_t>((span.start - origin_) / grain_);
    if (number >= cells_.size() || cells_[number].count == 0) return marks_.push_back(span);
    Cell& cell = cells_[number];
    if (span.end <= StartOf(number + 1))
      return cell.Add(span.name, span.count, span.busy * kSharesOfCell);
    cell.end = span.start;
    marks_.push_back(span);
  }

  Marks Finish() && {
    std::ranges::sort(marks_, {}, &Mark::start);
    const ptrdiff_t whole_spans = std::ssize(marks_);
    // A cell may have only a few ticks, so what rounding leaves goes to the next.
    int64_t left_over = 0;
    for (size_t number = 0; number < cells_.size(); ++number) {
      const Cell& cell = cells_[number];
      if (cell.count == 0) continue;
      const int64_t busy = (left_over + cell.busy) / kSharesOfCell;
      left_over = (left_over + cell.busy) % kSharesOfCell;
      const int64_t start = StartOf(number);
      const int64_t end = std::clamp(cell.end, start + 1, start + grain_);
      marks_.push_back({.start = start,
                        .end = end,
                        .busy = std::min(busy, end - start),
                        .id = Mark::kNoSpan,
                        .count = cell.count,
                        .name = cell.name});
    }
    std::ranges::inplace_merge(marks_, marks_.begin() + whole_spans, {}, &Mark::start);
    return std::move(marks_);
  }

 private:
  struct Cell {
    void Add(NameId its_name, int32_t spans, int64_t its_busy) {
      name = its_busy > most_busy ? its_name : name;
      most_busy = std::max(most_busy, its_busy);
      busy += its_busy;
      count += spans;
    }

    // Both count ticks times kSharesOfCell.
    int64_t busy = 0;
    int64_t most_busy = -1;
    // Where a span starts that runs on into the next cell.
    int64_t end = INT64_MAX;
    int32_t count = 0;
    NameId name = kNoName;
  };

  int64_t StartOf(size_t cell) const { return origin_ + static_cast<int64_t>(cell) * grain_; }

  int64_t origin_;
  int64_t grain_;
  std::vector<Cell> cells_;
  Marks marks_;
};

absl::Status AddIndexedNames(const TraceReader& reader, const stored::v1::NameIndex& index,
                             const std::vector<bool>& names, CellMarks& cells) {
  int32_t chunk_at_hand = -1;
  SpanColumns rows;
  for (const stored::v1::NameIndex::Entry& entry : index.entries()) {
    if (!names[entry.name()]) continue;
    if (std::exchange(chunk_at_hand, entry.chunk()) != entry.chunk()) {
      ASSIGN_OR_RETURN(rows, reader.ReadChunk(ChunkKind::kNameIndex, entry.chunk()));
    }
    cells.AddRows(rows, entry.name());
  }
  Marks whole;
  for (const int32_t chunk : index.whole_span_chunks()) {
    ASSIGN_OR_RETURN(rows, reader.ReadChunk(ChunkKind::kNameIndex, chunk));
    MarksOfTile(rows, /*of_counter=*/false, whole);
    for (const Mark& span : whole) {
      if (names[span.name]) cells.AddWhole(span);
    }
  }
  return absl::OkStatus();
}

}  // namespace

NameIndexBuilder::NameIndexBuilder(const stored::v1::Tile& tile, const Profile& profile)
    : origin_(tile.first_start()), grain_(tile.grain()), numbers_(profile.names_size()) {}

void NameIndexBuilder::Add(const Marks& spans) {
  for (const Mark& span : spans) {
    names_overlap_ = names_overlap_ || span.start < last_end_;
    last_end_ = span.end;
    int32_t& number = numbers_[span.name];
    if (number == 0) {
      if (series_.size() == kMostSeries) continue;
      series_.emplace_back();
      number = static_cast<int32_t>(series_.size());
    }
    AddTo(series_[number - 1], span);
  }
}

void NameIndexBuilder::AddTo(Series& series, const Mark& span) const {
  series.overlaps_itself = series.overlaps_itself || span.start < series.last_end;
  if (series.overlaps_itself) return;
  const bool follows_gap = span.start - series.last_end > kCellsAroundLoneSpan * grain_;
  series.last_end = span.end;
  ++series.count;
  if (series.held)
    follows_gap ? series.whole.push_back(*series.held) : AddToCell(series, *series.held);
  series.held.reset();
  if (follows_gap) {
    series.held = span;
  } else {
    AddToCell(series, span);
  }
}

void NameIndexBuilder::AddToCell(Series& series, const Mark& span) const {
  const auto number = static_cast<int32_t>((span.start - origin_) / grain_);
  if (span.end > origin_ + (number + 1) * grain_) return series.whole.push_back(span);
  if (series.cells.empty() || series.cells.back().number != number)
    series.cells.push_back({.number = number});
  ++series.cells.back().count;
  series.cells.back().busy += span.busy;
}

void NameIndexBuilder::AppendCells(NameId name, const Series& series, SpanColumns& rows) const {
  // What rounding leaves goes to the next cell, so that very short spans still add up.
  int64_t left_over = 0;
  for (const Cell& cell : series.cells) {
    left_over += cell.busy * kSharesOfCell;
    rows.Add({.start = name * kKeysOfName + cell.number,
              .duration = left_over / grain_,
              .name = cell.count});
    left_over %= grain_;
  }
}

absl::Status NameIndexBuilder::Write(SpanSink& sink, int32_t& next_chunk,
                                     stored::v1::Tile& tile) && {
  // A tile of one name needs none.
  if (series_.size() == 1) return absl::OkStatus();
  stored::v1::NameIndex index;
  index.set_grain(grain_);
  index.set_names_overlap(names_overlap_);
  SpanColumns rows;
  Marks whole;
  for (NameId name = 0; name < std::ssize(numbers_); ++name) {
    if (numbers_[name] == 0) continue;
    Series& series = series_[numbers_[name] - 1];
    if (series.held) series.whole.push_back(*series.held);
    if (series.overlaps_itself || series.count < kFewestIndexedSpans ||
        series.count < kSpansForEachWholeOne * std::ssize(series.whole))
      continue;
    if (rows.size() + series.cells.size() > kMaxChunkSpans) {
      RETURN_IF_ERROR(sink.WriteChunk(ChunkKind::kNameIndex, next_chunk++, rows));
      rows.Clear();
    }
    AppendCells(name, series, rows);
    whole.insert(whole.end(), series.whole.begin(), series.whole.end());
    stored::v1::NameIndex::Entry& entry = *index.add_entries();
    entry.set_name(name);
    entry.set_chunk(next_chunk);
  }
  if (index.entries().empty()) return absl::OkStatus();
  RETURN_IF_ERROR(sink.WriteChunk(ChunkKind::kNameIndex, next_chunk++, rows));
  for (std::span<const Mark> rest = whole; !rest.empty();) {
    const std::span<const Mark> some = rest.first(std::min(rest.size(), kMaxChunkSpans));
    index.add_whole_span_chunks(next_chunk);
    RETURN_IF_ERROR(sink.WriteChunk(ChunkKind::kNameIndex, next_chunk++,
                                    TileOfMarks({some.begin(), some.end()}, /*of_counter=*/false)));
    rest = rest.subspan(some.size());
  }
  *tile.mutable_name_index() = std::move(index);
  return absl::OkStatus();
}

absl::StatusOr<bool> ReadThroughNameIndex(const TraceReader& reader, const stored::v1::Tile& tile,
                                          const std::vector<int32_t>& chunks_of_tile,
                                          const std::vector<bool>& names, Marks& marks) {
  const stored::v1::NameIndex& index = tile.name_index();
  std::vector<bool> other_names = names;
  size_t indexed_names = 0;
  for (const stored::v1::NameIndex::Entry& entry : index.entries()) {
    indexed_names += names[entry.name()] ? 1 : 0;
    other_names[entry.name()] = false;
  }
  if (indexed_names == 0 || indexed_names > kMostNamesAtOnce) return false;
  std::vector<int32_t> other_chunks = chunks_of_tile;
  std::erase_if(other_chunks, [&](int32_t chunk) {
    return !MayHoldName(reader.profile().chunks(chunk), other_names, /*wanted=*/true);
  });
  // The shares of names that overlap cannot be added up.
  if (index.names_overlap() && (indexed_names > 1 || !other_chunks.empty())) return false;

  CellMarks cells(tile);
  RETURN_IF_ERROR(AddIndexedNames(reader, index, names, cells));
  for (const int32_t chunk : other_chunks) {
    RETURN_IF_ERROR(ReadMarksOfChunk(reader, chunk, other_names, marks));
    for (const Mark& span : marks) cells.AddWhole(span);
  }
  marks = std::move(cells).Finish();
  return true;
}

}  // namespace fabscope
