#include "server/analysis/stalls/lock_events.h"

#include <algorithm>

#include "base/status.h"

namespace fabscope::stalls {
namespace {

// A stall begins three cycles after its request.
constexpr int64_t kLongestRequestLag = 7;
// A port that rests for less has not ended its burst.
constexpr int64_t kShortestRest = 16;

absl::Status AddStallEvents(const TraceReader& reader, const Core& core,
                            std::vector<LockEvent>& events) {
  int64_t rank = 0;
  return ForSpansOf(reader, core.TrackOf(v1::ACTIVITY_LOCK_STALL), {}, [&](const Span& span) {
    const int64_t pulses = span.Is(kPulses) ? span.amount : 0;
    for (int64_t i = 0; i < pulses && events.size() < kMaxStarts; ++i)
      events.push_back({.time = span.start + i * span.pulse_period(), .stalled_cycles = 1});
    // A release never waits.
    if (pulses == 0 && events.size() < kMaxStarts)
      events.push_back({span.start,
                        {span.duration > 1 ? LockToken::kAcquire : LockToken::kAnyLock},
                        rank,
                        span.duration});
    ++rank;
  });
}

// A request and its stall are one step of the program.
void JoinRequestsToStalls(std::vector<LockEvent>& events) {
  const auto is_request = [](const LockEvent& event) {
    return event.token.kind < LockToken::kEvent0 && event.stalled_cycles == 0;
  };
  size_t kept = 0;
  for (LockEvent event : events) {
    const bool has_request = event.stalled_cycles > 0 && kept > 0 && is_request(events[kept - 1]) &&
                             event.time - events[kept - 1].time <= kLongestRequestLag;
    if (has_request) --kept;
    if (has_request && event.token.kind == LockToken::kAnyLock) event.token = events[kept].token;
    events[kept++] = event;
  }
  events.resize(kept);
}

}  // namespace

absl::StatusOr<std::vector<LockEvent>> ReadLockEvents(const TraceReader& reader, const Core& core) {
  std::vector<LockEvent> events;
  RETURN_IF_ERROR(AddStallEvents(reader, core, events));
  // Past the end of a list that was cut, the others would not fit.
  int64_t until = events.size() < kMaxStarts ? kMaxTime : events.back().time;
  for (const auto& [event, kind] : {std::pair("INSTR_LOCK_ACQUIRE_REQ", LockToken::kAcquire),
                                    {"INSTR_LOCK_RELEASE_REQ", LockToken::kRelease},
                                    {"INSTR_EVENT_0", LockToken::kEvent0},
                                    {"INSTR_EVENT_1", LockToken::kEvent1}}) {
    ASSIGN_OR_RETURN(const std::vector<int64_t> starts, StartsOf(reader, core.TrackOf(event)));
    if (starts.size() == kMaxStarts) until = std::min(until, starts.back());
    const auto known = std::ssize(events);
    for (int64_t i = 0; i < std::ssize(starts); ++i)
      events.push_back({starts[i], {kind}, kind == LockToken::kEvent0 ? i : -1});
    std::ranges::inplace_merge(events, events.begin() + known, {}, &LockEvent::time);
  }
  std::erase_if(events, [&](const LockEvent& event) { return event.time > until; });
  JoinRequestsToStalls(events);
  return events;
}

absl::StatusOr<PortWatch> PortWatch::Of(const TraceReader& reader, const Core& core) {
  PortWatch watch;
  const std::map<std::string, int32_t> ports(core.program->watched_ports().begin(),
                                             core.program->watched_ports().end());
  for (const auto& [event, port] : ports) {
    if (core.TrackOf(event) == nullptr) continue;
    Watched& watched = watch.watched_.emplace_back(
        Watched{.port = port, .sends = reader.profile().array().graph().ports(port).output()});
    RETURN_IF_ERROR(ForSpansOf(reader, core.TrackOf(event), {}, [&](const Span& span) {
      watched.running_cycles += CyclesWithin(span, span.start, span.end());
      std::vector<int64_t>& ends = watched.burst_ends;
      if (!ends.empty() && span.start - ends.back() < kShortestRest) ends.pop_back();
      if (ends.size() < kMaxStarts) ends.push_back(span.end());
    }));
  }
  return watch;
}

// On the first NPUs, a wait for data ends 8 or 9 cycles after its burst, and a wait for room 21 or
// 22 cycles before.
int32_t PortWatch::PortThatEnds(int64_t cycle) const {
  constexpr int64_t kSlack = 3;
  int32_t found = -1;
  for (const Watched& each : watched_) {
    const int64_t expected = each.sends ? cycle + 21 : cycle - 9;
    const auto end = std::ranges::lower_bound(each.burst_ends, expected - kSlack);
    if (end == each.burst_ends.end() || *end > expected + kSlack || each.port == found) continue;
    if (found >= 0) return -1;
    found = each.port;
  }
  return found;
}

}  // namespace fabscope::stalls
