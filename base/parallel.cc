#include "base/parallel.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace fabscope {

absl::Status ForEachInParallel(size_t count, const std::function<absl::Status(size_t)>& work) {
  // Each thread may hold a connection to the database, and other calls want theirs.
  constexpr size_t kMaxThreads = 4;
  std::mutex mutex;
  size_t next = 0;
  absl::Status status;
  const auto work_until_done = [&] {
    std::unique_lock lock(mutex);
    while (status.ok() && next < count) {
      const size_t index = next++;
      lock.unlock();
      const absl::Status outcome = work(index);
      lock.lock();
      status.Update(outcome);
    }
  };
  const size_t threads =
      std::min({count, kMaxThreads, size_t{std::thread::hardware_concurrency()}});
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < threads) helpers.emplace_back(work_until_done);
  work_until_done();
  helpers.clear();
  return status;
}

bool SleepUnlessStopped(std::chrono::milliseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  return !pause.wait_for(lock, stop, time, [&stop] { return stop.stop_requested(); });
}

}  // namespace fabscope
