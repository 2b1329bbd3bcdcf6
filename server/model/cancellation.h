#pragma once

#include <functional>
#include <utility>

#include "base/status.h"

namespace fabscope {

// Tells long work that nobody waits for it any more. Work asks once per piece or chunk, from any
// thread. The default never cancels.
class Cancellation {
 public:
  Cancellation() = default;
  explicit Cancellation(std::function<bool()> is_cancelled)
      : is_cancelled_(std::move(is_cancelled)) {}

  absl::Status Check() const {
    if (!is_cancelled_ || !is_cancelled_()) return absl::OkStatus();
    return Fail(v1::ERROR_REASON_CANCELLED, "the request was cancelled");
  }

 private:
  std::function<bool()> is_cancelled_;
};

}  // namespace fabscope
