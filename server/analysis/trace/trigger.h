// The triggers that delay a capture, as the starts of windows on a stored trace.
#pragma once

#include <optional>

#include "server/model/trace.h"

namespace fabscope {

// The same window without its trigger, and in its clock's own ticks where the period allows.
absl::StatusOr<v1::Window> ResolveWindow(const TraceReader& reader, v1::Window window);

// What came before a delayed capture of an AI Engine. The delay gives one of the two, and the other
// is estimated from the period; each is nothing if unknown.
struct Skipped {
  std::optional<int64_t> iterations = 0;
  std::optional<int64_t> cycles = 0;
};

absl::StatusOr<Skipped> SkippedByDelay(const TraceReader& reader);
// The error of a question that needs the unknown one.
absl::Status UnknownDelay();

}  // namespace fabscope
