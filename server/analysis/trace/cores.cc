#include "server/analysis/trace/cores.h"

#include <algorithm>

#include "base/status.h"

namespace fabscope {
namespace {

// How many of a train's pulses lie before `time`.
int64_t PulsesBefore(const Span& train, int64_t time) {
  if (time <= train.start) return 0;
  return time >= train.end()
             ? train.amount
             : std::min(train.amount, (time - train.start - 1) / train.pulse_period() + 1);
}

// Start-up code calls `main` once, and that calls the kernel again and again.
std::vector<int64_t> RecurringCalls(const std::vector<int64_t>& calls,
                                    const std::vector<int64_t>& returns) {
  std::map<int64_t, std::vector<int64_t>> by_depth;
  for (size_t i = 0; i < calls.size(); ++i) {
    by_depth[static_cast<int64_t>(i) -
             (std::ranges::lower_bound(returns, calls[i]) - returns.begin())]
        .push_back(calls[i]);
  }
  const auto recurring =
      std::ranges::find_if(by_depth, [](const auto& level) { return level.second.size() > 2; });
  return recurring == by_depth.end() ? std::vector<int64_t>() : recurring->second;
}

}  // namespace

absl::Status ForSpansOf(const TraceReader& reader, const v1::Track* track, const Selection& window,
                        const std::function<void(const Span&)>& take) {
  if (track == nullptr || track->span_count() == 0) return absl::OkStatus();
  Selection selection = Selection::OfTracks(reader.profile(), {track->id()});
  selection.start = window.start;
  selection.end = window.end;
  for (const ChunkPlace& chunk : SelectedChunks(reader.profile(), selection)) {
    ASSIGN_OR_RETURN(const SpanColumns spans, ReadCorrected(reader, chunk.number));
    for (size_t i = 0; i < spans.size(); ++i) {
      if (const Span span = spans[i]; selection.Has(span)) take(span);
    }
  }
  return absl::OkStatus();
}

int64_t CyclesWithin(const Span& span, int64_t start, int64_t end) {
  if (start >= end) return 0;
  if (span.Is(kPulses)) return PulsesBefore(span, end) - PulsesBefore(span, start);
  return std::max<int64_t>(std::min(span.end(), end) - std::max(span.start, start), 0);
}

absl::StatusOr<std::vector<int64_t>> StartsOf(const TraceReader& reader, const v1::Track* track,
                                              const Selection& window) {
  std::vector<int64_t> starts;
  RETURN_IF_ERROR(ForSpansOf(reader, track, window, [&](const Span& span) {
    if (!span.Is(kPulses) && span.start >= window.start && starts.size() < kMaxStarts)
      starts.push_back(span.start);
    if (!span.Is(kPulses)) return;
    for (int64_t i = PulsesBefore(span, window.start);
         i < PulsesBefore(span, window.end) && starts.size() < kMaxStarts; ++i) {
      starts.push_back(span.start + i * span.pulse_period());
    }
  }));
  std::ranges::sort(starts);
  return starts;
}

std::optional<double> MiddleOf(std::vector<int64_t> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return static_cast<double>(values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::string TextOf(const TileKey& tile) { return fmt::format("{},{}", tile.first, tile.second); }

v1::StallKind StallKindOf(const v1::Track& track) {
  for (const auto& [kind, activity] : kStallKinds) {
    if (track.has_tile() && track.activity() == activity) return kind;
  }
  return v1::STALL_KIND_UNSPECIFIED;
}

std::map<TileKey, Core> CoresOf(const Profile& profile) {
  std::map<TileKey, Core> cores;
  for (const v1::Track& track : profile.tracks()) {
    if (!track.has_tile() || track.path_size() < 2 || track.path(1) != "Core") continue;
    Core& core = cores[KeyOf(track.tile())];
    if (core.longest == nullptr || TracedCycles(track, {}) > TracedCycles(*core.longest, {}))
      core.longest = &track;
    core.tracks.try_emplace(track.activity(), &track);
    core.events.try_emplace(*track.path().rbegin(), &track);
  }
  for (const stored::v1::CoreProgram& program : profile.array().programs()) {
    if (cores.contains(KeyOf(program.tile()))) cores.at(KeyOf(program.tile())).program = &program;
  }
  return cores;
}

std::string ArrayClock(const Profile& profile) {
  const auto track =
      std::ranges::find(profile.tracks(), v1::TRACK_ROLE_TILE_EVENT, &v1::Track::role);
  return track == profile.tracks().end() ? "" : profile.clocks(track->clock()).name();
}

int64_t TracedCycles(const v1::Track& track, const Selection& window) {
  return std::max<int64_t>(
      std::min(track.traced().end(), window.end) - std::max(track.traced().start(), window.start),
      0);
}

absl::StatusOr<EventFigures> FiguresOf(const TraceReader& reader, const v1::Track& track,
                                       const Selection& window) {
  EventFigures figures{.traced = TracedCycles(track, window)};
  RETURN_IF_ERROR(ForSpansOf(reader, &track, window, [&](const Span& span) {
    const bool is_train = span.Is(kPulses);
    const int64_t cycles = CyclesWithin(span, window.start, window.end);
    const int64_t length = is_train ? std::min<int64_t>(cycles, 1) : cycles;
    figures.count += is_train ? cycles : 1;
    figures.cycles += cycles;
    figures.longest = std::max(figures.longest, length);
    int64_t& of_its_kind = span.Is(kUnfinished) ? figures.unfinished : figures.longest_finished;
    of_its_kind = std::max(of_its_kind, length);
  }));
  return figures;
}

std::optional<double> Iterations::Period() const {
  std::vector<int64_t> periods;
  for (size_t i = 1; i < starts.size(); ++i) periods.push_back(starts[i] - starts[i - 1]);
  return MiddleOf(std::move(periods));
}

std::optional<double> Iterations::KernelCycles() const {
  std::vector<int64_t> cycles;
  cycles.reserve(calls.size());
  for (const KernelCall& call : calls) cycles.push_back(call.end - call.start);
  return MiddleOf(std::move(cycles));
}

absl::StatusOr<Iterations> IterationsOf(const TraceReader& reader, const Core& core,
                                        const Selection& window) {
  Iterations iterations;
  ASSIGN_OR_RETURN(iterations.starts, StartsOf(reader, core.TrackOf(v1::ACTIVITY_EVENT0), window));
  ASSIGN_OR_RETURN(const std::vector<int64_t> ends,
                   StartsOf(reader, core.TrackOf(v1::ACTIVITY_EVENT1), window));
  const std::vector<int64_t>& starts = iterations.starts;
  for (size_t i = 0; i < starts.size(); ++i) {
    const auto end = std::ranges::upper_bound(ends, starts[i]);
    if (end != ends.end() && (i + 1 == starts.size() || *end <= starts[i + 1]))
      iterations.calls.push_back({starts[i], *end, i});
  }
  const v1::Track* marks = core.TrackOf(v1::ACTIVITY_EVENT0);
  if ((marks != nullptr && marks->span_count() > 0) || core.TrackOf(v1::ACTIVITY_RETURN) == nullptr)
    return iterations;
  ASSIGN_OR_RETURN(const std::vector<int64_t> calls,
                   StartsOf(reader, core.TrackOf(v1::ACTIVITY_CALL), window));
  ASSIGN_OR_RETURN(const std::vector<int64_t> returns,
                   StartsOf(reader, core.TrackOf(v1::ACTIVITY_RETURN), window));
  iterations.starts = RecurringCalls(calls, returns);
  iterations.from_calls = !iterations.starts.empty();
  return iterations;
}

absl::StatusOr<std::vector<int64_t>> VectorCyclesOf(const TraceReader& reader, const Core& core,
                                                    const std::vector<KernelCall>& calls) {
  const v1::Track* track = core.TrackOf("INSTR_VECTOR");
  if (track == nullptr || calls.empty()) return std::vector<int64_t>();
  std::vector<int64_t> cycles(calls.size());
  const Selection window{.start = calls.front().start, .end = calls.back().end};
  size_t first = 0;
  RETURN_IF_ERROR(ForSpansOf(reader, track, window, [&](const Span& span) {
    while (first < calls.size() && calls[first].end <= span.start) ++first;
    for (size_t i = first; i < calls.size() && calls[i].start < span.end(); ++i)
      cycles[i] += CyclesWithin(span, calls[i].start, calls[i].end);
  }));
  return cycles;
}

absl::StatusOr<int64_t> StartOf(const TraceReader& reader, const Core& core) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> starts,
                   StartsOf(reader, core.TrackOf(v1::ACTIVITY_ACTIVE), {}));
  return starts.empty() ? core.longest->traced().start() : starts.front();
}

}  // namespace fabscope
