#include "server/analysis/stalls/trace_review.h"

#include <fmt/format.h>

#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/stalls/lock_events.h"
#include "server/analysis/trace/core_work.h"
#include "server/analysis/trace/graph_routes.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::stalls {
namespace {

// Whether the text is one pattern at least twice over, perhaps cut at both ends.
bool Repeats(const std::string& text) {
  // For each prefix, the longest shorter one that it ends with.
  std::vector<size_t> borders(text.size());
  for (size_t i = 1, border = 0; i < text.size(); ++i) {
    while (border > 0 && text[i] != text[border]) border = borders[border - 1];
    border += text[i] == text[border] ? 1 : 0;
    borders[i] = border;
  }
  return !text.empty() && 2 * borders.back() >= text.size();
}

// Markers that lack their partner within the trace. A kernel may call event0() more often than
// event1(), but then it does so by a pattern.
absl::StatusOr<int64_t> CountLostMarkers(const TraceReader& reader, const Core& core) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> starts,
                   StartsOf(reader, core.TrackOf(v1::ACTIVITY_EVENT0)));
  ASSIGN_OR_RETURN(const std::vector<int64_t> ends,
                   StartsOf(reader, core.TrackOf(v1::ACTIVITY_EVENT1)));
  if (std::max(starts.size(), ends.size()) == kMaxStarts) return 0;
  std::string markers;
  for (size_t start = 0, end = 0; start < starts.size() || end < ends.size();) {
    const bool is_start =
        end == ends.size() || (start < starts.size() && starts[start] < ends[end]);
    ++(is_start ? start : end);
    markers += is_start ? '0' : '1';
  }
  int64_t doubled = 0;
  for (size_t i = 1; i < markers.size(); ++i) doubled += markers[i] == markers[i - 1] ? 1 : 0;
  return 3 * doubled < std::ssize(markers) && !Repeats(markers) ? doubled : 0;
}

constexpr const char* kOtherOrder =
    "its lock stalls do not follow the design's order of locks, as also when a kernel takes locks "
    "itself";

class StallNamer {
 public:
  StallNamer(const GraphRoutes& routes, const stored::v1::CoreProgram& program,
             std::vector<LockEvent> events, PortWatch watch)
      : routes_(routes), program_(program), events_(std::move(events)), watch_(std::move(watch)) {
    // Stalls alone fit any turn of a loop. Ports are kept as a check unless they are needed.
    const bool has_only_stalls = std::ranges::all_of(events_, [](const LockEvent& event) {
      return event.token.kind <= LockToken::kAcquire && event.stalled_cycles > 0;
    });
    std::vector<LockToken> tokens;
    tokens.reserve(events_.size());
    for (const LockEvent& event : events_) {
      tokens.push_back(event.token);
      if (has_only_stalls && IsWait(event)) tokens.back().port = PortByTiming(event);
    }
    fit_ = FitToProgram(program, tokens);
  }

  bool mostly_fits() const { return 2 * fit_.unfit <= std::ssize(events_); }

  // Empty if the ports give no reason.
  std::string WhyPortsDisagree() const {
    int64_t agreeing = 0;
    int64_t disagreeing = 0;
    for (size_t i = 0; i < events_.size(); ++i) {
      const int32_t by_timing = IsWait(events_[i]) ? PortByTiming(events_[i]) : -1;
      if (by_timing >= 0 && fit_.steps[i] >= 0)
        ++(by_timing == program_.steps(fit_.steps[i]).port() ? agreeing : disagreeing);
    }
    if (disagreeing >= 3 && disagreeing > agreeing)
      return "its waits end with the transfers of other FIFOs than the design's order of locks "
             "says";
    for (const PortWatch::Watched& watched : watch_.watched()) {
      if (std::string why = WhySizeDisagrees(watched); !why.empty()) return why;
    }
    return "";
  }

  void WriteNames(stored::v1::CoreProgram& program) const {
    const auto set_byte = [](std::string& bytes, int64_t rank, int64_t index) {
      bytes.resize(std::max<size_t>(bytes.size(), rank + 1));
      if (index < UINT8_MAX) bytes[rank] = static_cast<char>(index + 1);
    };
    for (size_t i = 0; i < events_.size(); ++i) {
      if (fit_.steps[i] < 0 || events_[i].rank < 0) continue;
      const stored::v1::CoreStep& step = program_.steps(fit_.steps[i]);
      if (step.kind() == stored::v1::STEP_KIND_CALL)
        set_byte(*program.mutable_function_of_start(), events_[i].rank, step.function());
      if (step.kind() != stored::v1::STEP_KIND_ACQUIRE || step.port() < 0 || !IsWait(events_[i]))
        continue;
      if (std::ranges::count(program.ports(), step.port()) == 0) program.add_ports(step.port());
      set_byte(*program.mutable_port_of_stall(), events_[i].rank,
               std::ranges::find(program.ports(), step.port()) - program.ports().begin());
    }
  }

 private:
  static bool IsWait(const LockEvent& event) { return event.stalled_cycles >= kShortestWait; }

  int32_t PortByTiming(const LockEvent& wait) const {
    return watch_.PortThatEnds(wait.time + wait.stalled_cycles);
  }

  // The words that a port moved must fit the objects that the core released. The DMA runs ahead or
  // behind by up to the FIFO's depth, and later NPUs may move two words in a cycle.
  std::string WhySizeDisagrees(const PortWatch::Watched& watched) const {
    if (fit_.unfit > 0 || routes_.NetsOf(watched.port).empty()) return "";
    const v1::GraphNet& net = routes_.graph().nets(routes_.NetsOf(watched.port).front());
    double most_at_once = 1;
    for (const stored::v1::CoreStep& step : program_.steps()) {
      if (step.port() == watched.port)
        most_at_once = std::max<double>(most_at_once, step.objects());
    }
    double released = 0;
    double unsure = 0;
    for (const int32_t index : fit_.steps) {
      unsure += index < 0 ? most_at_once : 0;
      if (index >= 0 && program_.steps(index).kind() == stored::v1::STEP_KIND_RELEASE &&
          program_.steps(index).port() == watched.port)
        released += program_.steps(index).objects();
    }
    const double words = static_cast<double>(net.object_bytes()) / 4;
    const double slack = std::max<double>(net.depth(), most_at_once + 1) + 1;
    const auto moved = static_cast<double>(watched.running_cycles);
    constexpr double kLeastWords = 16;
    if (words < kLeastWords || released == 0 || moved == 0 ||
        (moved <= 1.05 * words * (released + unsure + slack) &&
         moved >= 0.4 * words * (released - slack)))
      return "";
    return fmt::format(
        "it releases {} objects of the FIFO {}, of {} words each, while their port moves {} words",
        Rounded(released), net.name(), Rounded(words), Rounded(moved));
  }

  const GraphRoutes& routes_;
  const stored::v1::CoreProgram& program_;
  std::vector<LockEvent> events_;
  PortWatch watch_;
  LockFit fit_;
};

// Returns why the design cannot be the trace's, or nothing.
absl::StatusOr<std::string> NameStalls(const TraceReader& reader, const GraphRoutes& routes,
                                       const Core& core, stored::v1::CoreProgram& program) {
  if (core.TrackOf(v1::ACTIVITY_LOCK_STALL) == nullptr) return "";
  ASSIGN_OR_RETURN(std::vector<LockEvent> events, ReadLockEvents(reader, core));
  ASSIGN_OR_RETURN(PortWatch watch, PortWatch::Of(reader, core));
  const StallNamer namer(routes, program, std::move(events), std::move(watch));
  if (!namer.mostly_fits()) {
    // Lost events are reason enough.
    if (FindDiagnostic(reader.profile(), kLostEvents) != nullptr) return "";
    return kOtherOrder;
  }
  std::string doubt = namer.WhyPortsDisagree();
  if (doubt.empty()) namer.WriteNames(program);
  return doubt;
}

}  // namespace

absl::Status ReviewArrayTrace(const TraceReader& reader, Profile& profile) {
  if (!profile.has_array()) return absl::OkStatus();
  Diagnostics diagnostics(*profile.mutable_diagnostics());
  const std::map<TileKey, Core> cores = CoresOf(profile);
  for (const auto& [tile, core] : cores) {
    // A simulator loses nothing.
    if (profile.environment().target() == v1::TARGET_AIE_SIMULATION) break;
    ASSIGN_OR_RETURN(const int64_t lost, CountLostMarkers(reader, core));
    if (lost == 0) continue;
    diagnostics.Count(kLostEvents, {},
                      "on tile {}, event0() and event1() lack their partner {}, so events and time "
                      "were most likely lost; trace fewer cores or events on one channel",
                      TextOf(tile), lost == 1 ? "once" : fmt::format("{} times", lost));
    for (const auto& [event, track] : core.events)
      profile.mutable_tracks(track->id())->set_loss("the trace lost events");
  }
  const GraphRoutes routes(profile.array().graph());
  for (stored::v1::CoreProgram& program : *profile.mutable_array()->mutable_programs()) {
    const TileKey tile = KeyOf(program.tile());
    ASSIGN_OR_RETURN(const std::string doubt, NameStalls(reader, routes, cores.at(tile), program));
    program.clear_steps();
    program.clear_watched_ports();
    if (doubt.empty()) continue;
    diagnostics.Count(
        kStaleDesign, {},
        "the MLIR may not be of the trace's build, so no FIFO is named on tile {}: {}",
        TextOf(tile), doubt);
    // A raw trace has only the numbers of its events.
    if (doubt == kOtherOrder && profile.array().trace_bytes() > 0)
      diagnostics.Count(kDoubtfulEvents, {},
                        "that MLIR also names the trace's events, so any figure of a tile may be "
                        "of another event; upload the MLIR that was built");
  }
  diagnostics.Sort();
  return absl::OkStatus();
}

}  // namespace fabscope::stalls
