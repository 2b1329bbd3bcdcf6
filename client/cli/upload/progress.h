#pragma once

#include <cstdint>
#include <mutex>

namespace fabscope::cli {

// A bar on standard error, if that is a terminal. It leaves no trace. Safe to use from several
// threads.
class Progress {
 public:
  explicit Progress(int64_t total_bytes);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Add(int64_t bytes);

 private:
  const bool shown_;
  const int64_t total_;
  std::mutex mutex_;
  int64_t done_ = 0;
};

}  // namespace fabscope::cli
