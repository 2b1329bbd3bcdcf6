// Reading the runtime's own account of a run: the `parameters` table among the reported ones.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "server/model/trace.h"

namespace fabscope {

// The views point into the profile.
struct Parameter {
  // What the value is about; several parts are joined by `|`.
  std::string_view element;
  std::string_view value;
};

// The name of a kernel run where the trace does not say which kernel it is of.
inline constexpr std::string_view kUnknownKernel = "(unknown kernel)";

// Every row with this key, such as "DEVICE_EXEC_TIME".
std::vector<Parameter> ParametersNamed(const Profile& profile, std::string_view key);

// From the profiler's start to its end.
std::optional<double> ReportedDurationMs(const Profile& profile);

// "edge" for "edge-0": the kind of board, without the number of the card.
std::string_view WithoutDeviceIndex(std::string_view device);

}  // namespace fabscope
