// Bounds how much of one kind of work runs at once.
#pragma once

#include <chrono>
#include <memory>
#include <semaphore>

#include "base/status.h"
#include "server/model/cancellation.h"

namespace fabscope {

class Slots {
 public:
  struct Release {
    void operator()(Slots* slots) const { slots->free_.release(); }
  };
  using Held = std::unique_ptr<Slots, Release>;

  Slots(const char* work, int64_t count, int64_t queue_seconds)
      : work_(work), free_(count), patience_(queue_seconds) {}

  // Waits for one, and gives up with BUSY.
  absl::StatusOr<Held> Take(const Cancellation& cancellation) {
    const auto deadline = std::chrono::steady_clock::now() + patience_;
    while (!free_.try_acquire_for(std::chrono::milliseconds(100))) {
      RETURN_IF_ERROR(cancellation.Check());
      if (std::chrono::steady_clock::now() >= deadline)
        return Fail(v1::ERROR_REASON_BUSY, "the server is busy with other {}; try again shortly",
                    work_);
    }
    return Held(this);
  }

 private:
  const char* work_;
  std::counting_semaphore<> free_;
  std::chrono::seconds patience_;
};

}  // namespace fabscope
