// Derives kernel runs from the native API, which records calls but no enqueues.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "server/import/import.h"

namespace fabscope::xrt {

// A run lasts from the start of a call to xrt::run::start to the end of a call to xrt::run::wait.
// The trace does not say which run a call belongs to, so runs are taken to finish in order. An AI
// Engine graph runs from xrt::graph::run to the end of xrt::graph::wait.
class KernelInference {
 public:
  // `path` must outlive this.
  KernelInference(Import& import, std::string_view path);

  // Takes every call of the native API, in the order in which they end.
  void SeeCall(const Span& call);

  void Finish();

 private:
  enum class Call : uint8_t { kUnseen, kOther, kStart, kWait, kGraphRun, kGraphWait };

  Call Classify(NameId name);
  void AddRuns();
  void AddGraphRun(int64_t start, int64_t end);
  TrackId InferredTrack(std::string_view title, std::string_view kernel);

  Import& import_;
  std::string_view path_;
  std::vector<Call> calls_;
  // A wait claims the latest start, so that a kernel that is never waited for shifts no other.
  std::vector<int64_t> unclaimed_starts_;
  std::vector<int64_t> claimed_starts_;
  std::vector<int64_t> wait_ends_;
  std::optional<int64_t> graph_start_;
  int64_t runs_ = 0;
  std::optional<TrackId> track_;
};

}  // namespace fabscope::xrt
