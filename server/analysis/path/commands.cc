// Reads spans as commands.
#include <map>

#include "base/enum_words.h"
#include "server/analysis/path/reading.h"
#include "server/analysis/trace/layers.h"
#include "server/analysis/trace/span_cursor.h"

namespace fabscope::path {

absl::StatusOr<std::vector<Command>> ReadCommands(const TraceReader& reader,
                                                  const std::vector<TrackId>& tracks) {
  std::vector<Command> commands;
  commands.reserve(CountSpans(reader.profile(), tracks));
  const Selection selection = Selection::OfTracks(reader.profile(), tracks);
  SpanCursor cursor(reader, selection);
  while (cursor.Next()) {
    const Span& span = cursor.span();
    commands.push_back({.submit = span.start,
                        .begin = span.start,
                        .end = span.end(),
                        .finish = span.end(),
                        .start_event = span.start_event,
                        .end_event = span.end_event,
                        .resource = span.name,
                        .track = cursor.track(),
                        .host_track = cursor.track()});
  }
  if (!cursor.status().ok()) return cursor.status();
  return commands;
}

void AddTransfers(const Profile& profile, std::vector<Command> transfers, Program& program) {
  std::map<v1::Activity, Index> resources;
  std::vector<Servers> channels;
  for (Command& transfer : transfers) {
    const v1::Activity activity = profile.tracks(transfer.track).activity();
    const v1::Activity direction =
        activity == v1::ACTIVITY_UNSPECIFIED ? v1::ACTIVITY_COPY : activity;
    const auto [entry, is_new] = resources.try_emplace(direction, std::ssize(resources));
    if (is_new) {
      program.resources.push_back({.name = WordOf(direction), .direction = direction});
      channels.emplace_back(1);
    }
    transfer.resource = entry->second;
    channels[transfer.resource].OccupyOrGrow(transfer.begin, transfer.end);
    program.resources[transfer.resource].servers = channels[transfer.resource].count();
    ++program.resources[transfer.resource].commands;
  }
  program.commands = std::move(transfers);
}

}  // namespace fabscope::path
