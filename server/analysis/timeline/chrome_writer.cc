// Chrome trace JSON: a process for each outermost group, and one or more threads for each track.
#include <map>
#include <queue>

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/json.h"
#include "server/analysis/timeline/span_writer.h"
#include "server/analysis/trace/chunks.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

// Viewers drop a span that overlaps another of its thread without lying inside it. So a track's
// spans go to its first lane where they nest, and otherwise to the lowest further lane that is
// free.
class Lanes {
 public:
  size_t Place(const Span& span) {
    while (!nested_ends_.empty() && nested_ends_.back() <= span.start) nested_ends_.pop_back();
    if (nested_ends_.empty() || span.end() <= nested_ends_.back()) {
      nested_ends_.push_back(span.end());
      return 0;
    }
    for (; !taken_.empty() && taken_.top().first <= span.start; taken_.pop())
      free_.push(taken_.top().second);
    const size_t lane = free_.empty() ? taken_.size() + 1 : free_.top();
    if (!free_.empty()) free_.pop();
    taken_.emplace(span.end(), lane);
    return lane;
  }

 private:
  template <typename Item>
  using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

  std::vector<int64_t> nested_ends_;
  LeastFirst<std::pair<int64_t, size_t>> taken_;
  LeastFirst<size_t> free_;
};

class ChromeWriter : public SpanWriter {
 public:
  ChromeWriter(const Profile& profile, std::vector<Dependency> dependencies)
      : profile_(profile),
        names_(profile.names_size()),
        tracks_(profile.tracks_size()),
        by_waiter_(std::move(dependencies)) {
    for (const auto& [waiter, awaited] : by_waiter_) by_awaited_.emplace_back(awaited, waiter);
    std::ranges::sort(by_awaited_);
  }

  std::string_view file_ending() const override { return ".trace.json"; }

  std::string NoteOn(const v1::Clock& clock) const override {
    if (UnitOf(clock) != v1::TIME_UNIT_CYCLES) return "";
    return fmt::format(
        "The AI Engine's trace has only cycles; a viewer shows each as a microsecond.{}",
        NsPerTick(clock) ? " Each span's arguments have its times by the clock rate." : "");
  }

  void Begin(std::string& out) override {
    // What tells comparable runs from others; the rest could be too long for one event.
    v1::Environment environment = profile_.environment();
    environment.clear_builds();
    environment.clear_settings();
    environment.clear_requested_settings();
    fmt::format_to(
        std::back_inserter(out),
        R"({{"displayTimeUnit":"ns","traceEvents":[{}{{"ph":"M","name":"fabscope_run","pid":1,"args":{{"environment":{}}}}})",
        '\n', ToJson(environment, JsonLayout::kCompact));
  }

  void Add(TrackId track_id, SpanId id, const Span& span, std::string& out) override {
    const v1::Track& track = profile_.tracks(track_id);
    TrackState& state = tracks_[track_id];
    const size_t lane = state.lanes.Place(span);
    if (lane == state.threads.size()) AddThread(track, state, out);
    const auto to = std::back_inserter(out);
    const size_t event_start = out.size();
    fmt::format_to(to, ",\n{{\"pid\":{},\"tid\":{},\"ts\":", state.process, state.threads[lane]);
    AddTime(track, span.start, out);
    const size_t place_length = out.size() - event_start;
    if (track.role() == v1::TRACK_ROLE_COUNTER) {
      fmt::format_to(to, R"(,"ph":"C","name":{},"args":{{{}:{}}}}})", state.label,
                     span.name == kNoName ? R"("value")" : Name(span.name), span.sample());
      return;
    }
    out += span.Is(kInstant) ? R"(,"ph":"i","s":"t")" : R"(,"ph":"X","dur":)";
    if (!span.Is(kInstant)) AddTime(track, span.duration, out);
    fmt::format_to(to, R"(,"name":{})", Name(span.name));
    out += state.category;
    const bool is_linked =
        !DependenciesOf(by_waiter_, id).empty() || !DependenciesOf(by_awaited_, id).empty();
    AddArguments(track, id, is_linked, span, out);
    out += '}';
    if (is_linked) AddFlows(out.substr(event_start, place_length), id, out);
  }

  void End(std::string& out) override { out += "\n]}\n"; }

 private:
  struct TrackState {
    Lanes lanes;
    size_t process = 0;
    // By lane.
    std::vector<size_t> threads;
    // In JSON.
    std::string label;
    // The member that gives its layer, if it has one.
    std::string category;
  };

  const std::string& Name(NameId name) {
    if (names_[name].empty()) names_[name] = JsonString(profile_.names(name));
    return names_[name];
  }

  // In microseconds, and digit by digit, since a double would round long runs.
  void AddTime(const v1::Track& track, int64_t ticks, std::string& out) const {
    if (UnitOf(profile_.clocks(track.clock())) == v1::TIME_UNIT_CYCLES) {
      fmt::format_to(std::back_inserter(out), "{}", ticks);
    } else {
      fmt::format_to(std::back_inserter(out), "{}{}.{:03}", ticks < 0 ? "-" : "",
                     std::abs(ticks) / 1000, std::abs(ticks) % 1000);
    }
  }

  // A flow leads from the span that was waited for. `place` opens an event at the start of this
  // one.
  void AddFlows(const std::string& place, SpanId id, std::string& out) const {
    const auto to = std::back_inserter(out);
    const auto number_of = [this](const Dependency& dependency) {
      return std::ranges::lower_bound(by_waiter_, dependency) - by_waiter_.begin() + 1;
    };
    for (const Dependency& dependency : DependenciesOf(by_waiter_, id)) {
      fmt::format_to(
          to,
          R"({},"ph":"f","bp":"e","cat":"dependency","name":"waits","id":{},"args":{{"from":{},"to":{}}}}})",
          place, number_of(dependency), dependency.second, id);
    }
    for (const auto& [awaited, waiter] : DependenciesOf(by_awaited_, id))
      fmt::format_to(to, R"({},"ph":"s","cat":"dependency","name":"waits","id":{}}})", place,
                     number_of({waiter, awaited}));
  }

  void AddArguments(const v1::Track& track, SpanId id, bool is_linked, const Span& span,
                    std::string& out) {
    std::vector<std::string> arguments = {fmt::format(R"("id":{})", id)};
    if (is_linked) arguments.emplace_back(R"("linked":true)");
    if (span.detail != kNoName) arguments.push_back(R"("detail":)" + Name(span.detail));
    if (span.Is(kHasBytes)) arguments.push_back(fmt::format(R"("bytes":{})", span.amount));
    if (HasAddress(track, span)) {
      arguments.push_back(fmt::format(R"("address":"{:#x}")", static_cast<uint64_t>(span.address)));
    }
    if (span.Is(kPulses)) arguments.push_back(fmt::format(R"("pulses":{})", span.amount));
    if (span.Is(kUnfinished)) arguments.emplace_back(R"("unfinished":true)");
    if (span.Is(kLoadsDesign)) arguments.emplace_back(R"("loads_design":true)");
    const v1::Clock& clock = profile_.clocks(track.clock());
    if (const std::optional<double> tick_ns = NsPerTick(clock);
        tick_ns && UnitOf(clock) == v1::TIME_UNIT_CYCLES) {
      arguments.push_back(fmt::format(R"("start_ns":{:.3f},"duration_ns":{:.3f})",
                                      static_cast<double>(span.start) * *tick_ns,
                                      static_cast<double>(span.duration) * *tick_ns));
    }
    fmt::format_to(std::back_inserter(out), R"(,"args":{{{}}})", fmt::join(arguments, ","));
  }

  // `track`, `clock` and `lane_of`, which viewers pass over, let an upload join the lanes again.
  void AddThread(const v1::Track& track, TrackState& state, std::string& out) {
    const auto to = std::back_inserter(out);
    const auto& path = track.path();
    const auto [process, is_new] = processes_.try_emplace(path[0], next_number_);
    if (is_new) {
      fmt::format_to(
          to, ",\n{{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":{},\"args\":{{\"name\":{}}}}}",
          next_number_++, JsonString(path[0]));
    }
    state.process = process->second;
    state.threads.push_back(next_number_++);
    const std::string event =
        fmt::format(",\n{{\"ph\":\"M\",\"pid\":{},\"tid\":{}", state.process, state.threads.back());
    if (state.threads.size() == 1) {
      state.label =
          JsonString(absl::StrJoin(path.begin() + (path.size() > 1 ? 1 : 0), path.end(), "/"));
      if (track.layer() != v1::LAYER_UNSPECIFIED)
        state.category = fmt::format(R"(,"cat":"{}")", WordOf(track.layer()));
      v1::Clock clock = profile_.clocks(track.clock());
      clock.clear_correction();
      fmt::format_to(to, R"({},"name":"thread_name","args":{{"name":{},"track":{},"clock":{}}}}})",
                     event, state.label, ToJson(track, JsonLayout::kCompact),
                     ToJson(clock, JsonLayout::kCompact));
    } else {
      fmt::format_to(to, R"({},"name":"thread_name","args":{{"name":{},"lane_of":{}}}}})", event,
                     state.label, state.threads.front());
    }
    // A deep queue needs a lane for every span. Leaving their place to the viewer keeps the file
    // small.
    constexpr size_t kSortedLanes = 32;
    if (state.threads.size() <= kSortedLanes)
      fmt::format_to(to, R"({},"name":"thread_sort_index","args":{{"sort_index":{}}}}})", event,
                     track.id());
  }

  const Profile& profile_;
  // By id, in JSON; empty until used.
  std::vector<std::string> names_;
  std::vector<TrackState> tracks_;
  // The second list has each pair the other way round.
  std::vector<Dependency> by_waiter_;
  std::vector<Dependency> by_awaited_;
  std::map<std::string_view, size_t> processes_;
  // Perfetto takes a thread with a process's number for its main one, so no number is used twice.
  size_t next_number_ = 1;
};

}  // namespace

std::unique_ptr<SpanWriter> NewChromeWriter(const Profile& profile,
                                            std::vector<Dependency> dependencies) {
  return std::make_unique<ChromeWriter>(profile, std::move(dependencies));
}

}  // namespace fabscope
