#include "server/import/aie/delay.h"

#include <cmath>

#include "present/figures.h"

namespace fabscope::aie {
namespace {

constexpr int64_t kActiveEvent = 28;
constexpr int64_t kEvent0 = 33;
constexpr int64_t kFirstBroadcast = 107;
constexpr int64_t kLastBroadcast = 122;

// What the runtime reported, or else what xrt.ini asks for under the present or the old key.
std::string TraceSetting(const Profile& profile, std::string_view key) {
  const v1::Environment& environment = profile.environment();
  const bool is_ini_ignored = FindDiagnostic(profile, kDroppedSettings) != nullptr;
  for (const auto* settings : {&environment.settings(), &environment.requested_settings()}) {
    if (is_ini_ignored && settings == &environment.requested_settings()) break;
    for (const std::string& wanted :
         {fmt::format("AIE_trace_settings.{}", key), fmt::format("Debug.aie_trace_{}", key)}) {
      for (const auto& [name, value] : *settings) {
        if (EqualsIgnoringCase(name, wanted)) return Lower(Trim(value));
      }
    }
  }
  return "";
}

// A number with one of these units, or none. 0 if it is neither.
int64_t Scaled(std::string_view text,
               std::initializer_list<std::pair<std::string_view, double>> units) {
  const auto* unit = std::ranges::find_if(
      units, [&](const auto& known) { return ConsumeSuffix(text, known.first); });
  return std::llround(std::clamp(
      ParseDouble(text).value_or(0) * (unit == units.end() ? 1 : unit->second), 0.0, 1e15));
}

// Without a kind if none was asked for.
v1::Trigger RequestedDelay(const Profile& profile) {
  const std::string type = TraceSetting(profile, "start_type");
  v1::Trigger delay;
  if (type == "kernel_event0") delay.set_kind(v1::TRIGGER_KIND_KERNEL_EVENT0);
  if (type == "iteration") {
    const std::string iteration = TraceSetting(profile, "start_iteration");
    delay.set_value(iteration.empty() ? 1 : Scaled(iteration, {}));
  } else if (type.empty() || type == "time") {
    const std::string time = TraceSetting(profile, "start_time");
    delay.set_value(Scaled(time, {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}));
    delay.set_unit(time.ends_with('s') ? v1::TIME_UNIT_NANOSECONDS : v1::TIME_UNIT_CYCLES);
  }
  if (delay.value() > 0)
    delay.set_kind(type == "iteration" ? v1::TRIGGER_KIND_ITERATION : v1::TRIGGER_KIND_TIME);
  return delay;
}

// For settings that ask for no delay, although their author meant to.
void ReportUnusedDelay(Import& import) {
  const Profile& profile = import.profile();
  const std::string time = TraceSetting(profile, "start_time");
  if (Scaled(TraceSetting(profile, "start_iteration"), {}) > 1) {
    import.diagnostics().Count(kIneffectiveDelay, {},
                               "start_iteration has no effect without start_type=iteration");
  } else if (time.find_first_of("123456789") != std::string::npos) {
    import.diagnostics().Count(kIneffectiveDelay, {},
                               "start_time={} gives no delay; it needs start_type=time, and a "
                               "number of cycles or one with s, ms, us or ns",
                               Excerpt(time));
  }
}

}  // namespace

int64_t TraceBufferBytes(const Profile& profile) {
  const int64_t bytes = Scaled(TraceSetting(profile, "buffer_size"),
                               {{"k", 1 << 10}, {"m", 1 << 20}, {"g", 1 << 30}});
  return bytes > 0 ? bytes : 8 << 20;
}

bool ReusesTraceBuffer(const Profile& profile) {
  const std::string value = TraceSetting(profile, "reuse_buffer");
  return value == "true" || value == "1";
}

void NoteStartEvent(int64_t start_event, Import& import) {
  if (import.options().has_delay()) return;
  v1::Trigger delay = RequestedDelay(import.profile());
  const stored::v1::Array& array = import.profile().array();
  if (delay.kind() == v1::TRIGGER_KIND_UNSPECIFIED) {
    // A counter starts the trace after a time or an iteration, and the config does not say which.
    const bool by_counter = start_event >= 5 && start_event <= 8;
    if (start_event != kEvent0 && !by_counter) return ReportUnusedDelay(import);
    delay.Clear();
    if (!by_counter) delay.set_kind(v1::TRIGGER_KIND_KERNEL_EVENT0);
  } else if (delay.kind() == v1::TRIGGER_KIND_ITERATION && array.has_counts_iterations() &&
             !array.counts_iterations()) {
    return import.diagnostics().Count(kIneffectiveDelay, {},
                                      "the trace was to start {}, but began at once: the graph was "
                                      "not compiled with --graph-iterator-event",
                                      TriggerText(delay));
  } else if (start_event >= kFirstBroadcast && start_event <= kLastBroadcast) {
    return import.diagnostics().Count(kIneffectiveDelay, {},
                                      "the trace was to start {}, but a broadcast began it at "
                                      "once; Ryzen AI has no delayed start",
                                      TriggerText(delay));
  } else if (start_event == kActiveEvent) {
    return import.diagnostics().Count(
        kIneffectiveDelay, {},
        "the trace was to start {}, but its configuration shows that it began at once{}",
        TriggerText(delay),
        delay.kind() == v1::TRIGGER_KIND_ITERATION
            ? "; compile the graph with --graph-iterator-event"
            : "");
  }
  *import.environment().mutable_delay() = delay;
}

void ReportDelay(Import& import) {
  if (import.options().has_delay())
    *import.environment().mutable_delay() = import.options().delay();
  if (!import.environment().has_delay()) return;
  import.diagnostics().Count(
      kDelayedCapture, {},
      "the AI Engine's trace starts {}, so its figures leave out what came before",
      TriggerText(import.environment().delay()));
}

}  // namespace fabscope::aie
