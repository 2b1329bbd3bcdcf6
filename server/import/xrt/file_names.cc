// The names that the runtime gives its files. They count only where content cannot.
#include <re2/re2.h>

#include "base/paths.h"
#include "base/text.h"
#include "server/import/xrt/formats.h"
#include "server/import/xrt/stamp.h"

namespace fabscope::xrt {

std::optional<FileRole> RoleByName(std::string_view name) {
  static const RE2 kSummaryName(R"((?i)((sdaccel_)?profile_|opencl_|hal_)?summary\.csv)");
  static const RE2 kTraceName(
      R"((?i)(\d+-)?((opencl|native|hal_host|lop|vart|(sdaccel_)?timeline)_trace|user_events|)"
      R"(device_trace_\d+|power_profile_.+)\.csv)");
  const std::string text(name);
  if (ConsumeSuffix(name, ".run_summary")) return FileRole::kIndex;
  if (RE2::FullMatch(text, kSummaryName)) return FileRole::kSummary;
  if (RE2::FullMatch(text, kTraceName)) return FileRole::kTrace;
  return std::nullopt;
}

bool CouldBeNamed(const Identity& identity, std::string_view name) {
  if (identity.role != FileRole::kTrace) return true;
  const std::string lower = Lower(BaseName(name));
  if (identity.stage == ReadStage::kDevice) return Contains(lower, "device_trace");
  if (identity.stage == ReadStage::kArray) return Contains(lower, "aie_trace");
  if (identity.stage == ReadStage::kLabels) return Contains(lower, "user_events");
  switch (LayerOf(identity)) {
    case v1::LAYER_OPENCL:
      return Contains(lower, "opencl_trace") || Contains(lower, "timeline_trace");
    case v1::LAYER_OPENCL_LOW_OVERHEAD:
      return Contains(lower, "lop_trace");
    case v1::LAYER_NATIVE:
      return Contains(lower, "native_trace");
    case v1::LAYER_HAL:
      return Contains(lower, "hal_host_trace");
    case v1::LAYER_VART:
      return Contains(lower, "vart_trace");
    default:
      return Contains(lower, "power_profile");
  }
}

bool IsPerCardFileName(std::string_view name) {
  const std::string lower = Lower(name);
  return Contains(lower, "device_trace") || Contains(lower, "power_profile") ||
         Contains(lower, "aie_trace");
}

}  // namespace fabscope::xrt
