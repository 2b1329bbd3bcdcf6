// Lets an import wait for pieces that are still on their way. They may arrive at any server, so it
// asks the database for those that its own does not hand over. Safe to use from several threads.
#pragma once

#include <chrono>
#include <mutex>

#include "server/service/call.h"

namespace fabscope {

class PieceWaiter {
 public:
  // The call must outlive this.
  PieceWaiter(const Call& call, int64_t upload)
      : call_(call), upload_(upload), inbox_(call.backend.inboxes.Open(upload)) {}

  // A StoredFiles::Fetch. It gives up for good, with UPLOAD_INCOMPLETE, once the sender has
  // fallen silent or other imports could use the slot.
  absl::StatusOr<std::string> Fetch(int32_t file, int32_t piece);

  absl::Status status();

 private:
  using Clock = std::chrono::steady_clock;

  absl::Status CheckStillWaiting();
  // Needs the mutex held.
  absl::Status CheckWorthWaiting();

  const Call& call_;
  const int64_t upload_;
  const std::shared_ptr<PieceInbox> inbox_;
  std::mutex mutex_;
  absl::Status status_;
  // How many pieces were stored when they were last counted, and since when.
  int64_t stored_ = 0;
  Clock::time_point last_count_ = Clock::now();
  Clock::time_point last_arrival_ = last_count_;
};

}  // namespace fabscope
