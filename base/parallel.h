#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <stop_token>

#include <absl/status/status.h>

namespace fabscope {

// Runs `work` for 0 to count - 1 on a few threads, this one among them. After an error no further
// work begins, and the first error is returned.
absl::Status ForEachInParallel(size_t count, const std::function<absl::Status(size_t)>& work);

// False if it was stopped.
bool SleepUnlessStopped(std::chrono::milliseconds time, const std::stop_token& stop);

}  // namespace fabscope
