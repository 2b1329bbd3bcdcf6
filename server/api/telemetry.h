// What the server tells a monitoring system about itself. Safe to use from several threads.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>

#include <absl/status/status.h>

namespace fabscope {

class Telemetry {
 public:
  Telemetry();
  ~Telemetry();

  void BeginCall();
  void EndCall(const std::string& method, const absl::Status& outcome,
               std::chrono::duration<double> time);

  void SetRefreshCounts(int64_t waiting, int64_t failed);

  // The database answers, and the server is not stopping.
  void set_ready(bool ready) { ready_ = ready; }
  bool ready() const { return ready_; }

  // In Prometheus's text format.
  std::string Metrics() const;

 private:
  struct Families;

  std::unique_ptr<Families> families_;
  std::atomic<bool> ready_ = false;
};

}  // namespace fabscope
