#include "server/model/piece_inbox.h"

namespace fabscope {

void PieceInbox::Put(int32_t file, int32_t piece, std::string_view frame) {
  {
    const std::lock_guard lock(mutex_);
    if (bytes_ + frame.size() > kMostBytes) return;
    const bool is_new = frames_.try_emplace({file, piece}, frame).second;
    if (is_new) bytes_ += frame.size();
  }
  arrival_.notify_all();
}

std::optional<std::string> PieceInbox::Take(int32_t file, int32_t piece,
                                            std::chrono::milliseconds patience) {
  const std::pair key(file, piece);
  std::unique_lock lock(mutex_);
  if (!arrival_.wait_for(lock, patience, [&] { return frames_.contains(key); }))
    return std::nullopt;
  std::string frame = std::move(frames_.extract(key).mapped());
  bytes_ -= frame.size();
  return frame;
}

std::shared_ptr<PieceInbox> PieceInboxes::Open(int64_t upload) {
  const std::lock_guard lock(mutex_);
  std::erase_if(inboxes_, [](const auto& entry) { return entry.second.expired(); });
  auto inbox = std::make_shared<PieceInbox>();
  inboxes_[upload] = inbox;
  return inbox;
}

std::shared_ptr<PieceInbox> PieceInboxes::Find(int64_t upload) {
  const std::lock_guard lock(mutex_);
  const auto found = inboxes_.find(upload);
  return found == inboxes_.end() ? nullptr : found->second.lock();
}

}  // namespace fabscope
