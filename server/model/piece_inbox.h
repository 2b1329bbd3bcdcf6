// Hands the pieces that this server has just stored to an import that waits for them here, which
// then need not read them back. No import may depend on it, since a piece can go to another server.
// Safe to use from several threads.
#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace fabscope {

// The pieces of one upload.
class PieceInbox {
 public:
  // Beyond this, pieces are dropped.
  static constexpr size_t kMostBytes = 16 << 20;

  void Put(int32_t file, int32_t piece, std::string_view frame);

  // Nothing if it has not come within `patience`.
  std::optional<std::string> Take(int32_t file, int32_t piece, std::chrono::milliseconds patience);

 private:
  std::mutex mutex_;
  std::condition_variable arrival_;
  // By file and piece.
  std::map<std::pair<int32_t, int32_t>, std::string> frames_;
  size_t bytes_ = 0;
};

class PieceInboxes {
 public:
  // The upload has this inbox for as long as the caller holds it.
  std::shared_ptr<PieceInbox> Open(int64_t upload);

  // Null if no import waits for that upload.
  std::shared_ptr<PieceInbox> Find(int64_t upload);

 private:
  std::mutex mutex_;
  std::map<int64_t, std::weak_ptr<PieceInbox>> inboxes_;
};

}  // namespace fabscope
