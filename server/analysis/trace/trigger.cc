#include "server/analysis/trace/trigger.h"

#include <cmath>

#include "base/status.h"
#include "server/analysis/trace/cores.h"
#include "server/analysis/trace/layers.h"
#include "server/analysis/trace/span_search.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

constexpr int64_t kMaxTriggerIteration = 2'000'000;

// Nothing if the clock counts something else, at an unknown rate.
std::optional<int64_t> InTicks(const v1::Clock& clock, int64_t time, v1::TimeUnit unit) {
  time = std::clamp(time, -kMaxTime, kMaxTime);
  if (unit == v1::TIME_UNIT_UNSPECIFIED || unit == UnitOf(clock)) return time;
  if (unit == v1::TIME_UNIT_CYCLES || !clock.has_period_ns_numerator()) return std::nullopt;
  return std::llround(static_cast<double>(time) *
                      static_cast<double>(clock.period_ns_denominator()) /
                      static_cast<double>(clock.period_ns_numerator()));
}

// When the first core or kernel begins its `number`th iteration; 0 asks when it begins to run at
// all.
absl::StatusOr<std::optional<int64_t>> StartOfIteration(const TraceReader& reader,
                                                        const v1::Clock& clock, size_t number) {
  const Profile& profile = reader.profile();
  std::optional<int64_t> first;
  if (UnitOf(clock) != v1::TIME_UNIT_CYCLES) {
    std::vector<TrackId> tracks = KernelRunTracks(profile);
    std::erase_if(tracks, [&](TrackId track) {
      return !ShareAxis(profile.clocks(profile.tracks(track).clock()), clock);
    });
    const size_t count = std::max<size_t>(number, 1);
    ASSIGN_OR_RETURN(const std::vector<FoundSpan> runs,
                     FindSpans(reader, Selection::OfTracks(profile, tracks), {.limit = count}));
    if (runs.size() == count) return runs.back().span.start;
    return number == 0 ? std::optional<int64_t>(0) : std::nullopt;
  }
  for (const auto& [tile, core] : CoresOf(profile)) {
    ASSIGN_OR_RETURN(const Iterations iterations, IterationsOf(reader, core));
    ASSIGN_OR_RETURN(const int64_t enabled, StartOf(reader, core));
    if (number > iterations.starts.size()) continue;
    const int64_t start = number == 0 ? enabled : iterations.starts[number - 1];
    first = std::min(first.value_or(start), start);
  }
  return first;
}

absl::StatusOr<int64_t> TimeOfTrigger(const TraceReader& reader, const v1::Clock& clock,
                                      const v1::Trigger& trigger) {
  const bool in_cycles = UnitOf(clock) == v1::TIME_UNIT_CYCLES;
  Skipped skipped;
  if (in_cycles) {
    ASSIGN_OR_RETURN(skipped, SkippedByDelay(reader));
  }
  int64_t number = trigger.kind() == v1::TRIGGER_KIND_KERNEL_EVENT0 ? 1 : 0;
  int64_t later = 0;
  if (trigger.kind() == v1::TRIGGER_KIND_ITERATION) {
    // Iterations keep the numbers that they have in the whole run.
    if (!skipped.iterations) return UnknownDelay();
    const int64_t first = *skipped.iterations + 1;
    if (trigger.value() < first || trigger.value() - first >= kMaxTriggerIteration) {
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "this trace's iterations count from {} to at most {}", first,
                  first + kMaxTriggerIteration - 1);
    }
    number = trigger.value() - first + 1;
  } else if (trigger.kind() == v1::TRIGGER_KIND_TIME) {
    const std::optional<int64_t> ticks = InTicks(clock, trigger.value(), trigger.unit());
    if (!ticks)
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "the clock '{}' counts {}; give the trigger in those", clock.name(),
                  in_cycles ? "cycles" : "nanoseconds");
    if (!skipped.cycles) return UnknownDelay();
    later = *ticks - *skipped.cycles;
  } else if (number == 0) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "a trigger is a time, an iteration or the kernel's event0");
  }
  ASSIGN_OR_RETURN(const std::optional<int64_t> start, StartOfIteration(reader, clock, number));
  if (!start)
    return Fail(v1::ERROR_REASON_NO_DATA,
                "the trigger never fires: no core or kernel in the trace gets that far; choose an "
                "earlier one");
  return *start + later;
}

}  // namespace

absl::StatusOr<v1::Window> ResolveWindow(const TraceReader& reader, v1::Window window) {
  v1::Window unbounded;
  unbounded.set_clock(window.clock());
  ASSIGN_OR_RETURN(const Selection selection, Selection::Of(reader.profile(), unbounded, {}));
  const v1::Clock& clock = reader.profile().clocks(selection.axis);
  // Selection refuses the unit, and says why.
  if (!InTicks(clock, 0, window.unit())) return window;
  int64_t origin = 0;
  if (window.has_trigger()) {
    ASSIGN_OR_RETURN(origin, TimeOfTrigger(reader, clock, window.trigger()));
  }
  if (window.has_start() || window.has_trigger())
    window.set_start(origin + *InTicks(clock, window.start(), window.unit()));
  if (window.has_end()) window.set_end(origin + *InTicks(clock, window.end(), window.unit()));
  window.clear_trigger();
  window.clear_unit();
  return window;
}

absl::StatusOr<Skipped> SkippedByDelay(const TraceReader& reader) {
  const Profile& profile = reader.profile();
  const v1::Trigger& delay = profile.environment().delay();
  const auto clock = std::ranges::find(profile.clocks(), v1::CLOCK_KIND_CYCLES, &v1::Clock::kind);
  if (!profile.environment().has_delay() || clock == profile.clocks().end() ||
      delay.kind() == v1::TRIGGER_KIND_KERNEL_EVENT0)
    return Skipped{};
  Iterations most;
  for (const auto& [tile, core] : CoresOf(profile)) {
    ASSIGN_OR_RETURN(Iterations found, IterationsOf(reader, core));
    if (found.starts.size() > most.starts.size()) most = std::move(found);
  }
  const double period = most.Period().value_or(0);
  Skipped skipped{std::nullopt, std::nullopt};
  if (delay.kind() == v1::TRIGGER_KIND_ITERATION) {
    skipped.iterations = std::clamp<int64_t>(delay.value() - 1, 0, kMaxTime);
    if (period > 0)
      skipped.cycles = std::llround(std::min(static_cast<double>(*skipped.iterations) * period,
                                             static_cast<double>(kMaxTime)));
  } else if (delay.kind() == v1::TRIGGER_KIND_TIME) {
    skipped.cycles = InTicks(*clock, delay.value(), delay.unit());
    if (skipped.cycles && period > 0)
      skipped.iterations = std::llround(static_cast<double>(*skipped.cycles) / period);
  }
  return skipped;
}

absl::Status UnknownDelay() {
  return Fail(v1::ERROR_REASON_NO_DATA,
              "this capture was delayed, and the files do not show by how many cycles or "
              "iterations; upload it with --aie-clock MHZ, or with --delay");
}

}  // namespace fabscope
