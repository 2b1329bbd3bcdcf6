#include "server/service/ingest/piece_waiter.h"

#include "base/status.h"
#include "server/store/uploads.h"

namespace fabscope {

absl::StatusOr<std::string> PieceWaiter::Fetch(int32_t file, int32_t piece) {
  for (int tries = 0;; ++tries) {
    RETURN_IF_ERROR(call_.cancellation.Check());
    const std::chrono::milliseconds patience(tries == 0 ? 0 : std::min(3 + tries, 100));
    if (std::optional<std::string> frame = inbox_->Take(file, piece, patience))
      return *std::move(frame);
    absl::StatusOr<std::string> stored = FetchPiece(call_.database(), upload_, file, piece);
    if (ReasonOf(stored.status()) != v1::ERROR_REASON_CONFLICT) return stored;
    RETURN_IF_ERROR(CheckStillWaiting());
  }
}

absl::Status PieceWaiter::CheckStillWaiting() {
  const std::lock_guard lock(mutex_);
  if (status_.ok()) status_ = CheckWorthWaiting();
  return status_;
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
