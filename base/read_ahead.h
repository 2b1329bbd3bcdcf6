#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include <absl/status/statusor.h>

namespace fabscope {

// Makes items 0 to count - 1 on threads of its own, at most `depth` ahead of their use.
template <typename Item>
class ReadAhead {
 public:
  // Overwrites an earlier item, whose memory it may reuse. An error ends the sequence.
  using Make = std::function<absl::Status(size_t index, Item& item)>;
  // Sees the items in order and one at a time, once they are made.
  using Follow = std::function<void(const Item& item)>;

  ReadAhead(size_t count, size_t depth, Make make, size_t threads = 1, Follow follow = nullptr)
      : count_(count), make_(std::move(make)), follow_(std::move(follow)), items_(depth) {
    while (makers_.size() < std::min(threads, count)) makers_.emplace_back([this] { MakeAll(); });
  }
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  ~ReadAhead() {
    Update([&] { abandoned_ = true; });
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

  // False if no more are wanted.
  template <typename IsReady>
  bool Await(const IsReady& is_ready) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return abandoned_ || !failure_.ok() || is_ready(); });
    return !abandoned_ && failure_.ok();
  }

  void MakeAll() {
    for (size_t index = begun_++; index < count_; index = begun_++) {
      if (!Await([&] { return index - released_ < items_.size(); })) return;
      Item& item = items_[index % items_.size()];
      const absl::Status status = make_(index, item);
      if (!Await([&] { return made_ == index; })) return;
      if (!status.ok()) return Update([&] { failure_ = status; });
      if (follow_) follow_(item);
      Update([&] { ++made_; });
    }
  }

  const size_t count_;
  const Make make_;
  const Follow follow_;
  std::vector<Item> items_;
  std::atomic<size_t> begun_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  size_t made_ = 0;
  size_t taken_ = 0;
  size_t released_ = 0;
  bool abandoned_ = false;
  absl::Status failure_;

  // Last, so that they end before the rest goes.
  std::vector<std::jthread> makers_;
};

}  // namespace fabscope
