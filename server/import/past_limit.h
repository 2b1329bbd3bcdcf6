#pragma once

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "server/model/limits.h"

namespace fabscope {

// A LIMIT_EXCEEDED error that ends by naming the limit to raise.
template <typename... Args>
absl::Status PastLimit(int64_t Limits::* limit, fmt::format_string<Args...> format,
                       Args&&... args) {
  const auto named = std::ranges::find(LimitKinds(), limit, &LimitKind::field);
  return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
              "{}; upload less, or raise the server's `--limit {}`",
              fmt::format(format, std::forward<Args>(args)...), named->name);
}

}  // namespace fabscope
