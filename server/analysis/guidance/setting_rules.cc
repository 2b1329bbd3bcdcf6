// Rules on xrt.ini, where the runtime passes over whatever it does not understand.
#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/text.h"
#include "server/analysis/guidance/rule.h"

namespace fabscope::guidance {
namespace {

// 20221 for 2022.1.
using Release = int64_t;
constexpr Release kNever = 99999;
constexpr std::string_view kSwitch = "true false 1 0";

struct IniKey {
  std::string_view name;
  // The releases that read it.
  Release first = 0;
  Release last = kNever;
  // Empty if any will do.
  std::string_view values = kSwitch;
  Release deprecated = kNever;
  // What to write in the releases that do not read it, or not gladly.
  std::string_view successor;
};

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
};

std::string ReleaseText(Release release) {
  return fmt::format("{}.{}", release / 10, release % 10);
}

// By the runtime's build, since the tools' release may be another.
std::optional<Release> RuntimeRelease(const v1::Environment& environment) {
  constexpr std::array<Release, 11> kFromBuild2Dot1 = {20183, 20191, 20192, 20192, 20192, 20201,
                                                       20201, 20202, 20202, 20211, 20211};
  const std::vector<std::string_view> build = Split(environment.xrt_version(), '.');
  const int64_t minor = build.size() > 1 && build[0] == "2" ? ParseInt(build[1]).value_or(0) : 0;
  if (minor > std::ssize(kFromBuild2Dot1) && minor < 1000)
    return 20211 + (minor - 11) / 2 * 10 + (minor - 11) % 2;
  if (minor > 0 && minor <= std::ssize(kFromBuild2Dot1)) return kFromBuild2Dot1[minor - 1];
  const std::optional<double> tools = ParseDouble(environment.tool_version().substr(0, 6));
  return tools > 2000 ? std::optional(std::llround(*tools * 10)) : std::nullopt;
}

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
  std::string subject() const { return fmt::format("{}={}", name, value); }

  std::string_view section;
  std::string_view name;
  std::string value;
  // The key that it is, or was meant to be.
  const IniKey* key = nullptr;
};

// Only those about profiling.
std::vector<IniLine> ProfilingLines(const v1::Environment& environment) {
  std::vector<IniLine> lines;
  for (const auto& [path, value] : environment.requested_settings()) {
    const size_t dot = path.find('.');
    IniLine line{std::string_view(path).substr(0, dot), std::string_view(path).substr(dot + 1),
                 value};
    line.key = std::ranges::find(kIniKeys, Lower(line.name), &IniKey::name);
    if (line.key == std::end(kIniKeys) &&
        !environment.settings().contains(std::string(line.name))) {
      line.key = std::ranges::find_if(
          kIniKeys, [&](const IniKey& key) { return IsNearMiss(key.name, Lower(line.name)); });
    }
    if (line.key == std::end(kIniKeys)) continue;
    // XRT takes the quotes off a word, but not off a switch.
    if (line.key->values != kSwitch && value.size() > 1 && value.starts_with('"') &&
        value.ends_with('"'))
      line.value = value.substr(1, value.size() - 2);
    lines.push_back(std::move(line));
  }
  std::ranges::sort(lines, {}, &IniLine::name);
  return lines;
}

std::string_view AsSwitchDigit(std::string_view value) {
  return value == "true" ? "1" : value == "false" ? "0" : value;
}

// Empty if it has an effect, as far as can be told.
std::string WhyIneffective(const IniLine& line, const v1::Environment& environment) {
  const IniKey& key = *line.key;
  if (line.name != key.name) return fmt::format("there is no such key; write {}", key.name);
  if (line.section != "Debug") return "it must stand under [Debug]";
  if (!key.values.empty() && std::ranges::count(Split(key.values, ' '), line.value) == 0)
    return fmt::format("its values are {}", fmt::join(Split(key.values, ' '), ", "));
  const auto in_force = environment.settings().find(std::string(key.name));
  if (in_force != environment.settings().end()) {
    if (key.values.empty() || AsSwitchDigit(in_force->second) == AsSwitchDigit(line.value))
      return "";
    return fmt::format("the runtime used '{}', so it read another xrt.ini", in_force->second);
  }
  const std::optional<Release> release = RuntimeRelease(environment);
  if (release && *release < key.first)
    return fmt::format("XRT {} ignores it; it is read from {} on", ReleaseText(*release),
                       ReleaseText(key.first));
  if (release > key.last)
    return fmt::format("XRT {} ignores it; write {}", ReleaseText(*release), key.successor);
  return "";
}

Observations ObserveIneffectiveKeys(const Facts& facts) {
  Observations all;
  for (const IniLine& line : ProfilingLines(facts.profile.environment())) {
    const std::string why = WhyIneffective(line, facts.profile.environment());
    all.push_back({line.subject(), why.empty() ? 0 : 1, why});
  }
  return all;
}

Observations ObserveDeprecatedKeys(const Facts& facts) {
  const v1::Environment& environment = facts.profile.environment();
  const std::optional<Release> release = RuntimeRelease(environment);
  Observations all;
  for (const IniLine& line : ProfilingLines(environment)) {
    if (!release || !WhyIneffective(line, environment).empty()) continue;
    const bool is_old = *release >= line.key->deprecated;
    all.push_back({line.subject(), is_old ? 1 : 0,
                   is_old ? fmt::format("deprecated since {}; write {}",
                                        ReleaseText(line.key->deprecated), line.key->successor)
                          : ""});
  }
  return all;
}

}  // namespace

std::span<const Rule> SettingRules() {
  using enum v1::Operator;
  static constexpr Rule kRules[] = {
      {.id = "INI_INEFFECTIVE",
       .title = "Setting of xrt.ini without effect",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "Correct or remove the line.",
       .lacking = "No xrt.ini with a profiling key was uploaded.",
       .observe = ObserveIneffectiveKeys},
      {.id = "INI_DEPRECATED",
       .title = "Deprecated setting of xrt.ini",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "Use the newer key before a later release drops this one.",
       .lacking = "This needs an xrt.ini with a profiling key, and the runtime's release.",
       .observe = ObserveDeprecatedKeys},
  };
  return kRules;
}

}  // namespace fabscope::guidance
