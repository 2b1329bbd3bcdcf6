#include "present/xrt_settings.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "present/captures.h"

namespace fabscope {
namespace {

using Settings = std::map<std::string, std::string>;

constexpr XrtRelease kNever = kLatestRelease;
constexpr std::string_view kSwitch = "true false 1 0";

struct IniKey {
  std::string_view name;
  // The releases that read it.
  XrtRelease first = 0;
  XrtRelease last = kNever;
  // Empty if any will do.
  std::string_view values = kSwitch;
  XrtRelease deprecated = kNever;
  // What to write in the releases that do not read it, or not gladly.
  std::string_view successor;
  std::string_view section = "Debug";
};

constexpr IniKey TraceKey(std::string_view name, std::string_view values = "") {
  return {.name = name, .first = 20222, .values = values, .section = "AIE_trace_settings"};
}

constexpr IniKey ProfileKey(std::string_view name) {
  return {.name = name, .first = 20222, .values = "", .section = "AIE_profile_settings"};
}

constexpr IniKey kIniKeys[] = {
    {"profile", 0, kNever, kSwitch, 20211, "opencl_trace"},
    {"timeline_trace", 0, 20212, kSwitch, 20211, "opencl_trace"},
    {"device_profile", 0, 20201, kSwitch, kNever, "device_counters"},
    {"data_transfer_trace", 0, 20221, "off coarse fine", 20221, "device_trace"},
    {"opencl_summary", 20211, 20221, kSwitch, 20221, "opencl_trace"},
    {"opencl_device_counter", 20211, 20221, kSwitch, 20221, "device_counters"},
    {"opencl_trace", 20211},
    {"native_xrt_trace", 20211},
    {"xrt_profile", 20201, 20212, kSwitch, 20211, "xrt_trace"},
    {"xrt_trace", 20211},
    {"host_trace", 20221},
    {"lop_trace", 20201},
    {"device_trace", 20221, kNever, "off accel coarse fine"},
    {"device_counters", 20221},
    {"stall_trace", 0, kNever, "off dataflow memory pipe all"},
    {"trace_buffer_size", 20192, kNever, ""},
    {"continuous_trace", 20201},
    {"continuous_trace_interval_ms", 20201, 20212, "", 20211, "trace_buffer_offload_interval_ms"},
    {"trace_buffer_offload_interval_ms", 20211, kNever, ""},
    {"trace_file_dump_interval_s", 20211, kNever, ""},
    {"power_profile", 20192, kNever, ""},
    {"power_profile_interval_ms", 20202, kNever, ""},
    {"profiling_directory", 20212, kNever, ""},
    {"vitis_ai_profile", 20202},
    {"noc_profile", 20202},
    {"pl_deadlock_detection", 20221},
    {"aie_trace"},
    {"aie_profile"},
    {"aie_status"},
    {"app_debug"},
    {"aie_debug"},
    {"aie_dtrace"},
    {"aie_halt"},
    {"aie_pc"},
    {"ml_timeline"},
    {"aie_trace_metrics", 0, 20222, "", kNever,
     "graph_based_aie_tile_metrics under [AIE_trace_settings]"},
    {"aie_trace_buffer_size", 0, 20222, "", kNever, "buffer_size under [AIE_trace_settings]"},
    {"aie_trace_start_time", 0, 20222, "", kNever, "start_time under [AIE_trace_settings]"},
    {"aie_profile_core_metrics", 0, 20222, "", kNever,
     "graph_based_aie_metrics under [AIE_profile_settings]"},
    TraceKey("graph_based_aie_tile_metrics"),
    TraceKey("tile_based_aie_tile_metrics"),
    TraceKey("graph_based_memory_tile_metrics"),
    TraceKey("tile_based_memory_tile_metrics"),
    TraceKey("graph_based_interface_tile_metrics"),
    TraceKey("tile_based_interface_tile_metrics"),
    TraceKey("start_time"),
    TraceKey("start_iteration"),
    TraceKey("buffer_size"),
    TraceKey("start_type", "time iteration kernel_event0 layer"),
    TraceKey("periodic_offload", kSwitch),
    TraceKey("reuse_buffer", kSwitch),
    ProfileKey("graph_based_aie_metrics"),
    ProfileKey("tile_based_aie_metrics"),
    ProfileKey("graph_based_aie_memory_metrics"),
    ProfileKey("tile_based_aie_memory_metrics"),
    ProfileKey("graph_based_memory_tile_metrics"),
    ProfileKey("tile_based_memory_tile_metrics"),
    ProfileKey("graph_based_interface_tile_metrics"),
    ProfileKey("tile_based_interface_tile_metrics"),
    ProfileKey("interval_us"),
    ProfileKey("start_type"),
    ProfileKey("start_iteration"),
};

constexpr XrtRelease kFirstToNeedMetrics = 20231;

// Whether at most two letters must be added, dropped or changed.
bool IsNearMiss(std::string_view a, std::string_view b) {
  if (a.size() > b.size() + 2 || b.size() > a.size() + 2) return false;
  std::vector<size_t> edits(b.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (const char letter : a) {
    size_t diagonal = edits[0]++;
    for (size_t i = 1; i <= b.size(); ++i) {
      const size_t changed = std::exchange(diagonal, edits[i]) + (letter == b[i - 1] ? 0 : 1);
      edits[i] = std::min({changed, edits[i] + 1, edits[i - 1] + 1});
    }
  }
  return edits.back() <= 2;
}

struct IniLine {
  std::string_view section;
  std::string_view name;
  std::string_view value;
  // The key that it is, or was meant to be.
  const IniKey* key = nullptr;
};

// The key that a line is or was meant to be, best of its own section. Null if it is none of these.
const IniKey* KeyMeantBy(const IniLine& line, bool is_in_force) {
  const std::string name = Lower(line.name);
  // Other sections have keys of their own with such plain names as buffer_size.
  const std::string section = Lower(line.section);
  const bool may_be_of_array =
      section == "debug" || section.starts_with("aie_trace") || section.starts_with("aie_profile");
  const IniKey* best = nullptr;
  int best_rank = 0;
  for (const IniKey& key : kIniKeys) {
    if (key.section != "Debug" && !may_be_of_array) continue;
    const bool is_exact = key.name == name;
    if (!is_exact && (is_in_force || !IsNearMiss(key.name, name))) continue;
    const int rank = (is_exact ? 3 : 1) + (key.section == line.section ? 1 : 0);
    if (rank <= best_rank) continue;
    best = &key;
    best_rank = rank;
  }
  return best;
}

// Only those about profiling.
std::vector<IniLine> ProfilingLines(const Settings& requested, const Settings& in_force) {
  std::vector<IniLine> lines;
  for (const auto& [path, value] : requested) {
    const size_t dot = path.find('.');
    IniLine line{std::string_view(path).substr(0, dot), std::string_view(path).substr(dot + 1),
                 value};
    line.key =
        KeyMeantBy(line, in_force.contains(std::string(line.name)) || in_force.contains(path));
    if (line.key == nullptr) continue;
    // XRT takes the quotes off a word, but not off a switch.
    if (line.key->values != kSwitch && value.size() > 1 && value.starts_with('"') &&
        value.ends_with('"'))
      line.value = line.value.substr(1, value.size() - 2);
    lines.push_back(line);
  }
  std::ranges::stable_sort(lines, {}, &IniLine::name);
  return lines;
}

std::string_view AsSwitchDigit(std::string_view value) {
  return value == "true" ? "1" : value == "false" ? "0" : value;
}

std::string WhyIneffective(const IniLine& line, std::optional<XrtRelease> release,
                           const Settings& in_force) {
  const IniKey& key = *line.key;
  if (line.name != key.name) return fmt::format("there is no such key; write {}", key.name);
  if (line.section != key.section) return fmt::format("it must stand under [{}]", key.section);
  // Semicolons also join the items of a list of metrics.
  const bool is_list =
      key.name.ends_with("_metrics") && Contains(line.value.substr(line.value.rfind(';') + 1), ":");
  if ((Contains(line.value, " ;") && !is_list) || Contains(line.value, " #"))
    return "XRT takes a comment as part of the value; put it on a line of its own";
  if (!key.values.empty() && std::ranges::count(Split(key.values, ' '), line.value) == 0)
    return fmt::format("its values are {}", fmt::join(Split(key.values, ' '), ", "));
  if (const auto used = in_force.find(std::string(key.name)); used != in_force.end()) {
    if (key.values.empty() || AsSwitchDigit(used->second) == AsSwitchDigit(line.value)) return "";
    return fmt::format("the runtime used '{}', so it read another xrt.ini", used->second);
  }
  if (release && *release < key.first)
    return fmt::format("XRT {} ignores it; it is read from {} on", ReleaseText(*release),
                       ReleaseText(key.first));
  if (release && *release > key.last)
    return fmt::format("XRT {} ignores it; write {}", ReleaseText(*release), key.successor);
  return "";
}

std::string WhyNoTileIsSetUp(const IniLine& line, const Settings& requested,
                             std::optional<XrtRelease> release) {
  const bool is_trace = line.name == "aie_trace";
  if ((!is_trace && line.name != "aie_profile") || AsSwitchDigit(line.value) != "1") return "";
  if (!release || *release < kFirstToNeedMetrics) return "";
  const IniSetting& need =
      FindCaptureMethod(is_trace ? Capture::kCoreStalls : Capture::kCoreCounters, release)
          ->settings.back();
  const bool names_metrics = std::ranges::any_of(requested, [&need](const auto& setting) {
    return setting.first.starts_with(fmt::format("{}.", need.section)) &&
           setting.first.ends_with("_metrics");
  });
  if (names_metrics) return "";
  return fmt::format("it names no metric set, so no tile is set up; add {}={} under [{}]", need.key,
                     need.value, need.section);
}

}  // namespace

std::vector<SettingVerdict> JudgeSettings(const Settings& requested,
                                          std::optional<XrtRelease> release,
                                          const Settings& in_force) {
  std::vector<SettingVerdict> verdicts;
  for (const IniLine& line : ProfilingLines(requested, in_force)) {
    SettingVerdict& verdict = verdicts.emplace_back();
    verdict.line = fmt::format("{}={}", line.name, line.value);
    verdict.why_ineffective = WhyIneffective(line, release, in_force);
    if (verdict.why_ineffective.empty())
      verdict.why_ineffective = WhyNoTileIsSetUp(line, requested, release);
    if (release >= line.key->deprecated) {
      verdict.why_deprecated = fmt::format("deprecated since {}; write {}",
                                           ReleaseText(line.key->deprecated), line.key->successor);
    }
  }
  return verdicts;
}

std::string ReleaseText(XrtRelease release) {
  return fmt::format("{}.{}", release / 10, release % 10);
}

std::string WhyAllIsIgnored(std::string_view drop_reason) {
  return fmt::format("XRT ignores the whole file: {}", drop_reason);
}

}  // namespace fabscope
