#include <absl/strings/str_join.h>

#include "base/json.h"
#include "client/cli/commands/commands.h"
#include "client/cli/listing.h"
#include "client/cli/render/span_table.h"
#include "client/cli/render/timeline_picture.h"
#include "fabscope/v1/timeline.grpc.pb.h"
#include "present/time_columns.h"

namespace fabscope::cli {
namespace {

constexpr int64_t kMaxSpansBelowPicture = 60;

// A row for each span, bucket and sample.
v1::Table TimelineTable(const v1::Timeline& timeline) {
  const v1::Window& window = timeline.window();
  const TimeColumns time(window.unit());
  const double pixel = static_cast<double>(window.end() - window.start()) / timeline.width();
  v1::Table table =
      MakeTable("timeline", "", v1::SOURCE_TRACE, {{"track"}, {"kind"}, {"id"}, {"name"}});
  time.Add(table, "start", "");
  time.Add(table, "duration", "");
  for (const char* id : {"count", "busy_pct", "low", "high"}) AddColumn(table, {id});
  for (const v1::TimelineRow& row : timeline.rows()) {
    const std::string track = absl::StrJoin(row.track().path(), "/");
    const v1::DrawnSpans& spans = row.spans();
    const v1::Buckets& buckets = row.buckets();
    for (int i = 0; i < spans.ids_size(); ++i) {
      AddRow(table, {track,
                     "span",
                     spans.ids(i),
                     row.names(spans.names(i)),
                     time.Of(spans.starts(i)),
                     time.Of(spans.durations(i)),
                     1,
                     {},
                     {},
                     {}});
    }
    for (int i = 0; i < buckets.pixels_size(); ++i) {
      AddRow(table, {track,
                     "bucket",
                     {},
                     row.names(buckets.names(i)),
                     time.Of(window.start() + std::llround(buckets.pixels(i) * pixel)),
                     time.Of(std::llround(pixel)),
                     buckets.counts(i),
                     buckets.busy_pcts(i),
                     {},
                     {}});
    }
    for (int i = 0; i < row.samples().times_size(); ++i) {
      AddRow(table, {track,
                     "sample",
                     {},
                     {},
                     time.Of(row.samples().times(i)),
                     {},
                     {},
                     {},
                     row.samples().lows(i),
                     row.samples().highs(i)});
    }
  }
  return table;
}

// Empty if they are too many to read.
std::vector<v1::Table> TablesBelowPicture(const v1::Timeline& timeline) {
  v1::ListSpansResponse drawn;
  for (const v1::TimelineRow& row : timeline.rows()) {
    if (!row.buckets().pixels().empty() ||
        drawn.spans_size() + row.spans().ids_size() > kMaxSpansBelowPicture)
      return {};
    *drawn.add_tracks() = row.track();
    for (int i = 0; i < row.spans().ids_size(); ++i) {
      v1::Span& span = *drawn.add_spans();
      span.set_id(row.spans().ids(i));
      span.set_track(row.track().id());
      span.set_name(row.names(row.spans().names(i)));
      span.set_start(row.spans().starts(i));
      span.set_duration(row.spans().durations(i));
    }
  }
  std::ranges::stable_sort(*drawn.mutable_spans(), {}, &v1::Span::start);
  return {SpanTables(drawn.tracks(), timeline.window().unit()).Of("spans", "", drawn.spans())};
}

Report HeadOfTimeline(const v1::Timeline& timeline) {
  Report report{.lines = {timeline.run()}};
  std::ranges::copy(timeline.notes(), std::back_inserter(report.lines));
  return report;
}

Report TimelineRows(const v1::Timeline& timeline) {
  Report report = HeadOfTimeline(timeline);
  report.tables.push_back(TimelineTable(timeline));
  return report;
}

absl::Status ShowTimeline(Session& session, const v1::GetTimelineRequest& flags) {
  if (session.format() == "csv") {
    return PrintList(session, &v1::TimelineService::Stub::GetTimeline, flags, /*limit=*/0,
                     {&v1::Timeline::rows_size, TimelineRows});
  }
  v1::GetTimelineRequest request = flags;
  if (session.is_for_people() && request.width() == 0) {
    request.set_width(
        std::max(static_cast<int>(TerminalWidth().value_or(120)) - kPictureMargin, 20));
  }
  ASSIGN_OR_RETURN(
      const v1::Timeline timeline,
      session.server().CallForAllPages(&v1::TimelineService::Stub::GetTimeline, request));
  if (session.format() == "json") {
    // Indented, each of its many numbers would take a line.
    fmt::print("{}\n", ToJson(timeline, JsonLayout::kCompact));
    return absl::OkStatus();
  }
  Report report = HeadOfTimeline(timeline);
  if (!timeline.rows().empty()) {
    report.picture = DrawPicture(timeline);
    report.tables = TablesBelowPicture(timeline);
    if (report.tables.empty())
      report.lines.emplace_back(
          "A bar's height is the busy share of its column. Zoom in with --from and --to to see "
          "each span.");
  }
  session.Print(timeline, report);
  return absl::OkStatus();
}

}  // namespace

void AddTimelineCommand(Commands& commands) {
  const auto timeline =
      commands.Add("timeline", "Draw a window of a run's timeline",
                   "radar/latest --from 1.5s --to 1.52s --track Kernel", ShowTimeline);
  v1::GetTimelineRequest& request = timeline.flags;
  AddRunArgument(timeline.command, "RUN", *request.mutable_run());
  AddWindowOptions(timeline.command, *request.mutable_window());
  AddFilterOptions(timeline.command, *request.mutable_filter());
  AddIntegerOption<int>(timeline.command, "--width",
                        "Pixels or columns; by default the terminal's, or 1000 in JSON and CSV",
                        [&request](int width) { request.set_width(width); });
}

}  // namespace fabscope::cli
