#include "present/captures.h"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

namespace fabscope {
namespace {

using enum Capture;

constexpr std::string_view kTraceSection = "AIE_trace_settings";
constexpr std::string_view kProfileSection = "AIE_profile_settings";
constexpr XrtRelease kFirstWithXrtIni = 20192;

// In the order of Capture.
constexpr std::array<std::string_view, 12> kCaptureTitles = {
    "Host calls, kernel runs and transfers",
    "OpenCL calls",
    "Native API calls",
    "User ranges and events",
    "Compute units",
    "Kernel transfers",
    "Stalls of compute units",
    "All of a run whose trace buffer fills",
    "Board power",
    "AI Engine stalls over time",
    "AI Engine stall totals",
    "Where a hung AI Engine waits"};

std::vector<CaptureMethod> HostMethods() {
  const IniSetting opencl{"opencl_trace", "true"};
  const IniSetting native{"native_xrt_trace", "true"};
  const std::vector<IniSetting> legacy = {{"profile", "true"}, {"timeline_trace", "true"}};
  return {
      {.what = kHostCalls, .first = 20211, .settings = {opencl, native}, .takes_either = true},
      {.what = kHostCalls, .last = 20202, .settings = legacy},
      {.what = kOpenClCalls, .first = 20211, .settings = {opencl}},
      {.what = kOpenClCalls, .last = 20202, .settings = legacy},
      {.what = kNativeCalls, .first = 20211, .settings = {native}},
      {.what = kUserMarks,
       .first = 20202,
       .build_step =
           "mark them in the host program with `xrt::profile::user_range` or `user_event`"},
      {.what = kPower, .first = 20201, .settings = {{"power_profile", "true"}}},
  };
}

// The runtime's keys and the linker's options changed in different releases.
void AddMonitorMethods(Capture what, const std::string& detail, std::string_view link_step,
                       std::string_view older_link_step, std::vector<CaptureMethod>& methods) {
  const auto add = [&](XrtRelease first, XrtRelease last, std::vector<IniSetting> settings,
                       std::string_view step) {
    if (what == kUnitStalls) settings.push_back({"stall_trace", "all"});
    methods.push_back({what, first, last, std::move(settings), step});
  };
  const IniSetting transfers{"data_transfer_trace", detail};
  const std::vector<IniSetting> legacy = {
      {"profile", "true"}, {"timeline_trace", "true"}, transfers};
  add(20221, kLatestRelease, {{"device_trace", detail}}, link_step);
  add(20211, 20212, {{"opencl_summary", "true"}, {"opencl_device_counter", "true"}, transfers},
      link_step);
  add(20202, 20202, legacy, link_step);
  add(20174, 20201, legacy, older_link_step);
  // Before that, the monitors were part of the platform, and counted no stalls.
  if (what != kUnitStalls) add(0, 20173, {{"profile", "true"}, {"device_profile", "true"}}, "");
}

std::vector<CaptureMethod> DeviceMethods() {
  std::vector<CaptureMethod> methods;
  AddMonitorMethods(kUnits, "coarse", "link with `v++ --profile.exec all:all`",
                    "link with `--profile_kernel exec:all:all`", methods);
  AddMonitorMethods(kPorts, "fine", "link with `v++ --profile.data all:all:all`",
                    "link with `--profile_kernel data:all:all:all`", methods);
  AddMonitorMethods(kUnitStalls, "fine", "compile and link with `v++ --profile.stall all:all`",
                    "compile and link with `--profile_kernel stall:all:all`", methods);
  const IniSetting larger{"trace_buffer_size", "64M"};
  methods.push_back({.what = kLongDeviceTrace,
                     .first = 20201,
                     .settings = {larger, {"continuous_trace", "true"}}});
  methods.push_back(
      {.what = kLongDeviceTrace, .first = 20192, .last = 20192, .settings = {larger}});
  methods.push_back({.what = kLongDeviceTrace,
                     .first = 20174,
                     .last = 20191,
                     .settings = {{"data_transfer_trace", "coarse"}}});
  return methods;
}

std::vector<CaptureMethod> ArrayMethods() {
  constexpr std::string_view kCompile = "compile the graph with `--event-trace=runtime`";
  const IniSetting trace{"aie_trace", "true"};
  const IniSetting profile{"aie_profile", "true"};
  const auto tile_metrics = [](const char* set) {
    return IniSetting{"graph_based_aie_tile_metrics", set, kTraceSection};
  };
  return {
      {kCoreStalls, 20231, kLatestRelease, {trace, tile_metrics("all:all:all_stalls")}, kCompile},
      {kCoreStalls, 20222, 20222, {trace, tile_metrics("all:all:functions_all_stalls")}, kCompile},
      {kCoreStalls, 20211, 20221, {trace, {"aie_trace_metrics", "functions_all_stalls"}}, kCompile},
      {kCoreCounters,
       20222,
       kLatestRelease,
       {profile, {"graph_based_aie_metrics", "all:all:stalls", kProfileSection}}},
      {kCoreCounters, 20211, 20221, {profile, {"aie_profile_core_metrics", "stalls"}}},
      {kCoreStatus, 20221, kLatestRelease, {{"aie_status", "true"}}},
  };
}

bool IsOfArray(Capture what) { return what >= kCoreStalls; }
bool NeedsMonitors(Capture what) { return what >= kUnits && what <= kLongDeviceTrace; }

std::string_view AdviceForMlirAie(Capture what) {
  if (what == kCoreStatus)
    return "To see where the cores wait, trace each of them with LOCK_STALL and STREAM_STALL.";
  if (IsOfArray(what)) {
    return "To record stalls, add LOCK_STALL, STREAM_STALL and MEMORY_STALL to the events that the "
           "design traces on a core.";
  }
  return NeedsMonitors(what) ? "An NPU has no programmable logic." : "";
}

std::string ReleasesText(const CaptureMethod& method) {
  if (method.last == kLatestRelease) return "From " + ReleaseText(method.first);
  if (method.first == 0) return "To " + ReleaseText(method.last);
  if (method.first == method.last) return ReleaseText(method.first);
  return fmt::format("{} to {}", ReleaseText(method.first), ReleaseText(method.last));
}

}  // namespace

std::span<const CaptureMethod> CaptureMethods() {
  static const std::vector<CaptureMethod> kMethods = [] {
    std::vector<CaptureMethod> all;
    for (const auto list : {HostMethods, DeviceMethods, ArrayMethods})
      std::ranges::move(list(), std::back_inserter(all));
    return all;
  }();
  return kMethods;
}

const CaptureMethod* FindCaptureMethod(Capture what, std::optional<XrtRelease> release) {
  const XrtRelease wanted = release.value_or(kLatestRelease);
  // The newest comes first, so it also serves an update such as 2020.3.
  for (const CaptureMethod& method : CaptureMethods()) {
    if (method.what == what && method.first <= wanted) return &method;
  }
  return nullptr;
}

std::string_view AdviceOutsideXrt(Capture what, Flow flow) {
  constexpr std::string_view kOnlyTheArray = "The simulator runs only the AI Engine's graph.";
  switch (flow) {
    case Flow::kXrt:
      return "";
    case Flow::kSoftwareEmulation:
      return NeedsMonitors(what) || IsOfArray(what) || what == kPower
                 ? "Software emulation has no monitors; run hardware emulation, or a board."
                 : "";
    case Flow::kAieSimulator:
      return IsOfArray(what) ? "To record stalls, run aiesimulator with `--dump-vcd NAME`."
                             : kOnlyTheArray;
    case Flow::kX86Simulator:
      return IsOfArray(what)
                 ? "x86simulator has no cycles or stalls; run aiesimulator with `--dump-vcd NAME`."
                 : kOnlyTheArray;
    case Flow::kMlirAie:
      return AdviceForMlirAie(what);
    case Flow::kProgram:
      break;
  }
  return "A function profile has no times of events, and nothing of a device.";
}

std::string SettingsPhrase(std::span<const IniSetting> settings, std::optional<XrtRelease> release,
                           bool takes_either) {
  std::string phrase;
  for (size_t i = 0; i < settings.size(); ++i) {
    const IniSetting& setting = settings[i];
    if (i > 0) phrase += takes_either ? " or " : " and ";
    phrase += fmt::format("{}={}", setting.key, setting.value);
    const bool ends_section =
        i + 1 == settings.size() || settings[i + 1].section != setting.section;
    if (ends_section) phrase += fmt::format(" under [{}]", setting.section);
  }
  return phrase +
         (release.value_or(kLatestRelease) < kFirstWithXrtIni ? " in sdaccel.ini" : " in xrt.ini");
}

std::string StepsPhrase(const CaptureMethod& method, std::optional<XrtRelease> release) {
  std::string phrase(method.build_step);
  if (method.settings.empty()) return phrase;
  if (!phrase.empty()) phrase += ", and ";
  return phrase + "set " + SettingsPhrase(method.settings, release, method.takes_either);
}

std::vector<std::string> IniLines(std::span<const IniSetting> settings) {
  std::vector<std::string> lines;
  std::string_view section;
  for (const IniSetting& setting : settings) {
    if (setting.section != section) lines.push_back(fmt::format("[{}]", setting.section));
    section = setting.section;
    lines.push_back(fmt::format("{}={}", setting.key, setting.value));
  }
  return lines;
}

std::vector<IniSetting> DelayedTraceSettings(std::string_view start_type, int64_t start,
                                             int64_t buffer_bytes,
                                             std::optional<XrtRelease> release) {
  const CaptureMethod* method = FindCaptureMethod(kCoreStalls, release);
  if (method == nullptr) return {};
  const bool by_time = start_type == "time";
  const std::string size = buffer_bytes % (1 << 20) == 0 ? fmt::format("{}M", buffer_bytes >> 20)
                                                         : std::to_string(buffer_bytes);
  std::vector<IniSetting> settings = method->settings;
  if (settings.back().section == kTraceSection) {
    settings.push_back({"start_type", std::string(start_type), kTraceSection});
    settings.push_back(
        {by_time ? "start_time" : "start_iteration", std::to_string(start), kTraceSection});
    settings.push_back({"buffer_size", size, kTraceSection});
    return settings;
  }
  if (!by_time) return {};
  settings.push_back({"aie_trace_start_time", std::to_string(start)});
  settings.push_back({"aie_trace_buffer_size", size});
  return settings;
}

v1::Table CaptureTable(std::optional<XrtRelease> release) {
  v1::Table table =
      MakeTable("recipes", "", v1::SOURCE_UNSPECIFIED,
                {{"figures", "To see"}, {"releases", "Releases"}, {"steps", "Do this"}});
  for (const CaptureMethod& method : CaptureMethods()) {
    if (release && FindCaptureMethod(method.what, release) != &method) continue;
    AddRow(table, {kCaptureTitles.at(static_cast<size_t>(method.what)), ReleasesText(method),
                   StepsPhrase(method, release.value_or(method.last))});
  }
  return table;
}

}  // namespace fabscope
