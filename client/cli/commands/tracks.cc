#include <fmt/format.h>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "fabscope/v1/timeline.grpc.pb.h"
#include "present/figures.h"

namespace fabscope::cli {
namespace {

absl::Status ListTracks(Session& session, const v1::ListTracksRequest& request) {
  ASSIGN_OR_RETURN(
      v1::ListTracksResponse list,
      session.server().CallForAllPages(&v1::TimelineService::Stub::ListTracks, request));
  // Every page repeats the clocks, which start with the host's.
  auto& clocks = *list.mutable_clocks();
  clocks.erase(
      std::ranges::find(clocks.begin() + 1, clocks.end(), clocks[0].name(), &v1::Clock::name),
      clocks.end());
  v1::Table table = MakeTable("tracks", "", v1::SOURCE_UNSPECIFIED,
                              {{"id", "Id"},
                               {"spans", "Spans"},
                               {"role", "Role"},
                               {"clock", "Clock"},
                               {"path", "Path"},
                               {"loss", "Loss"}});
  for (const v1::Track& track : list.tracks()) {
    AddRow(table,
           {track.id(), track.span_count(), WordOf(track.role()), clocks.at(track.clock()).name(),
            fmt::format("{}", fmt::join(track.path(), "/")), track.loss()});
  }
  table.set_empty_reason(list.empty_reason());
  if (list.has_delay()) table.add_caveats(list.delay_note());
  session.PrintTable(list, std::move(table));
  return absl::OkStatus();
}

}  // namespace

void AddTracksCommand(Commands& commands) {
  const auto tracks =
      commands.Add("tracks", "List the tracks of a run's trace", "radar/latest", ListTracks);
  AddRunArgument(tracks.command, "RUN", *tracks.flags.mutable_run());
}

}  // namespace fabscope::cli
