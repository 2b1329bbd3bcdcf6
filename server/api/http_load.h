// What all HTTP connections together hold: calls in progress, and bodies on their way in.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

namespace fabscope {

class RunningCalls {
 public:
  struct End {
    void operator()(RunningCalls* calls) const {
      const std::lock_guard lock(calls->mutex_);
      if (--calls->count_ == 0) calls->none_left_.notify_all();
    }
  };
  using Held = std::unique_ptr<RunningCalls, End>;

  // Null once Drain has been called.
  Held Begin() {
    const std::lock_guard lock(mutex_);
    if (draining_) return nullptr;
    ++count_;
    return Held(this);
  }

  void Drain(std::chrono::system_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    draining_ = true;
    none_left_.wait_until(lock, deadline, [this] { return count_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable none_left_;
  int64_t count_ = 0;
  bool draining_ = false;
};

// One request's part of a total of bytes. For one thread.
class BodyShare {
 public:
  explicit BodyShare(int64_t& total) : total_(total) {}
  BodyShare(const BodyShare&) = delete;
  BodyShare& operator=(const BodyShare&) = delete;
  ~BodyShare() { total_ -= own_; }

  // False if the total is then above `most`. A small body always fits, so that large ones starve
  // no query.
  bool GrowTo(int64_t bytes, int64_t most) {
    total_ += bytes - own_;
    own_ = bytes;
    return total_ <= most || own_ <= kSmallBytes;
  }

 private:
  static constexpr int64_t kSmallBytes = 64 << 10;

  int64_t& total_;
  int64_t own_ = 0;
};

}  // namespace fabscope
