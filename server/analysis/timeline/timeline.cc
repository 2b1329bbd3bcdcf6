#include "server/analysis/timeline/timeline.h"

#include <algorithm>
#include <set>

#include "base/parallel.h"
#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/timeline/row_painter.h"
#include "server/analysis/timeline/track_tree.h"
#include "server/analysis/trace/span_search.h"
#include "server/analysis/trace/trigger.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

constexpr int32_t kDefaultWidth = 1000;
constexpr int32_t kMaxWidth = 10'000;
constexpr int32_t kMaxPixelsPerPage = 50'000;

// Reads one track's marks in a window, from the coarsest tiles that are fine enough.
class MarkReader {
 public:
  using Take = std::function<void(const Marks&)>;

  MarkReader(const TimelineSource& source, const TileReader& tiles, const Selection& selection,
             const Scale& scale, const v1::Track& track)
      : reader_(source.reader),
        pyramid_(source.pyramid),
        tiles_(tiles),
        selection_(selection),
        scale_(scale),
        clock_(source.reader.profile().clocks(track.clock())) {}

  absl::Status ReadAll(const TimelinePlan::Row& row, const Take& take) {
    if (row.root_tile) return ReadTile(*row.root_tile, take);
    std::vector<int32_t> numbers(row.chunks.size());
    std::ranges::transform(row.chunks, numbers.begin(), &ChunkPlace::number);
    return ReadChunks(numbers, take);
  }

 private:
  absl::Status ReadTile(int32_t number, const Take& take) {
    const stored::v1::Tile& tile = pyramid_.tiles(number);
    if (!selection_.Touches(Corrected(clock_, tile.first_start()),
                            Corrected(clock_, tile.last_end()) + 1))
      return absl::OkStatus();
    if (scale_.Length(Corrected(clock_, tile.grain()) - Corrected(clock_, 0)) <= 1) {
      RETURN_IF_ERROR(tiles_.Read(number, marks_));
      take(Selected());
      return absl::OkStatus();
    }
    for (const int32_t below : tile.tiles()) RETURN_IF_ERROR(ReadTile(below, take));
    return ReadChunks({tile.chunks().data(), static_cast<size_t>(tile.chunks_size())}, take);
  }

  absl::Status ReadChunks(std::span<const int32_t> numbers, const Take& take) {
    Marks unsorted;
    const Take gather = [&](const Marks& some) {
      unsorted.insert(unsorted.end(), some.begin(), some.end());
    };
    const Take& take_chunk = AreInterleaved(reader_.profile(), numbers) ? gather : take;
    for (const int32_t number : numbers) RETURN_IF_ERROR(ReadChunk(number, take_chunk));
    SortMarks(unsorted);
    take(unsorted);
    return absl::OkStatus();
  }

  absl::Status ReadChunk(int32_t number, const Take& take) {
    const Profile& profile = reader_.profile();
    if (!MayHoldSelected(profile, PlaceOfChunk(profile, number), selection_))
      return absl::OkStatus();
    RETURN_IF_ERROR(ReadMarksOfChunk(reader_, number, selection_.names, marks_));
    take(Selected());
    return absl::OkStatus();
  }

  const Marks& Selected() {
    for (size_t i = 0; clock_.has_correction() && i < marks_.size(); ++i) {
      Mark& mark = marks_[i];
      mark.busy = Corrected(clock_, mark.start + mark.busy) - Corrected(clock_, mark.start);
      mark.start = Corrected(clock_, mark.start);
      mark.end = Corrected(clock_, mark.end);
    }
    std::erase_if(marks_,
                  [&](const Mark& mark) { return !selection_.Touches(mark.start, mark.end); });
    return marks_;
  }

  const TraceReader& reader_;
  const Pyramid& pyramid_;
  const TileReader& tiles_;
  const Selection& selection_;
  const Scale& scale_;
  const v1::Clock& clock_;
  Marks marks_;
};

absl::StatusOr<std::optional<Mark>> SampleInForce(const TraceReader& reader,
                                                  const Selection& window,
                                                  const TimelinePlan::Row& row) {
  const SpanSearch before_window{.beyond = SpanPosition{window.start, 0}, .backwards = true};
  ASSIGN_OR_RETURN(const std::vector<FoundSpan> found,
                   FindSpansIn(row.chunks, reader, {.names = window.names}, before_window));
  if (found.empty()) return std::nullopt;
  const Span& last = found.front().span;
  return Mark{.start = last.start, .low = last.sample(), .high = last.sample()};
}

absl::StatusOr<v1::TimelineRow> DrawRow(const TimelineSource& source, const TileReader& tiles,
                                        const Selection& selection, const Scale& scale,
                                        const TimelinePlan::Row& planned) {
  const TraceReader& reader = source.reader;
  const v1::Track& track = reader.profile().tracks(planned.track);
  const auto paint = [&](auto painter) -> absl::StatusOr<v1::TimelineRow> {
    MarkReader marks(source, tiles, selection, scale, track);
    RETURN_IF_ERROR(marks.ReadAll(planned, [&](const Marks& some) { painter.Add(some); }));
    v1::TimelineRow row = std::move(painter).Finish();
    *row.mutable_track() = track;
    return row;
  };
  if (track.role() != v1::TRACK_ROLE_COUNTER) return paint(SpanPainter(reader.profile(), scale));
  ASSIGN_OR_RETURN(const std::optional<Mark> in_force, SampleInForce(reader, selection, planned));
  return paint(SamplePainter(scale, in_force));
}

// For the spans in its buckets. Those at the edges may lie outside the window.
bool MayHaveRoomForAll(const v1::TimelineRow& row, const Scale& scale) {
  constexpr int32_t kEdgePixels = 2;
  const v1::Buckets& buckets = row.buckets();
  int64_t surely_inside = row.span_count();
  for (int i = 0; i < buckets.pixels_size(); ++i) {
    if (buckets.pixels(i) < kEdgePixels || buckets.pixels(i) >= scale.width - kEdgePixels)
      surely_inside -= buckets.counts(i);
  }
  return !buckets.pixels().empty() && surely_inside <= scale.room_for_spans();
}

absl::Status KeepOnlyTracks(const google::protobuf::RepeatedField<int32_t>& ids,
                            Selection& selection) {
  if (ids.empty()) return absl::OkStatus();
  std::vector<bool> kept(selection.tracks.size());
  for (const TrackId id : ids) {
    if (id < 0 || id >= std::ssize(kept)) {
      return Fail(v1::ERROR_REASON_NOT_FOUND,
                  "the run has no track {}; `fabscope tracks` lists them", id);
    }
    kept[id] = selection.tracks[id];
  }
  selection.tracks = std::move(kept);
  return absl::OkStatus();
}

// Closes an open window around the chosen tracks' spans.
void BoundWindow(const Profile& profile, Selection& selection) {
  const std::vector<ChunkPlace> chunks = SelectedChunks(profile, {.tracks = selection.tracks});
  int64_t last_end = chunks.empty() ? 0 : INT64_MIN;
  for (const ChunkPlace& chunk : chunks)
    last_end = std::max({last_end, chunk.last_end, chunk.last_start + 1});
  if (selection.start == INT64_MIN) {
    selection.start = std::min(chunks.empty() ? 0 : chunks.front().first_start, selection.end - 1);
  }
  if (selection.end == INT64_MAX) selection.end = std::max(last_end, selection.start + 1);
}

void AddTimelineNotes(const Profile& profile, const Selection& selection, bool has_rows,
                      v1::Timeline& timeline) {
  std::set<ClockId> used;
  for (const v1::Track& track : profile.tracks()) {
    if (track.span_count() > 0) used.insert(track.clock());
  }
  if (profile.environment().has_delay())
    timeline.add_notes(DelayNote(profile.environment().delay()));
  if (!has_rows) {
    timeline.add_notes(used.empty() ? "The run has no spans."
                                    : "No track with spans matches; `fabscope tracks` lists them.");
  }
  for (const ClockId id : used) {
    const v1::Clock& clock = profile.clocks(id);
    if (!ShareAxis(clock, profile.clocks(selection.axis))) {
      timeline.add_notes(fmt::format(
          "Tracks of the clock '{}' lie on another axis; choose that clock to see them.",
          clock.name()));
    } else if (HasWrongRate(clock)) {
      timeline.add_notes(
          fmt::format("Times of {} are multiplied by {:.3f} to match the host's clock.",
                      clock.name(), clock.correction().rate()));
    }
  }
}

}  // namespace

absl::StatusOr<TimelinePlan> TimelinePlan::Make(const TimelineSource& source,
                                                const v1::GetTimelineRequest& request) {
  if (request.width() < 0 || request.width() > kMaxWidth) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the width must be from 1 to {} pixels", kMaxWidth);
  }
  const Profile& profile = source.reader.profile();
  TimelinePlan plan{.width = request.width() > 0 ? request.width() : kDefaultWidth};
  ASSIGN_OR_RETURN(const v1::Window asked, ResolveWindow(source.reader, request.window()));
  ASSIGN_OR_RETURN(plan.selection, Selection::OnOneAxis(profile, asked, request.filter()));
  RETURN_IF_ERROR(KeepOnlyTracks(request.track_ids(), plan.selection));
  BoundWindow(profile, plan.selection);
  std::vector<std::vector<ChunkPlace>> chunks = ChunksByTrack(profile);
  std::vector<std::optional<int32_t>> roots(profile.tracks_size());
  for (int32_t tile = 0; tile < source.pyramid.tiles_size(); ++tile)
    roots[source.pyramid.tiles(tile).track()] = tile;
  for (const TrackId id : TracksInTreeOrder(profile)) {
    if (!plan.selection.tracks[id] || profile.tracks(id).span_count() == 0) continue;
    plan.rows.push_back({id, std::move(chunks[id]), roots[id]});
    if (!roots[id]) continue;
    const auto& of_root = source.pyramid.tiles(*roots[id]).chunks();
    if (AreInterleaved(profile, {of_root.data(), static_cast<size_t>(of_root.size())}))
      plan.may_read_whole_tracks = true;
  }
  return plan;
}

absl::StatusOr<v1::Timeline> DrawTimeline(const TimelineSource& source, const TimelinePlan& plan,
                                          RowRange rows) {
  const Profile& profile = source.reader.profile();
  const Selection& selection = plan.selection;
  const Scale scale(selection.start, selection.end, plan.width);
  rows.first = std::min(rows.first, plan.rows.size());
  rows.count = std::min<size_t>({rows.count, plan.rows.size() - rows.first,
                                 static_cast<size_t>(kMaxPixelsPerPage / scale.width)});

  v1::Timeline timeline;
  timeline.set_width(scale.width);
  v1::Window& window = *timeline.mutable_window();
  window.set_start(selection.start);
  window.set_end(selection.end);
  window.set_clock(profile.clocks(selection.axis).name());
  window.set_unit(UnitOf(profile.clocks(selection.axis)));
  if (rows.first == 0) AddTimelineNotes(profile, selection, !plan.rows.empty(), timeline);
  for (size_t i = 0; i < rows.count; ++i) timeline.add_rows();
  const TileReader tiles(source, selection.names, TileReader::Indexes::kUsed);
  const TileReader exact_tiles(source, selection.names, TileReader::Indexes::kIgnored);
  RETURN_IF_ERROR(ForEachInParallel(rows.count, [&](size_t i) -> absl::Status {
    const TimelinePlan::Row& planned = plan.rows[rows.first + i];
    v1::TimelineRow& row = *timeline.mutable_rows(static_cast<int>(i));
    ASSIGN_OR_RETURN(row, DrawRow(source, tiles, selection, scale, planned));
    if (!selection.names.empty() && MayHaveRoomForAll(row, scale)) {
      ASSIGN_OR_RETURN(row, DrawRow(source, exact_tiles, selection, scale, planned));
    }
    return absl::OkStatus();
  }));
  return timeline;
}

}  // namespace fabscope
