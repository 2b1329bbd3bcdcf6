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

  MarkReader(const TraceReader& reader, const Pyramid& pyramid, const Selection& selection,
             const Scale& scale, const v1::Track& track)
      : reader_(reader),
        pyramid_(pyramid),
        selection_(selection),
        scale_(scale),
        track_(track),
        clock_(reader.profile().clocks(track.clock())) {}

  absl::Status ReadAll(const Take& take) {
    // Tiles merge names, so a name filter needs the spans themselves.
    for (int32_t tile = pyramid_.tiles_size() - 1; tile >= 0 && selection_.names.empty(); --tile) {
      if (pyramid_.tiles(tile).track() == track_.id()) return ReadTile(tile, take);
    }
    for (const ChunkPlace& chunk : SelectedChunks(reader_.profile(), selection_)) {
      RETURN_IF_ERROR(ReadChunk(chunk.number, take));
    }
    return absl::OkStatus();
  }

 private:
  template <typename Extent>
  bool Touches(const Extent& extent) const {
    return selection_.Touches(Corrected(clock_, extent.first_start()),
                              Corrected(clock_, extent.last_end()) + 1);
  }

  absl::Status ReadTile(int32_t number, const Take& take) {
    const stored::v1::Tile& tile = pyramid_.tiles(number);
    if (!Touches(tile)) return absl::OkStatus();
    if (scale_.Length(Corrected(clock_, tile.grain()) - Corrected(clock_, 0)) <= 1) {
      RETURN_IF_ERROR(
          ReadMarksOfTile(reader_, number, track_.role() == v1::TRACK_ROLE_COUNTER, marks_));
      take(Selected());
      return absl::OkStatus();
    }
    for (const int32_t below : tile.tiles()) RETURN_IF_ERROR(ReadTile(below, take));
    for (const int32_t chunk : tile.chunks()) RETURN_IF_ERROR(ReadChunk(chunk, take));
    return absl::OkStatus();
  }

  absl::Status ReadChunk(int32_t number, const Take& take) {
    if (!Touches(reader_.profile().chunks(number))) return absl::OkStatus();
    RETURN_IF_ERROR(ReadMarksOfChunk(reader_, number, marks_));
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
    std::erase_if(marks_, [&](const Mark& mark) {
      return !selection_.Has({.start = mark.start, .duration = mark.length(), .name = mark.name});
    });
    return marks_;
  }

  const TraceReader& reader_;
  const Pyramid& pyramid_;
  const Selection& selection_;
  const Scale& scale_;
  const v1::Track& track_;
  const v1::Clock& clock_;
  Marks marks_;
};

absl::StatusOr<std::optional<Mark>> SampleInForce(const TraceReader& reader, Selection selection) {
  selection.end = std::exchange(selection.start, INT64_MIN);
  ASSIGN_OR_RETURN(const std::vector<FoundSpan> found,
                   FindSpans(reader, selection, {.backwards = true}));
  if (found.empty()) return std::nullopt;
  const Span& last = found.front().span;
  return Mark{.start = last.start, .low = last.sample(), .high = last.sample()};
}

absl::StatusOr<v1::TimelineRow> DrawRow(const TraceReader& reader, const Pyramid& pyramid,
                                        Selection selection, const Scale& scale,
                                        const v1::Track& track) {
  selection.tracks = Selection::OfTracks(reader.profile(), {track.id()}).tracks;
  const auto paint = [&](auto painter) -> absl::StatusOr<v1::TimelineRow> {
    RETURN_IF_ERROR(
        MarkReader(reader, pyramid, selection, scale, track).ReadAll([&](const Marks& marks) {
          painter.Add(marks);
        }));
    v1::TimelineRow row = std::move(painter).Finish();
    *row.mutable_track() = track;
    return row;
  };
  if (track.role() != v1::TRACK_ROLE_COUNTER) return paint(SpanPainter(reader.profile(), scale));
  ASSIGN_OR_RETURN(const std::optional<Mark> in_force, SampleInForce(reader, selection));
  return paint(SamplePainter(scale, in_force));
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

absl::StatusOr<TimelinePage> DrawTimeline(const TraceReader& reader, const Pyramid& pyramid,
                                          const v1::GetTimelineRequest& request, RowRange rows) {
  if (request.width() < 0 || request.width() > kMaxWidth) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the width must be from 1 to {} pixels", kMaxWidth);
  }
  const Profile& profile = reader.profile();
  ASSIGN_OR_RETURN(const v1::Window asked, ResolveWindow(reader, request.window()));
  ASSIGN_OR_RETURN(Selection selection, Selection::OnOneAxis(profile, asked, request.filter()));
  RETURN_IF_ERROR(KeepOnlyTracks(request.track_ids(), selection));
  BoundWindow(profile, selection);
  const Scale scale(selection.start, selection.end,
                    request.width() > 0 ? request.width() : kDefaultWidth);

  std::vector<TrackId> tracks = TracksInTreeOrder(profile);
  std::erase_if(tracks, [&](TrackId id) {
    return !selection.tracks[id] || profile.tracks(id).span_count() == 0;
  });
  rows.first = std::min(rows.first, tracks.size());
  rows.count = std::min<size_t>({rows.count, tracks.size() - rows.first,
                                 static_cast<size_t>(kMaxPixelsPerPage / scale.width)});

  TimelinePage page{.has_more = rows.first + rows.count < tracks.size()};
  v1::Timeline& timeline = page.timeline;
  timeline.set_width(scale.width);
  v1::Window& window = *timeline.mutable_window();
  window.set_start(selection.start);
  window.set_end(selection.end);
  window.set_clock(profile.clocks(selection.axis).name());
  window.set_unit(UnitOf(profile.clocks(selection.axis)));
  if (rows.first == 0) AddTimelineNotes(profile, selection, !tracks.empty(), timeline);
  for (size_t i = 0; i < rows.count; ++i) timeline.add_rows();
  RETURN_IF_ERROR(ForEachInParallel(rows.count, [&](size_t i) -> absl::Status {
    ASSIGN_OR_RETURN(
        *timeline.mutable_rows(static_cast<int>(i)),
        DrawRow(reader, pyramid, selection, scale, profile.tracks(tracks[rows.first + i])));
    return absl::OkStatus();
  }));
  return page;
}

}  // namespace fabscope
