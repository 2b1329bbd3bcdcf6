// Bounds how much of one kind of work runs at once. Callers get their turn in the order they came.
#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

#include <absl/status/statusor.h>

#include "server/model/cancellation.h"

namespace fabscope {

class Slots {
 public:
  struct Release {
    void operator()(Slots* slots) const { slots->GiveBack(); }
  };
  using Held = std::unique_ptr<Slots, Release>;

  // `work` completes "the server is busy with other".
  Slots(const char* work, int64_t count, int64_t queue_seconds)
      : work_(work), patience_(queue_seconds), free_(count) {}

  // Waits for one, and gives up with BUSY.
  absl::StatusOr<Held> Take(const Cancellation& cancellation);

 private:
  struct Waiter {
    std::condition_variable woken;
    bool has_slot = false;
  };

  void GiveBack();

  const char* work_;
  std::chrono::seconds patience_;
  std::mutex mutex_;
  // Above 0 only while nobody waits.
  int64_t free_;
  std::list<Waiter*> queue_;
};

}  // namespace fabscope
