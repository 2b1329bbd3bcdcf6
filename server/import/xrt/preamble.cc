#include "server/import/xrt/preamble.h"

#include <algorithm>

#include <absl/time/time.h>

#include "base/text.h"
#include "server/import/import.h"

namespace fabscope::xrt {
namespace {

constexpr size_t kMaxPreambleLines = 20;
constexpr int kMaxDevices = 256;

std::pair<std::string_view, std::string_view> KeyAndValue(const Row& row) {
  const std::string_view line = row.Joined(0);
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return {};
  return {Trim(line.substr(0, colon)), Trim(line.substr(colon + 1))};
}

}  // namespace

bool HasTitle(const FileHead& head, std::string_view title) {
  std::string_view found = head.title;
  ConsumePrefix(found, "SDAccel ");
  if (!EqualsIgnoringCase(found, title)) return false;
  if (!head.follows_other_rows) return true;
  const std::vector<std::string_view> lines = FilledLines(head.bytes, 2);
  return Contains(Lower(lines.back()), "generated on");
}

Stamp ReadPreambleTimes(const FileHead& head) {
  Stamp stamp;
  for (const std::string_view line : FilledLines(head.bytes, kMaxPreambleLines)) {
    const Row row(line);
    const auto [key, value] = KeyAndValue(row);
    if (EqualsIgnoringCase(key, "Generated on")) stamp.local_ms = ParseLocalMs(value);
    if (EqualsIgnoringCase(key, "Msec since Epoch")) stamp.epoch_ms = ParseEpochMs(value);
  }
  return stamp;
}

bool ReadPreambleLine(const Row& row, v1::Environment& environment) {
  const auto [key, value] = KeyAndValue(row);
  return ReadPreambleValue(key, value, environment);
}

bool ReadPreambleValue(std::string_view key, std::string_view value, v1::Environment& environment) {
  // The Vitis AI tracer writes placeholders.
  if (value == "N/A" || value == "0.0.0") value = {};
  const std::string lower = Lower(key);
  if (lower == "profiled application") {
    SetIfEmpty(*environment.mutable_application(), value);
  } else if (lower == "tool version") {
    SetIfEmpty(*environment.mutable_tool_version(), value);
  } else if (lower == "xrt build version") {
    // A device trace has only the first two numbers right.
    if (!value.empty()) environment.set_xrt_version(ToText(value));
  } else if (lower == "flow mode") {
    // A device trace may have said otherwise, but it calls software emulation a system run.
    if (const v1::Target target = ParseTarget(value)) environment.set_target(target);
  } else if (lower == "target devices") {
    if (!environment.devices().empty()) return true;
    for (const std::string_view device : Split(value, ',')) {
      if (Trim(device).empty() || environment.devices_size() == kMaxDevices) continue;
      environment.add_devices(ToText(Trim(device)));
    }
  } else {
    return lower == "generated on" || lower == "msec since epoch" || lower == "target platform" ||
           lower.starts_with("build version ");
  }
  return true;
}

std::optional<int64_t> ParseLocalMs(std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime("%E4Y-%m-%d %H:%M:%S", AbslView(text), &time, nullptr)) return std::nullopt;
  return ParseEpochMs(std::to_string(absl::ToUnixMillis(time)));
}

std::optional<int64_t> ParseEpochMs(std::string_view text) {
  constexpr int64_t kYear9999Ms = 253'370'764'800'000;
  const std::optional<int64_t> ms = ParseInt(text);
  return ms >= 0 && ms < kYear9999Ms ? ms : std::nullopt;
}

v1::Target ParseTarget(std::string_view text) {
  const std::string lower = Lower(Trim(text));
  if (lower == "system run" || lower == "tt_hw") return v1::TARGET_HARDWARE;
  if (lower == "hardware emulation" || lower == "tt_hw_emu") return v1::TARGET_HARDWARE_EMULATION;
  if (lower == "software emulation" || lower == "cpu emulation" || lower == "tt_sw_emu") {
    return v1::TARGET_SOFTWARE_EMULATION;
  }
  return v1::TARGET_UNSPECIFIED;
}

}  // namespace fabscope::xrt
