// Rules on whether the capture itself can be trusted.
#include <algorithm>

#include <fmt/format.h>

#include "server/analysis/guidance/rule.h"
#include "server/catalog/capture_advice.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::guidance {
namespace {

Observations ObserveFullBuffer(const Facts& facts) {
  const auto& diagnostics = facts.profile.diagnostics();
  const auto full = std::ranges::find(diagnostics, kTraceBufferFull.code, &v1::Diagnostic::code);
  if (full != diagnostics.end()) {
    return {{.actual = 1,
             .detail = full->message(),
             .fix = facts.profile.array().buffer_full()
                        ? "Give the trace a larger buffer, trace fewer events, or start it later."
                        : ""}};
  }
  const bool has_device_trace =
      std::ranges::any_of(facts.profile.tracks(), [&](const v1::Track& track) {
        return track.clock() != kHostClock && track.span_count() > 0;
      });
  const auto& settings = facts.profile.environment().settings();
  const bool was_off = facts.ParameterSum("NUM_MONITORS") == 0 ||
                       (settings.contains("device_trace") && settings.at("device_trace") == "off");
  if (!has_device_trace && (was_off || facts.Parameters("TRACE_BUFFER_FULL").empty())) return {};
  return {{"", 0}};
}

// Empty where the diagnostic's own message says all that there is to say.
std::string_view FixOfLoss(const v1::Diagnostic& loss) {
  if (loss.code() == kCutOffFile.code || loss.code() == kEmptyFile.code)
    return "Let the program exit normally, and only then upload its whole folder.";
  if (loss.code() == kMissingFile.code) return "Upload the run's whole folder.";
  if (loss.code() == kTraceGap.code)
    return "Trace fewer events or tiles, so that the trace keeps up.";
  return "";
}

Observations ObserveLosses(const Facts& facts) {
  constexpr std::array<std::string_view, 10> kLosses = {
      "bad_part",    "bad_row",      "end_before_start",  "end_without_start", "few_samples",
      "lost_events", "missing_file", "start_without_end", "trace_gap",         "wrapped_bins"};
  std::map<std::string, Observation> by_file;
  for (const v1::Diagnostic& found : facts.profile.diagnostics()) {
    if (found.severity() != v1::SEVERITY_ERROR && std::ranges::count(kLosses, found.code()) == 0)
      continue;
    Observation& seen =
        by_file.try_emplace(found.file(), Observation{found.file(), 0, found.message()})
            .first->second;
    if (const std::string_view fix = FixOfLoss(found); seen.fix.empty()) seen.fix = fix;
    seen.actual = *seen.actual + static_cast<double>(found.count());
  }
  Observations all;
  for (auto& [file, seen] : by_file) all.push_back(std::move(seen));
  if (all.empty() && !facts.profile.files().empty()) all.push_back({"", 0});
  return all;
}

Observations ObserveMonitors(const Facts& facts) {
  const v1::Environment& environment = facts.profile.environment();
  std::vector<std::string> asked;
  for (const std::string key :
       {"device_trace", "device_counters", "data_transfer_trace", "opencl_device_counter"}) {
    const auto in_force = environment.settings().find(key);
    const auto requested = environment.requested_settings().find("Debug." + key);
    // Legacy summaries do not list the settings.
    const std::string value =
        in_force != environment.settings().end() ? in_force->second
        : environment.settings().empty() && requested != environment.requested_settings().end()
            ? requested->second
            : "";
    if (!value.empty() && value != "0" && value != "off" && value != "false") asked.push_back(key);
  }
  const std::optional<double> monitors = facts.ParameterSum("NUM_MONITORS");
  if (environment.target() == v1::TARGET_SOFTWARE_EMULATION)
    return {{.detail = "Software emulation has no monitors."}};
  if (!monitors || (asked.empty() && monitors == 0)) return {};
  Observation seen{.actual = monitors};
  if (!asked.empty()) seen.detail = fmt::format("xrt.ini sets {}", fmt::join(asked, " and "));
  const std::optional<XrtRelease> release = RuntimeRelease(environment);
  const std::string_view for_units = FindCaptureMethod(Capture::kUnits, release)->build_step;
  const std::string_view for_ports = FindCaptureMethod(Capture::kPorts, release)->build_step;
  if (!for_units.empty())
    seen.fix = fmt::format("For compute units, {}; for their ports, {}.", for_units, for_ports);
  return {seen};
}

}  // namespace

std::span<const Rule> CaptureRules() {
  using enum v1::Operator;
  static constexpr Rule kRules[] = {
      {.id = "TRACE_BUFFER_FULL",
       .title = "Overflow of a trace buffer",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "Trace into memory with a larger buffer, drain it during the run, or trace less.",
       .lacking = "The run has no trace of a device.",
       .observe = ObserveFullBuffer},
      {.id = "INCOMPLETE_CAPTURE",
       .title = "Losses in a file of the run",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "`fabscope show` lists each loss with its cause.",
       .lacking = "The run has no files.",
       .observe = ObserveLosses},
      {.id = "DEVICE_MONITORS",
       .title = "Monitors for the device profiling that was asked for",
       .unit = "monitors",
       .met_if = OPERATOR_ABOVE,
       .threshold = 0,
       .fix = "Link the design with profiling monitors.",
       .lacking = "No device profiling was asked for, or no summary counts the monitors.",
       .observe = ObserveMonitors},
  };
  return kRules;
}

}  // namespace fabscope::guidance
