#include "server/analysis/guidance/activity.h"

#include <queue>

#include "base/status.h"
#include "server/analysis/trace/cores.h"
#include "server/analysis/trace/layers.h"
#include "server/analysis/trace/span_cursor.h"
#include "server/model/clock.h"

namespace fabscope::guidance {
namespace {

// Enough to show a pattern on a timeline.
constexpr int64_t kOpeningRuns = 6;

class EnqueueSweep {
 public:
  // Takes spans in the order of their starts.
  void Add(const Span& span) {
    AdvanceTo(span.start);
    ends_.push(span.end());
    activity_.most_in_flight = std::max<int64_t>(activity_.most_in_flight, std::ssize(ends_));
    if (++activity_.enqueues == 1) activity_.opening = {span.start, span.end()};
    if (activity_.enqueues <= kOpeningRuns)
      activity_.opening.end = std::max(activity_.opening.end, span.end());
  }

  KernelActivity Finish() {
    AdvanceTo(INT64_MAX);
    return activity_;
  }

 private:
  void AdvanceTo(int64_t time) {
    while (!ends_.empty()) {
      const int64_t until = std::min(time, ends_.top());
      activity_.busy += until - now_;
      if (ends_.size() == 1) activity_.alone += until - now_;
      now_ = until;
      if (ends_.top() > time) return;
      ends_.pop();
    }
    now_ = time;
  }

  KernelActivity activity_;
  std::priority_queue<int64_t, std::vector<int64_t>, std::greater<>> ends_;
  int64_t now_ = 0;
};

// Whether the host has set something going whose end the trace does not show.
class UnawaitedWork {
 public:
  // Takes calls in the order of their starts.
  void SeeCall(std::string_view function) {
    if (function == "xrt::run::start" || function == "xrtRunStart") {
      ++kernels_;
    } else if (function.starts_with("xrt::run::wait") || function.starts_with("xrtRunWait")) {
      kernels_ = std::max<int64_t>(kernels_ - 1, 0);
    } else if (function == "xrt::graph::run" || function == "xrtGraphRun") {
      has_graph_ = true;
    } else if (function == "xrt::graph::wait" || function.starts_with("xrtGraphWait")) {
      has_graph_ = false;
    } else if (function.ends_with("::write_register") || function == "xrtKernelWriteRegister") {
      has_registers_ = true;
    }
  }

  bool may_be_running() const { return kernels_ > 0 || has_graph_ || has_registers_; }

 private:
  int64_t kernels_ = 0;
  bool has_graph_ = false;
  // A unit that is steered through its registers can run at any time.
  bool has_registers_ = false;
};

// Enqueues stand for the kernels where there are any, as a device's clock can be far off.
std::vector<TrackId> TracksOfWork(const Profile& profile) {
  std::vector<TrackId> tracks = KernelRunTracks(profile);
  std::ranges::copy(TopLayerTracks(profile, v1::TRACK_ROLE_HOST_TRANSFER),
                    std::back_inserter(tracks));
  std::erase_if(tracks, [&](TrackId track) {
    return !IsOnHostAxis(profile.clocks(profile.tracks(track).clock()));
  });
  if (!tracks.empty())
    std::ranges::copy(TopLayerTracks(profile, v1::TRACK_ROLE_HOST_API), std::back_inserter(tracks));
  return tracks;
}

absl::Status SweepWork(const TraceReader& reader, Activity& activity) {
  const Profile& profile = reader.profile();
  const Selection selection = Selection::OfTracks(profile, TracksOfWork(profile));
  std::map<NameId, EnqueueSweep> kernels;
  int64_t busy_until = INT64_MIN;
  UnawaitedWork unawaited;
  // A call that begins together with the span that ends a gap says nothing about that gap.
  bool was_running_before = false;
  int64_t now = INT64_MIN;
  SpanCursor cursor(reader, selection);
  while (cursor.Next()) {
    const Span& span = cursor.span();
    const v1::TrackRole role = profile.tracks(cursor.track()).role();
    if (std::exchange(now, span.start) < span.start)
      was_running_before = unawaited.may_be_running();
    if (role == v1::TRACK_ROLE_HOST_API) {
      unawaited.SeeCall(profile.names(span.name));
      if (span.Is(kLoadsDesign)) busy_until = std::max(busy_until, span.end());
      continue;
    }
    Stretch& longest = was_running_before ? activity.longest_unknown_gap : activity.longest_gap;
    if (!activity.working) {
      activity.working = activity.opening = {span.start, span.end()};
    } else if (span.start - busy_until > longest.length()) {
      longest = {busy_until, span.start};
    }
    busy_until = std::max(busy_until, span.end());
    activity.working->end = std::max(activity.working->end, span.end());
    if (role == v1::TRACK_ROLE_HOST_TRANSFER) continue;
    if (++activity.kernel_runs <= kOpeningRuns) activity.opening.end = activity.working->end;
    if (role == v1::TRACK_ROLE_KERNEL_ENQUEUE) kernels[span.name].Add(span);
  }
  for (auto& [name, sweep] : kernels) activity.kernels[profile.names(name)] = sweep.Finish();
  return cursor.status();
}

absl::Status FindLongestSpans(const TraceReader& reader, Activity& activity) {
  std::vector<TrackId> tracks = TopLayerTracks(reader.profile(), v1::TRACK_ROLE_HOST_TRANSFER);
  for (const v1::Track& track : reader.profile().tracks()) {
    if (StallKindOf(track) != v1::STALL_KIND_UNSPECIFIED ||
        track.role() == v1::TRACK_ROLE_CU_EXECUTION || track.role() == v1::TRACK_ROLE_STALL)
      tracks.push_back(track.id());
  }
  const Selection selection = Selection::OfTracks(reader.profile(), tracks);
  for (ChunkCursor chunks(reader, selection); !chunks.at_end();) {
    ASSIGN_OR_RETURN(const ChunkCursor::Chunk chunk, chunks.Next());
    const std::vector<int64_t>& durations = chunk.spans.column(SpanColumns::kDuration);
    if (durations.empty()) continue;
    const Span span = chunk.spans[std::ranges::max_element(durations) - durations.begin()];
    Stretch& longest = activity.longest_spans[chunk.track];
    if (span.duration >= longest.length()) longest = {span.start, span.end()};
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Activity> ScanActivity(const TraceReader& reader) {
  Activity activity;
  RETURN_IF_ERROR(SweepWork(reader, activity));
  RETURN_IF_ERROR(FindLongestSpans(reader, activity));
  return activity;
}

}  // namespace fabscope::guidance
