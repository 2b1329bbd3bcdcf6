#include "server/api/telemetry.h"

#include <fstream>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <unistd.h>

#include "base/enum_words.h"
#include "base/status.h"

namespace fabscope {

struct Telemetry::Families {
  prometheus::Gauge& AddGauge(const std::string& name, const std::string& help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add({});
  }

  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls =
      prometheus::BuildCounter()
          .Name("fabscope_calls_total")
          .Help("Finished calls, by method and by ok or the error's reason.")
          .Register(registry);
  prometheus::Family<prometheus::Histogram>& seconds =
      prometheus::BuildHistogram()
          .Name("fabscope_call_duration_seconds")
          .Help("How long calls took, with their wait for a slot.")
          .Register(registry);
  prometheus::Gauge& running =
      AddGauge("fabscope_running_calls", "Calls that are running or waiting.");
  prometheus::Gauge& ready =
      AddGauge("fabscope_ready", "1 while the database answers and the server is not stopping.");
  prometheus::Gauge& waiting_runs =
      AddGauge("fabscope_refresh_waiting_runs", "Runs that wait to be read again, by any server.");
  prometheus::Gauge& failed_runs =
      AddGauge("fabscope_refresh_failed_runs", "Runs that could not be read again.");
  prometheus::Gauge& memory =
      AddGauge("process_resident_memory_bytes", "The server's memory, without PostgreSQL's.");
};

Telemetry::Telemetry() : families_(std::make_unique<Families>()) {}

Telemetry::~Telemetry() = default;

void Telemetry::BeginCall() { families_->running.Increment(); }

void Telemetry::EndCall(const std::string& method, const absl::Status& outcome,
                        std::chrono::duration<double> time) {
  static const prometheus::Histogram::BucketBoundaries kBuckets = {0.005, 0.025, 0.1, 0.5,
                                                                   2,     10,    60,  300};
  families_->running.Decrement();
  families_->calls
      .Add({{"method", method}, {"outcome", outcome.ok() ? "ok" : WordOf(ReasonOf(outcome))}})
      .Increment();
  families_->seconds.Add({{"method", method}}, kBuckets).Observe(time.count());
}

void Telemetry::SetRefreshCounts(int64_t waiting, int64_t failed) {
  families_->waiting_runs.Set(static_cast<double>(waiting));
  families_->failed_runs.Set(static_cast<double>(failed));
}

std::string Telemetry::Metrics() const {
  double pages = 0;
  // The second number is the resident size.
  std::ifstream("/proc/self/statm") >> pages >> pages;
  families_->memory.Set(pages * getpagesize());
  families_->ready.Set(ready_ ? 1 : 0);
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace fabscope
