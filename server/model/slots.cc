#include "server/model/slots.h"

#include <algorithm>

#include "base/status.h"

namespace fabscope {

absl::StatusOr<Slots::Held> Slots::Take(const Cancellation& cancellation,
                                        const std::string& project) {
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  std::unique_lock lock(mutex_);
  Waiter waiter{.project = project};
  const auto place = queue_.insert(queue_.end(), &waiter);
  ServeWaiters();
  const auto has_slot = [&] { return waiter.has_slot; };
  while (!waiter.woken.wait_for(lock, std::chrono::milliseconds(100), has_slot)) {
    absl::Status status = cancellation.Check();
    if (status.ok() && std::chrono::steady_clock::now() < deadline) continue;
    queue_.erase(place);
    RETURN_IF_ERROR(status);
    return Fail(v1::ERROR_REASON_BUSY, "the server is busy with other {}; try again shortly",
                work_);
  }
  return Held(this, Release{project});
}

bool Slots::HasWaiters() {
  const std::lock_guard lock(mutex_);
  return !queue_.empty();
}

void Slots::GiveBack(const std::string& project) {
  const std::lock_guard lock(mutex_);
  ++free_;
  --held_[project];
  if (held_[project] == 0) held_.erase(project);
  ServeWaiters();
}

int64_t Slots::HeldBy(const std::string& project) const {
  const auto found = held_.find(project);
  return found == held_.end() ? 0 : found->second;
}

void Slots::ServeWaiters() {
  while (free_ > 0 && !queue_.empty()) {
    const auto next = std::ranges::min_element(
        queue_, {}, [this](const Waiter* waiter) { return HeldBy(waiter->project); });
    Waiter& waiter = **next;
    if (free_ <= kept_for_newcomers_ && HeldBy(waiter.project) > 0) return;
    queue_.erase(next);
    --free_;
    ++held_[waiter.project];
    waiter.has_slot = true;
    waiter.woken.notify_one();
  }
}

}  // namespace fabscope
