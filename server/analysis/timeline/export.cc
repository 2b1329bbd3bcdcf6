#include "server/analysis/timeline/export.h"

#include <set>

#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/timeline/span_writer.h"
#include "server/analysis/trace/layers.h"
#include "server/analysis/trace/span_cursor.h"
#include "server/analysis/trace/trigger.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

constexpr size_t kStretchBytes = 1 << 20;

absl::StatusOr<std::unique_ptr<SpanWriter>> NewWriter(v1::ExportFormat format,
                                                      const TraceReader& reader,
                                                      const Selection& selection) {
  ASSIGN_OR_RETURN(std::vector<Dependency> dependencies, ListDependencies(reader, selection));
  switch (format) {
    case v1::EXPORT_FORMAT_UNSPECIFIED:
    case v1::EXPORT_FORMAT_CHROME_JSON:
      return NewChromeWriter(reader.profile(), std::move(dependencies));
    case v1::EXPORT_FORMAT_CSV:
      return NewCsvWriter(reader.profile(), std::move(dependencies));
    default:
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "there is no such export format; ask for Chrome JSON or CSV");
  }
}

void AddExportNotes(const Profile& profile, const Selection& selection, const SpanWriter& writer,
                    v1::FileChunk& chunk) {
  std::set<ClockId> clocks;
  std::set<std::string_view> losses;
  for (const v1::Track& track : profile.tracks()) {
    if (!selection.tracks[track.id()] || track.span_count() == 0) continue;
    clocks.insert(track.clock());
    if (!track.loss().empty()) losses.insert(track.loss());
  }
  std::set<std::string> notes;
  for (const ClockId id : clocks) {
    const v1::Clock& clock = profile.clocks(id);
    notes.insert(writer.NoteOn(clock));
    if (!ShareAxis(clock, profile.clocks(*clocks.begin()))) {
      notes.insert(
          fmt::format("Times of the clock '{}' cannot be compared with the others.", clock.name()));
    }
  }
  for (const std::string_view loss : losses) notes.insert(fmt::format("Incomplete: {}.", loss));
  notes.insert(NoteOnRepeatedLayers(profile, selection.tracks));
  if (profile.environment().has_delay()) notes.insert(DelayNote(profile.environment().delay()));
  notes.erase("");
  chunk.mutable_notes()->Add(notes.begin(), notes.end());
}

}  // namespace

absl::Status ExportSpans(const TraceReader& reader, const v1::ExportTraceRequest& request,
                         const std::string& file_stem,
                         const std::function<absl::Status(const v1::FileChunk&)>& send) {
  const Profile& profile = reader.profile();
  if (profile.chunks().empty()) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "the run has no spans to export; `fabscope summary` shows what it has, and how to "
                "capture a trace");
  }
  ASSIGN_OR_RETURN(const v1::Window window, ResolveWindow(reader, request.window()));
  ASSIGN_OR_RETURN(const Selection selection, Selection::Of(profile, window, request.filter()));
  ASSIGN_OR_RETURN(const std::unique_ptr<SpanWriter> writer,
                   NewWriter(request.format(), reader, selection));
  SpanCursor cursor(reader, selection);
  if (!cursor.Next()) {
    RETURN_IF_ERROR(cursor.status());
    return Fail(v1::ERROR_REASON_NO_DATA,
                "no spans match the window and filter, so there is nothing to export; widen them");
  }
  v1::FileChunk chunk;
  chunk.set_filename(fmt::format("{}{}", file_stem, writer->file_ending()));
  AddExportNotes(profile, selection, *writer, chunk);
  writer->Begin(*chunk.mutable_data());
  do {
    if (chunk.data().size() >= kStretchBytes) {
      RETURN_IF_ERROR(send(chunk));
      chunk.Clear();
    }
    writer->Add(cursor.track(), cursor.id(), cursor.span(), *chunk.mutable_data());
  } while (cursor.Next());
  RETURN_IF_ERROR(cursor.status());
  writer->End(*chunk.mutable_data());
  return send(chunk);
}

}  // namespace fabscope
