#include "server/catalog/capture_advice.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/text.h"
#include "server/catalog/reported.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope {
namespace {

bool HasFile(const Profile& profile, std::string_view format) {
  return std::ranges::any_of(profile.files(), [format](const v1::RunFile& file) {
    return file.format() == format && file.use() == v1::FILE_USE_IMPORTED;
  });
}

// Older summaries do not list the settings, but the files show some.
bool FilesShowSetting(const Profile& profile, std::string_view key) {
  if (key == "profile" || key == "opencl_summary") return HasFile(profile, "xrt_summary");
  if (key == "timeline_trace") return HasFile(profile, "xrt_timeline");
  const auto has_layer = [&profile](v1::Layer layer) {
    return std::ranges::count(profile.tracks(), layer, &v1::Track::layer) > 0;
  };
  if (key == "opencl_trace") return has_layer(v1::LAYER_OPENCL);
  if (key == "native_xrt_trace") return has_layer(v1::LAYER_NATIVE);
  if (key != "device_trace" && key != "data_transfer_trace") return false;
  return std::ranges::count(profile.clocks(), v1::CLOCK_KIND_DEVICE, &v1::Clock::kind) > 0;
}

// What the runtime reported, or else what the uploaded xrt.ini asks for.
std::string ValueInRun(const v1::Environment& environment, const IniSetting& setting) {
  const std::string path = fmt::format("{}.{}", setting.section, setting.key);
  for (const std::string& name : {std::string(setting.key), path}) {
    if (environment.settings().contains(name)) return environment.settings().at(name);
  }
  const auto requested = environment.requested_settings().find(path);
  return requested == environment.requested_settings().end() ? "" : requested->second;
}

// Whether the summary counts the monitors that this needs, and finds none.
bool LacksMonitors(const Profile& profile, Capture what) {
  if (what != Capture::kUnits && what != Capture::kUnitStalls && what != Capture::kPorts)
    return false;
  std::optional<double> monitors;
  for (const auto& [element, value] : ParametersNamed(profile, "NUM_MONITORS")) {
    if (Contains(element, what == Capture::kPorts ? "_MEMORY" : "_ACCEL"))
      monitors = monitors.value_or(0) + ParseDouble(value).value_or(0);
  }
  return monitors == 0;
}

// Empty unless the run's files hold what was asked for, or say why they do not.
std::string CauseInFiles(const Profile& profile, Capture what) {
  if (IsBuildAlone(profile))
    return "It is a build that never ran; `fabscope builds` shows its reports.";
  if (what == Capture::kCoreStalls) {
    for (const DiagnosticKind& kind : {kUnsupportedStream, kUnknownSlots}) {
      if (const v1::Diagnostic* found = FindDiagnostic(profile, kind))
        return fmt::format("In {}, {}.", found->file(), found->message());
    }
  }
  const bool has_host_calls = std::ranges::any_of(profile.tracks(), [](const v1::Track& track) {
    return track.role() == v1::TRACK_ROLE_HOST_API && track.layer() != v1::LAYER_HAL &&
           track.span_count() > 0 && track.loss().empty();
  });
  if (what != Capture::kHostCalls || !has_host_calls || profile.aborted()) return "";
  return "The host's calls were traced, so no setting would show more.";
}

std::string AdviceOnSettings(const Profile& profile, const CaptureMethod& method,
                             std::optional<XrtRelease> release) {
  CaptureMethod missing = method;
  missing.settings.clear();
  std::vector<std::string_view> keys_had;
  for (const IniSetting& setting : method.settings) {
    if (RunHadSetting(profile, setting)) {
      keys_had.push_back(setting.key);
    } else {
      missing.settings.push_back(setting);
    }
  }
  const std::string had = fmt::format("The run had {} on", fmt::join(keys_had, " and "));
  if (method.takes_either && keys_had.size() == 1) {
    return fmt::format(
        "{}, so upload all the files that it wrote. If the program uses the other API, {}.", had,
        StepsPhrase(missing, release));
  }
  if (!missing.settings.empty() || keys_had.empty())
    return fmt::format("To record any, {}.", StepsPhrase(missing, release));
  if (!method.build_step.empty() && LacksMonitors(profile, method.what))
    return fmt::format("{}, but the design has no such monitor: {}.", had, method.build_step);
  if (method.build_step.empty())
    return fmt::format("{}, so there were none, or their file is not in the upload.", had);
  return fmt::format("{}, so there were none, or the design was not built to show them: {}.", had,
                     method.build_step);
}

}  // namespace

bool RunHadSetting(const Profile& profile, const IniSetting& setting) {
  constexpr std::array<std::string_view, 8> kOnValues = {"true", "1",      "coarse",   "fine",
                                                         "all",  "memory", "dataflow", "pipe"};
  const std::string value = ValueInRun(profile.environment(), setting);
  if (setting.key.ends_with("_metrics")) return Contains(value, "stalls");
  return std::ranges::count(kOnValues, value) > 0 || FilesShowSetting(profile, setting.key);
}

std::optional<XrtRelease> RuntimeRelease(const v1::Environment& environment) {
  constexpr std::array<XrtRelease, 11> kFromBuild2Dot1 = {20183, 20191, 20192, 20192, 20192, 20201,
                                                          20201, 20202, 20202, 20211, 20211};
  const std::vector<std::string_view> build = Split(environment.xrt_version(), '.');
  const int64_t minor = build.size() > 1 && build[0] == "2" ? ParseInt(build[1]).value_or(0) : 0;
  if (minor > std::ssize(kFromBuild2Dot1) && minor < 1000)
    return 20211 + (minor - 11) / 2 * 10 + (minor - 11) % 2;
  if (minor > 0 && minor <= std::ssize(kFromBuild2Dot1)) return kFromBuild2Dot1[minor - 1];
  const std::optional<double> tools = ParseDouble(environment.tool_version().substr(0, 6));
  return tools > 2000 ? std::optional(std::llround(*tools * 10)) : std::nullopt;
}

bool IsBuildAlone(const Profile& profile) {
  return profile.has_build() && profile.measuring_files().empty() && !profile.aborted() &&
         profile.tracks().empty() && profile.reported_tables().empty() &&
         profile.call_profiles().empty();
}

Flow FlowOf(const Profile& profile) {
  const v1::Target target = profile.environment().target();
  if (target == v1::TARGET_X86_SIMULATION) return Flow::kX86Simulator;
  if (target == v1::TARGET_AIE_SIMULATION) return Flow::kAieSimulator;
  if (target == v1::TARGET_SOFTWARE_EMULATION) return Flow::kSoftwareEmulation;
  // Only XRT's own trace has a buffer that it divides among the streams.
  const bool has_array_files = HasFile(profile, "aie_trace") ||
                               HasFile(profile, "aie_trace_json") || HasFile(profile, "aie_mlir");
  if (has_array_files && profile.array().total_buffer_bytes() == 0) return Flow::kMlirAie;
  const bool has_only_functions = !profile.call_profiles().empty() && profile.tracks().empty() &&
                                  profile.reported_tables().empty();
  return has_only_functions ? Flow::kProgram : Flow::kXrt;
}

std::string AdviceOnCapture(const Profile& profile, Capture what) {
  if (std::string cause = CauseInFiles(profile, what); !cause.empty()) return cause;
  const std::string_view outside = AdviceOutsideXrt(what, FlowOf(profile));
  if (!outside.empty()) return std::string(outside);
  const std::optional<XrtRelease> release = RuntimeRelease(profile.environment());
  const CaptureMethod* method = FindCaptureMethod(what, release);
  if (method == nullptr)
    return fmt::format("Release {} cannot record any.", ReleaseText(release.value_or(0)));
  if (profile.aborted())
    return "The run was aborted, so its settings may well be right; XRT writes its files when the "
           "program exits.";
  if (const v1::Diagnostic* dropped = FindDiagnostic(profile, kDroppedSettings))
    return dropped->message() + ".";
  return AdviceOnSettings(profile, *method, release);
}

std::string WhyNoTrace(const Profile& profile) {
  if (profile.files().empty())
    return "The run has only its uploader's metrics. " +
           AdviceOnCapture(profile, Capture::kHostCalls);
  const Capture what = profile.has_array() ? Capture::kCoreStalls : Capture::kHostCalls;
  return "The run has no trace. " + AdviceOnCapture(profile, what);
}

std::string_view HowToGetGraph(const Profile& profile) {
  switch (FlowOf(profile)) {
    case Flow::kMlirAie:
      return "upload the MLIR that was generated for the build too";
    case Flow::kX86Simulator:
      return "a build for x86simulator places no kernel; compile with `--target=hw`, and upload "
             "its report";
    default:
      return "upload Work/reports/compiler_report.json with the run";
  }
}

}  // namespace fabscope
