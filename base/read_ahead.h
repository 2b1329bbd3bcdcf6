#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>

namespace fabscope {

// Makes items 0 to count - 1 in order on a thread of its own, at most `depth` ahead of their use.
template <typename Item>
class ReadAhead {
 public:
  // Overwrites an earlier item, whose memory it may reuse. An error ends the sequence.
  using Make = std::function<absl::Status(size_t index, Item& item)>;

  ReadAhead(size_t count, size_t depth, Make make)
      : count_(count), make_(std::move(make)), items_(depth), maker_([this] { MakeAll(); }) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  ~ReadAhead() {
    Update([&] { abandoned_ = true; });
    maker_.join();
  }

  // Valid until the next call. Null after the last.
  absl::StatusOr<Item*> Next() {
    Update([&] { released_ = taken_; });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return made_ > taken_ || made_ == count_ || !failure_.ok(); });
    if (made_ > taken_) return &items_[taken_++ % items_.size()];
    if (!failure_.ok()) return failure_;
    return nullptr;
  }

 private:
  template <typename Change>
  void Update(const Change& change) {
    {
      const std::lock_guard lock(mutex_);
      change();
    }
    changed_.notify_all();
  }

  bool AwaitRoom() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return abandoned_ || made_ - released_ < items_.size(); });
    return !abandoned_;
  }

  void MakeAll() {
    for (size_t index = 0; index < count_ && AwaitRoom(); ++index) {
      const absl::Status status = make_(index, items_[index % items_.size()]);
      if (!status.ok()) return Update([&] { failure_ = status; });
      Update([&] { ++made_; });
    }
  }

  const size_t count_;
  const Make make_;
  std::vector<Item> items_;

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t made_ = 0;
  size_t taken_ = 0;
  size_t released_ = 0;
  bool abandoned_ = false;
  absl::Status failure_;

  std::thread maker_;
};

}  // namespace fabscope
