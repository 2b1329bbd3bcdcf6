#include "server/analysis/summary/trace_scan.h"

#include <algorithm>
#include <set>

#include "base/status.h"
#include "server/analysis/summary/track_tables.h"
#include "server/analysis/trace/span_cursor.h"
#include "server/catalog/xrt.h"

namespace fabscope {
namespace {

// A slice with more entries gets more spans in proportion, which keeps it small beside them.
constexpr size_t kUsualEntries = 2048;

PercentileWay WayFor(const Profile& profile, const Selection& selection,
                     const ScanOptions& options) {
  if (!options.with_percentiles) return PercentileWay::kNone;
  int64_t spans = 0;
  for (const ChunkPlace& chunk : SelectedChunks(profile, selection))
    spans += profile.chunks(chunk.number).span_count();
  return spans <= options.most_kept_durations ? PercentileWay::kByKeepingDurations
                                              : PercentileWay::kBySecondPass;
}

// Whether the selection takes each table, and the phases, with all of their tracks or with none.
// Slices cannot be taken apart any further.
bool KeepsSlicesWhole(const Profile& profile, const Tally& tally) {
  constexpr std::string_view kPhases = table_id::kWallTime;
  const Selection& selection = tally.selection();
  if (!selection.names.empty()) return false;
  const std::vector<std::string_view> tables = TablesOfTracks(profile, selection.tracks);
  const std::vector<std::string_view> sliced_tables =
      TablesOfTracks(profile, std::vector<bool>(profile.tracks_size(), true));
  std::map<std::string_view, std::set<bool>> choices;
  for (const v1::Track& track : profile.tracks()) {
    if (track.span_count() == 0 || track.role() == v1::TRACK_ROLE_COUNTER) continue;
    const bool is_selected = selection.tracks[track.id()];
    const std::string_view table = sliced_tables[track.id()];
    if (is_selected && tables[track.id()] != table) return false;
    if (table.empty()) continue;
    choices[table].insert(is_selected);
    if (tally.sweep().Uses(track.id())) choices[kPhases].insert(is_selected);
  }
  return std::ranges::all_of(choices, [](const auto& entry) { return entry.second.size() == 1; });
}

bool HasPhases(const Tally& tally) {
  const std::vector<bool>& tracks = tally.selection().tracks;
  for (TrackId track = 0; track < std::ssize(tracks); ++track) {
    if (tracks[track] && tally.sweep().Uses(track)) return true;
  }
  return false;
}

// Reads the spans that touch the time from `start` to `end`. Those that start before `start` are
// new to the tally only at the window's own start, and are in its slices from `sliced_from` on.
absl::Status AddStretch(const TraceReader& reader, int64_t start, int64_t end, int64_t sliced_from,
                        Tally& tally) {
  Selection stretch = tally.selection();
  const int64_t first_new = start == stretch.start ? INT64_MIN : start;
  stretch.start = start;
  stretch.end = end;
  SpanCursor cursor(reader, stretch);
  while (cursor.Next()) {
    if (cursor.span().start >= first_new) {
      tally.Add(cursor.track(), cursor.span());
    } else if (cursor.span().start >= sliced_from) {
      tally.AddOverhang(cursor.track(), cursor.span());
    }
  }
  return cursor.status();
}

absl::Status AddWindow(const TraceReader& reader, const Slices& all, Tally& tally) {
  const Selection& window = tally.selection();
  const auto& slices = all.slices();
  // Neither edge is empty, so each finds the spans that reach across its border.
  const auto before = std::ranges::upper_bound(slices, window.start, {}, &stored::v1::Slice::end);
  const auto after = std::ranges::lower_bound(slices, window.end, {}, &stored::v1::Slice::end);
  if (after - before < 2 || !KeepsSlicesWhole(reader.profile(), tally))
    return AddStretch(reader, window.start, window.end, INT64_MAX, tally);
  RETURN_IF_ERROR(AddStretch(reader, window.start, before->end(), INT64_MAX, tally));
  const bool with_phases = HasPhases(tally);
  for (auto slice = before + 1; slice != after; ++slice)
    tally.AddSlice(*slice, slice[-1].end(), with_phases);
  return AddStretch(reader, after[-1].end(), window.end, before->end(), tally);
}

absl::StatusOr<TraceScan> FinishScan(const TraceReader& reader, Tally& tally) {
  if (tally.NeedsSecondPass()) {
    for (ChunkCursor chunks(reader, tally.selection()); !chunks.at_end();) {
      ASSIGN_OR_RETURN(const ChunkCursor::Chunk chunk, chunks.Next());
      tally.AddAgain(chunk.track, chunk.spans);
    }
  }
  return std::move(tally).Finish();
}

}  // namespace

absl::StatusOr<TraceScan> ScanTrace(const TraceReader& reader, const Selection& selection,
                                    const ScanOptions& options) {
  Tally tally(reader.profile(), selection, options.top_count,
              WayFor(reader.profile(), selection, options));
  const bool slices_will_do = options.slices != nullptr && !options.with_percentiles &&
                              options.top_count <= kDefaultTopCount;
  RETURN_IF_ERROR(
      AddWindow(reader, slices_will_do ? *options.slices : Slices::default_instance(), tally));
  return FinishScan(reader, tally);
}

absl::StatusOr<TraceScan> ScanAndSlice(const TraceReader& reader, size_t spans_of_slice,
                                       Slices& slices) {
  ASSIGN_OR_RETURN(const Selection everything, Selection::Of(reader.profile(), {}, {}));
  Tally tally(reader.profile(), everything, kDefaultTopCount,
              WayFor(reader.profile(), everything, ScanOptions()));
  SpanCursor cursor(reader, tally.selection());
  size_t spans = 0;
  for (int64_t last_start = INT64_MIN; cursor.Next(); last_start = cursor.span().start) {
    const bool is_full =
        spans >= spans_of_slice && spans * kUsualEntries >= spans_of_slice * tally.slice_size();
    if (is_full && cursor.span().start > last_start) {
      *slices.add_slices() = tally.TakeSlice(cursor.span().start);
      spans = 0;
    }
    tally.Add(cursor.track(), cursor.span());
    ++spans;
  }
  RETURN_IF_ERROR(cursor.status());
  if (!slices.slices().empty()) *slices.add_slices() = tally.TakeSlice(INT64_MAX);
  for (const stored::v1::Slice& slice : slices.slices())
    tally.AddSlice(slice, INT64_MIN, /*with_phases=*/true);
  // The first and the last are edges of every window.
  if (slices.slices_size() < 3) slices.Clear();
  return FinishScan(reader, tally);
}

}  // namespace fabscope
