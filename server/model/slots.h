// Bounds how much of one kind of work runs at once, and shares it out among projects: a free slot
// goes to the project that holds the fewest, and there to the caller who came first.
#pragma once

#include <chrono>
#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>

#include "server/model/cancellation.h"

namespace fabscope {

class Slots {
 public:
  // Who may take the last free slot of several.
  enum class LastSlot : bool {
    // For long work: a project that holds none, which so never waits behind another's backlog.
    kForNewcomers,
    kForAnyone,
  };

  struct Release {
    void operator()(Slots* slots) const { slots->GiveBack(project); }

    std::string project;
  };
  using Held = std::unique_ptr<Slots, Release>;

  // `work` completes "the server is busy with other".
  Slots(const char* work, int64_t count, int64_t queue_seconds,
        LastSlot last_slot = LastSlot::kForNewcomers)
      : work_(work),
        patience_(queue_seconds),
        kept_for_newcomers_(last_slot == LastSlot::kForNewcomers ? 1 : 0),
        free_(count) {}

  // Waits for one, and gives up with BUSY.
  absl::StatusOr<Held> Take(const Cancellation& cancellation, const std::string& project = "");

  bool HasWaiters();

 private:
  struct Waiter {
    const std::string& project;
    std::condition_variable woken;
    bool has_slot = false;
  };

  void GiveBack(const std::string& project);
  // These two need the mutex held.
  int64_t HeldBy(const std::string& project) const;
  void ServeWaiters();

  const char* work_;
  const std::chrono::seconds patience_;
  const int64_t kept_for_newcomers_;
  std::mutex mutex_;
  int64_t free_;
  // Only projects that hold some.
  std::map<std::string, int64_t> held_;
  std::list<Waiter*> queue_;
};

}  // namespace fabscope
