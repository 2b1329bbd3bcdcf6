#include "server/model/slots.h"

#include "base/status.h"

namespace fabscope {

absl::StatusOr<Slots::Held> Slots::Take(const Cancellation& cancellation) {
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  std::unique_lock lock(mutex_);
  if (free_ > 0) {
    --free_;
    return Held(this);
  }
  Waiter waiter;
  const auto place = queue_.insert(queue_.end(), &waiter);
  const auto has_slot = [&] { return waiter.has_slot; };
  while (!waiter.woken.wait_for(lock, std::chrono::milliseconds(100), has_slot)) {
    absl::Status status = cancellation.Check();
    if (status.ok() && std::chrono::steady_clock::now() < deadline) continue;
    queue_.erase(place);
    RETURN_IF_ERROR(status);
    return Fail(v1::ERROR_REASON_BUSY, "the server is busy with other {}; try again shortly",
                work_);
  }
  return Held(this);
}

void Slots::GiveBack() {
  const std::lock_guard lock(mutex_);
  if (queue_.empty()) {
    ++free_;
    return;
  }
  queue_.front()->has_slot = true;
  queue_.front()->woken.notify_one();
  queue_.pop_front();
}

}  // namespace fabscope
