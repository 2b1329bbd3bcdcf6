// What makes the vendor's tools record each kind of figure, by flow and release. Every hint, plan
// and the manual's table are made from this.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "present/table.h"
#include "present/xrt_settings.h"

namespace fabscope {

enum class Capture : uint8_t {
  kHostCalls,
  kOpenClCalls,
  kNativeCalls,
  kUserMarks,
  kUnits,
  kPorts,
  kUnitStalls,
  kLongDeviceTrace,
  kPower,
  kCoreStalls,
  kCoreCounters,
  kCoreStatus,
};

// The tools that ran the design.
enum class Flow : uint8_t {
  // On a board, or in hardware emulation.
  kXrt,
  kSoftwareEmulation,
  kAieSimulator,
  kX86Simulator,
  kMlirAie,
  // A program on a processor, with a function profile.
  kProgram,
};

struct IniSetting {
  std::string_view key;
  std::string value;
  std::string_view section = "Debug";
};

struct CaptureMethod {
  Capture what;
  XrtRelease first = 0;
  XrtRelease last = kLatestRelease;
  std::vector<IniSetting> settings;
  // What the design or the program needs; empty if nothing.
  std::string_view build_step;
  // One of the settings is enough: that of the API which the program uses.
  bool takes_either = false;
};

std::span<const CaptureMethod> CaptureMethods();

// Null if that release cannot record it. An unknown one is taken for the latest.
const CaptureMethod* FindCaptureMethod(Capture what, std::optional<XrtRelease> release);

// A sentence for a flow in which XRT's settings do not record it; empty where they do.
std::string_view AdviceOutsideXrt(Capture what, Flow flow);

// "a=1 and b=2 under [Debug] in xrt.ini".
std::string SettingsPhrase(std::span<const IniSetting> settings, std::optional<XrtRelease> release,
                           bool takes_either = false);

// "link with ..., and set ... in xrt.ini".
std::string StepsPhrase(const CaptureMethod& method, std::optional<XrtRelease> release);

// As a file has them. Settings of one section must stand together.
std::vector<std::string> IniLines(std::span<const IniSetting> settings);

// An AI Engine trace of stalls that starts late. `start_type` is `time` or `iteration`. Empty if
// the release has no such start.
std::vector<IniSetting> DelayedTraceSettings(std::string_view start_type, int64_t start,
                                             int64_t buffer_bytes,
                                             std::optional<XrtRelease> release);

// The methods of one release, or of all.
v1::Table CaptureTable(std::optional<XrtRelease> release);

}  // namespace fabscope
