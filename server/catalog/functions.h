// The metrics of function profiles, whether from gmon files or from a simulator.
#pragma once

#include <string_view>

#include "server/catalog/declarations.h"

namespace fabscope {

namespace metric_id {
inline constexpr std::string_view kFunctionCalls = "function.calls";
inline constexpr std::string_view kFunctionSelfPct = "function.self_pct";
inline constexpr std::string_view kFunctionSelfMs = "function.self_ms";
inline constexpr std::string_view kFunctionTotalMs = "function.total_ms";
inline constexpr std::string_view kFunctionSelfMeanMs = "function.self_mean_ms";
inline constexpr std::string_view kFunctionTotalMeanMs = "function.total_mean_ms";
inline constexpr std::string_view kFunctionSelfCycles = "function.self_cycles";
inline constexpr std::string_view kFunctionTotalCycles = "function.total_cycles";
inline constexpr std::string_view kFunctionSelfMeanCycles = "function.self_mean_cycles";
inline constexpr std::string_view kFunctionTotalMeanCycles = "function.total_mean_cycles";
}  // namespace metric_id

namespace catalog {
const Section& FunctionSection();
}  // namespace catalog

}  // namespace fabscope
