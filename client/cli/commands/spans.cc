// `spans` and `span`.
#include "client/cli/commands/commands.h"
#include "client/cli/listing.h"
#include "client/cli/render/span_table.h"
#include "fabscope/v1/timeline.grpc.pb.h"
#include "present/figures.h"

namespace fabscope::cli {
namespace {

struct SpansFlags {
  v1::ListSpansRequest request;
  int limit = kDefaultLimit;
};

Report SpansReport(v1::ListSpansResponse& list) {
  // Every page has the tracks of its own spans.
  auto& tracks = *list.mutable_tracks();
  std::ranges::sort(tracks, {}, &v1::Track::id);
  tracks.erase(std::ranges::unique(tracks, {}, &v1::Track::id).begin(), tracks.end());
  v1::Table table = SpanTables(tracks, list.unit()).Of("spans", "", list.spans());
  table.set_empty_reason("No span matches.");
  if (list.has_delay()) table.add_caveats(list.delay_note());
  return Report::Of(std::move(table));
}

absl::Status ListSpans(Session& session, const SpansFlags& flags) {
  return PrintList(session, &v1::TimelineService::Stub::ListSpans, flags.request, flags.limit,
                   {&v1::ListSpansResponse::spans_size, SpansReport});
}

absl::Status ShowSpan(Session& session, const v1::GetSpanRequest& request) {
  ASSIGN_OR_RETURN(const v1::SpanDetails details,
                   session.server().Call(&v1::TimelineService::Stub::GetSpan, request));
  const SpanTables tables(details.tracks(), details.unit());
  google::protobuf::RepeatedPtrField<v1::Span> itself;
  *itself.Add() = details.span();
  Report report{.tables = {tables.Of("span", "Span", itself),
                           tables.Of("waits_for", "Waits for", details.waits_for()),
                           tables.Of("awaited_by", "Awaited by", details.awaited_by())}};
  for (v1::Table& table : report.tables) table.set_empty_reason("None recorded.");
  session.Print(details, report);
  return absl::OkStatus();
}

}  // namespace

void AddSpanCommands(Commands& commands) {
  const auto spans = commands.Add("spans", "Search a run's spans",
                                  "radar/latest --name clFinish --from 2s", ListSpans);
  CLI::App& command = spans.command;
  v1::ListSpansRequest& request = spans.flags.request;
  AddRunArgument(command, "RUN", *request.mutable_run());
  AddWindowOptions(command, *request.mutable_window());
  AddFilterOptions(command, *request.mutable_filter());
  CLI::Option* after =
      AddIntegerOption<int64_t>(command, "--after", "Start after this span",
                                [&request](int64_t id) { request.set_after_span(id); })
          ->type_name("ID");
  AddIntegerOption<int64_t>(command, "--before", "Go backwards from this span",
                            [&request](int64_t id) { request.set_before_span(id); })
      ->type_name("ID")
      ->excludes(after);
  command.add_flag_callback(
      "--same-name", [&request] { request.set_same_name(true); }, "Only spans named as that one");
  AddLimitOption(command, spans.flags.limit);

  const auto span =
      commands.Add("span", "Show one span, and what it waited for", "radar/latest 49152", ShowSpan);
  AddRunArgument(span.command, "RUN", *span.flags.mutable_run());
  AddIntegerOption<int64_t>(span.command, "ID", "As `spans` and `timeline` print it",
                            [&get = span.flags](int64_t id) { get.set_id(id); })
      ->type_name("")
      ->required();
}

}  // namespace fabscope::cli
