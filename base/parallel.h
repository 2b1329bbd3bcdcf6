#pragma once

#include <cstddef>
#include <functional>

#include <absl/status/status.h>

namespace fabscope {

// Runs `work` for 0 to count - 1 on a few threads, this one among them. After an error no further
// work begins, and the first error is returned.
absl::Status ForEachInParallel(size_t count, const std::function<absl::Status(size_t)>& work);

}  // namespace fabscope
