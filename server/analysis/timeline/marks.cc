#include "server/analysis/timeline/marks.h"

#include <algorithm>

#include "base/status.h"

namespace fabscope {
namespace {

// The mark that later ones may still join.
struct OpenMark {
  void Begin(const Mark& first, int64_t grain, Marks& merged) {
    index = merged.size();
    merged.push_back(first);
    // Rounds down for negative times too.
    cell_start = first.start - ((first.start % grain) + grain) % grain;
    cell_end = cell_start + grain;
    first_end = first.end;
    most_busy = first.busy;
  }

  bool Covers(int64_t start) const { return start >= cell_start && start < cell_end; }

  void Join(const Mark& next, Marks& merged) {
    Mark& mark = merged[index];
    mark.name = next.busy > most_busy ? next.name : mark.name;
    most_busy = std::max(most_busy, next.busy);
    mark.busy += std::clamp<int64_t>(next.end - mark.end, 0, next.busy);
    mark.start = std::min(mark.start, next.start);
    mark.end = std::max(mark.end, next.end);
    mark.low = std::min(mark.low, next.low);
    mark.high = std::max(mark.high, next.high);
    mark.count += next.count;
  }

  size_t index = 0;
  int64_t cell_start = 0;
  int64_t cell_end = 0;
  int64_t first_end = 0;
  int64_t most_busy = 0;
};

}  // namespace

void SortMarks(Marks& marks) {
  const auto place = [](const Mark& mark) { return std::pair(mark.start, -mark.end); };
  if (!std::ranges::is_sorted(marks, {}, place)) std::ranges::stable_sort(marks, {}, place);
}

bool AreInterleaved(const Profile& profile, std::span<const int32_t> chunks) {
  // Calls that contain others are stored after them, and so a few always are.
  constexpr int64_t kSpansForEachInterleaved = 32;
  int64_t spans = 0;
  int64_t interleaved = 0;
  for (const int32_t number : chunks) {
    spans += profile.chunks(number).span_count();
    interleaved += profile.chunks(number).interleaved_span_count();
  }
  return interleaved * kSpansForEachInterleaved > spans;
}

absl::Status ReadMarksOfChunk(const TraceReader& reader, int32_t chunk,
                              const std::vector<bool>& names, Marks& marks) {
  ASSIGN_OR_RETURN(const SpanColumns spans, reader.ReadChunk(ChunkKind::kSpans, chunk));
  const Profile& profile = reader.profile();
  const bool of_counter =
      profile.tracks(profile.chunks(chunk).track()).role() == v1::TRACK_ROLE_COUNTER;
  marks.clear();
  for (size_t i = 0; i < spans.size(); ++i) {
    if (!names.empty() && !names[spans.column(SpanColumns::kName)[i]]) continue;
    const Span span = spans[i];
    const double value = of_counter ? span.sample() : 0;
    marks.push_back({span.start, span.end(), span.Is(kPulses) ? span.amount : span.duration,
                     IdOfSpan(chunk, i), value, value, 1, span.name});
  }
  return absl::OkStatus();
}

void MarksOfTile(const SpanColumns& rows, bool of_counter, Marks& marks) {
  marks.resize(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const Span row = rows[i];
    Mark& mark =
        marks[i] = {.start = row.start, .end = row.end(), .count = row.detail, .name = row.name};
    if (of_counter) {
      mark.low = std::bit_cast<double>(row.amount);
      mark.high = std::bit_cast<double>(row.address);
    } else {
      mark.busy = row.duration - row.amount;
      mark.id = row.address;
    }
  }
}

SpanColumns TileOfMarks(const Marks& marks, bool of_counter) {
  SpanColumns rows;
  for (const Mark& mark : marks) {
    const SpanId id = mark.count == 1 ? mark.id : 0;
    rows.Add({.start = mark.start,
              .duration = mark.length(),
              .amount = of_counter ? std::bit_cast<int64_t>(mark.low) : mark.length() - mark.busy,
              .address = of_counter ? std::bit_cast<int64_t>(mark.high) : id,
              .name = mark.name,
              .detail = mark.count});
  }
  rows.Sort();
  return rows;
}

void MergeMarks(const Marks& marks, int64_t grain, Marks& merged) {
  OpenMark brief;
  OpenMark lasting;
  for (const Mark& mark : marks) {
    const bool is_brief = mark.length() <= grain;
    OpenMark& open = is_brief ? brief : lasting;
    if (open.Covers(mark.start) && (is_brief || std::abs(mark.end - open.first_end) <= grain)) {
      open.Join(mark, merged);
    } else {
      open.Begin(mark, grain, merged);
    }
  }
}

}  // namespace fabscope
