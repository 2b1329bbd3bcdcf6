// The kinds of figure that several metrics share.
#pragma once

#include "server/catalog/columns.h"
#include "server/catalog/declarations.h"

namespace fabscope::catalog {

constexpr Measure CountIn(std::string_view column) {
  return {.column = column, .combine = Combine::kSum, .noise = Noise::kNone};
}

// Without a column, for a time that is computed.
constexpr Measure Milliseconds(std::string_view column = {}) {
  return {.column = column, .unit = "ms", .better = v1::BETTER_LOWER};
}

constexpr Measure Cycles(std::string_view column = {}) {
  return {.column = column, .unit = "cycles", .better = v1::BETTER_LOWER};
}

inline constexpr Measure kTotalMs{.column = column_id::kTotalMs,
                                  .unit = "ms",
                                  .better = v1::BETTER_LOWER,
                                  .combine = Combine::kSum};
inline constexpr Measure kMeanMs{.column = column_id::kMeanMs,
                                 .unit = "ms",
                                 .better = v1::BETTER_LOWER,
                                 .combine = Combine::kMeanByCount};
inline constexpr Measure kMinMs{.column = column_id::kMinMs,
                                .unit = "ms",
                                .better = v1::BETTER_LOWER,
                                .combine = Combine::kLeast,
                                .noise = Noise::kLarge};
inline constexpr Measure kMaxMs{.column = column_id::kMaxMs,
                                .unit = "ms",
                                .better = v1::BETTER_LOWER,
                                .combine = Combine::kGreatest,
                                .noise = Noise::kLarge};
inline constexpr Measure kBusyMs = Milliseconds(column_id::kBusyMs);
inline constexpr Measure kP50Ms = Milliseconds(column_id::kP50Ms);
inline constexpr Measure kP95Ms{
    .column = column_id::kP95Ms, .unit = "ms", .better = v1::BETTER_LOWER, .noise = Noise::kLarge};
inline constexpr Measure kP99Ms{
    .column = column_id::kP99Ms, .unit = "ms", .better = v1::BETTER_LOWER, .noise = Noise::kLarge};
inline constexpr Measure kMeanKb{
    .column = column_id::kMeanKb, .unit = "KB", .combine = Combine::kMeanByCount};
inline constexpr Measure kRate{
    .column = column_id::kRateMbS, .unit = "MB/s", .better = v1::BETTER_HIGHER};

}  // namespace fabscope::catalog
