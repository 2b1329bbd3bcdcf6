#include "server/service/ingest/piece_waiter.h"

#include <thread>

#include "base/status.h"
#include "server/store/uploads.h"

namespace fabscope {

absl::Status PieceWaiter::Pause(int tries) {
  {
    const std::lock_guard lock(mutex_);
    if (status_.ok()) status_ = CheckWorthWaiting();
    RETURN_IF_ERROR(status_);
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(std::min(3 + tries, 100)));
  return absl::OkStatus();
}

absl::Status PieceWaiter::status() {
  const std::lock_guard lock(mutex_);
  return status_;
}

absl::Status PieceWaiter::CheckWorthWaiting() {
  constexpr auto kPatience = std::chrono::seconds(5);
  if (call_.backend.import_slots.HasWaiters()) {
    return Fail(v1::ERROR_REASON_UPLOAD_INCOMPLETE,
                "a piece is missing, and other imports wait; write the rest, then finish again");
  }
  const Clock::time_point now = Clock::now();
  if (now - last_count_ < std::chrono::seconds(1)) return absl::OkStatus();
  last_count_ = now;
  ASSIGN_OR_RETURN(const int64_t stored, CountStoredPieces(call_.database(), upload_));
  if (std::exchange(stored_, stored) != stored) last_arrival_ = now;
  if (now - last_arrival_ < kPatience) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_UPLOAD_INCOMPLETE,
              "no piece has come for {} s; write the rest, then finish again", kPatience.count());
}

}  // namespace fabscope
