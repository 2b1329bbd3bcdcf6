#include "server/service/calls/timeline_calls.h"

#include <set>

#include "base/paths.h"
#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/timeline/dependencies.h"
#include "server/analysis/timeline/export.h"
#include "server/analysis/timeline/timeline.h"
#include "server/analysis/timeline/track_tree.h"
#include "server/analysis/trace/trigger.h"
#include "server/catalog/capture_advice.h"
#include "server/model/clock.h"
#include "server/service/bookmarks.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"

namespace fabscope {
namespace {

using SpanList = google::protobuf::RepeatedPtrField<v1::Span>;
using TrackList = google::protobuf::RepeatedPtrField<v1::Track>;

void DescribeSpans(const Profile& profile, const std::vector<FoundSpan>& found, SpanList& spans,
                   TrackList& tracks) {
  std::set<TrackId> described;
  for (const v1::Track& track : tracks) described.insert(track.id());
  for (const auto& [id, span] : found) {
    const TrackId track = (*spans.Add() = DescribeSpan(profile, id, span)).track();
    if (described.insert(track).second) *tracks.Add() = profile.tracks(track);
  }
}

const v1::Clock& ClockOfSpan(const Profile& profile, SpanId id) {
  return profile.clocks(TrackOfSpan(profile, id).clock());
}

// A kernel's enqueues and executions share its name, as do the layers of one transfer.
void KeepOnlyLike(const Profile& profile, const v1::Track& model, NameId name,
                  Selection& selection) {
  const bool is_wanted = selection.names.empty() || selection.names[name];
  selection.names.assign(profile.names_size(), false);
  selection.names[name] = is_wanted;
  for (const v1::Track& track : profile.tracks()) {
    if (track.role() != model.role() || track.layer() != model.layer())
      selection.tracks[track.id()] = false;
  }
}

// Sets `unit` to that of the searched axis.
absl::StatusOr<std::vector<FoundSpan>> SearchSpans(const TraceReader& trace,
                                                   const v1::ListSpansRequest& request,
                                                   const Page& page, size_t limit,
                                                   v1::TimeUnit& unit) {
  const Profile& profile = trace.profile();
  SpanSearch search{.backwards = request.has_before_span(), .limit = limit};
  v1::Window window = request.window();
  std::optional<std::pair<TrackId, NameId>> model;
  if (request.has_before_span() || request.has_after_span()) {
    const SpanId id = search.backwards ? request.before_span() : request.after_span();
    ASSIGN_OR_RETURN(const Span span, ReadSpan(trace, id));
    search.beyond = {span.start, id};
    window.set_clock(ClockOfSpan(profile, id).name());
    if (request.same_name()) model = {TrackOfSpan(profile, id).id(), span.name};
  } else if (request.same_name()) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "the same name needs a span to start after or before");
  }
  ASSIGN_OR_RETURN(window, ResolveWindow(trace, window));
  ASSIGN_OR_RETURN(Selection selection, Selection::OnOneAxis(profile, window, request.filter()));
  if (model) KeepOnlyLike(profile, profile.tracks(model->first), model->second, selection);
  if (!page.is_first()) search.beyond = {page.number(0), page.number(1)};
  unit = UnitOf(profile.clocks(selection.axis));
  return FindSpans(trace, selection, search);
}

struct TimelineBookmark {
  std::optional<TimelinePlan> plan;
};

absl::StatusOr<v1::SpanDetails> DetailsOfSpan(const TraceReader& trace, SpanId id) {
  const Profile& profile = trace.profile();
  ASSIGN_OR_RETURN(const Span span, ReadSpan(trace, id));
  ASSIGN_OR_RETURN(const Dependencies dependencies, FindDependencies(trace, {id, span}));
  v1::SpanDetails details;
  *details.mutable_span() = DescribeSpan(profile, id, span);
  *details.add_tracks() = profile.tracks(details.span().track());
  DescribeSpans(profile, dependencies.waits_for, *details.mutable_waits_for(),
                *details.mutable_tracks());
  DescribeSpans(profile, dependencies.awaited_by, *details.mutable_awaited_by(),
                *details.mutable_tracks());
  details.set_unit(UnitOf(ClockOfSpan(profile, id)));
  return details;
}

}  // namespace

absl::StatusOr<v1::ListTracksResponse> ListTracks(const Call& call,
                                                  const v1::ListTracksRequest& request) {
  ASSIGN_OR_RETURN(const OpenedRun run, OpenRun(call, request.run()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, {run.import()}));
  const auto find = [&](size_t limit) -> absl::StatusOr<std::vector<TrackId>> {
    std::vector<TrackId> order = TracksInTreeOrder(run.profile());
    order.erase(order.begin(), order.begin() + std::min(page.offset(), std::ssize(order)));
    order.resize(std::min(order.size(), limit));
    return order;
  };
  ASSIGN_OR_RETURN(const PageOfItems<TrackId> found, FindPage<TrackId>(call, page, find));
  v1::ListTracksResponse response;
  for (const TrackId track : found.items) *response.add_tracks() = run.profile().tracks(track);
  *response.mutable_clocks() = run.profile().clocks();
  if (run.stored.run.span_count() == 0) response.set_empty_reason(WhyNoTrace(run.profile()));
  if (run.profile().environment().has_delay())
    SetDelay(run.profile().environment().delay(), response);
  response.set_next_page_token(found.next_token);
  return response;
}

absl::StatusOr<v1::Timeline> GetTimeline(const Call& call, const v1::GetTimelineRequest& request) {
  RETURN_IF_ERROR(CheckSpanFilter(request.filter(), call.limits()));
  ASSIGN_OR_RETURN(OpenedRun run, OpenRun(call, request.run()));
  run.PlaceOnHostAxisIfAsked(call, request.window());
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, {run.import()}));
  ASSIGN_OR_RETURN(const auto pyramid, run.ReadShared<Pyramid>(call));
  const StoredTrace trace = run.Trace(call);
  const TimelineSource source{trace, *pyramid, call.backend.cache, run.cache_key};
  const auto bookmark = TakeBookmark<TimelineBookmark>(call, page);
  if (!bookmark->plan) {
    ASSIGN_OR_RETURN(bookmark->plan, run.Blame(TimelinePlan::Make(source, request)));
  }
  const TimelinePlan& plan = *bookmark->plan;
  Slots::Held slot;
  // With a filter of names, the call has its slot already.
  if (plan.may_read_whole_tracks && request.filter().names().empty()) {
    ASSIGN_OR_RETURN(slot, call.backend.query_slots.Take(call.cancellation, call.project));
  }
  const RowRange rows{static_cast<size_t>(page.offset()), static_cast<size_t>(page.size())};
  ASSIGN_OR_RETURN(v1::Timeline timeline, run.Blame(DrawTimeline(source, plan, rows)));
  timeline.set_run(run.name());
  if (const int64_t next = page.offset() + timeline.rows_size(); next < std::ssize(plan.rows))
    timeline.set_next_page_token(page.NextToken({next}));
  LeaveBookmark(call, page, timeline.next_page_token(), bookmark,
                plan.rows.capacity() * sizeof(TimelinePlan::Row) + plan.selection.names.size() / 8 +
                    run.profile().chunks_size() * sizeof(ChunkPlace));
  return timeline;
}

absl::StatusOr<v1::ListSpansResponse> ListSpans(const Call& call,
                                                const v1::ListSpansRequest& request) {
  RETURN_IF_ERROR(CheckSpanFilter(request.filter(), call.limits()));
  ASSIGN_OR_RETURN(OpenedRun run, OpenRun(call, request.run()));
  // A search from a span is on that span's own clock, unless it names one.
  const bool starts_at_span = request.has_before_span() || request.has_after_span();
  if (!starts_at_span || !request.window().clock().empty())
    run.PlaceOnHostAxisIfAsked(call, request.window());
  ASSIGN_OR_RETURN(const Page page, Page::Of(request, {run.import()}));
  const Profile& profile = run.profile();
  v1::TimeUnit unit = v1::TIME_UNIT_UNSPECIFIED;
  const auto find = [&](size_t limit) {
    return run.Blame(SearchSpans(run.Trace(call), request, page, limit, unit));
  };
  const auto position_after = [](const FoundSpan& last) {
    return std::vector<int64_t>{last.span.start, last.id};
  };
  ASSIGN_OR_RETURN(const PageOfItems<FoundSpan> found,
                   FindPage<FoundSpan>(call, page, find, position_after));
  v1::ListSpansResponse response;
  response.set_next_page_token(found.next_token);
  DescribeSpans(profile, found.items, *response.mutable_spans(), *response.mutable_tracks());
  response.set_unit(found.items.empty() ? unit : UnitOf(ClockOfSpan(profile, found.items[0].id)));
  if (profile.environment().has_delay()) SetDelay(profile.environment().delay(), response);
  return response;
}

absl::StatusOr<v1::SpanDetails> GetSpan(const Call& call, const v1::GetSpanRequest& request) {
  ASSIGN_OR_RETURN(OpenedRun run, OpenRun(call, request.run()));
  v1::Window window;
  window.set_clock(request.clock());
  if (!request.clock().empty()) run.PlaceOnHostAxisIfAsked(call, window);
  return run.Blame(DetailsOfSpan(run.Trace(call), request.id()));
}

absl::Status ExportTrace(const Call& call, const v1::ExportTraceRequest& request,
                         const SendChunk& send) {
  RETURN_IF_ERROR(CheckSpanFilter(request.filter(), call.limits()));
  ASSIGN_OR_RETURN(OpenedRun run, OpenRun(call, request.run()));
  // An export of everything keeps each track's own clock, so that an upload gives it back.
  if (request.window().ByteSizeLong() > 0) run.PlaceOnHostAxisIfAsked(call, request.window());
  return run.Blame(ExportSpans(run.Trace(call), request, std::string(BaseName(run.name())), send));
}

}  // namespace fabscope
