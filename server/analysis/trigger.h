// The triggers that delay a capture, as the starts of windows on a stored trace.
#pragma once

#include <optional>

#include "server/model/trace.h"

namespace fabscope {

// The same window without its trigger, and in its clock's own ticks where the period allows.
absl::StatusOr<v1::Window> ResolveWindow(const TraceReader& reader, v1::Window window);

// Of a capture that was delayed by a known time.
std::optional<int64_t> CyclesOfDelay(const Profile& profile);

}  // namespace fabscope
