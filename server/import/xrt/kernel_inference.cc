#include "server/import/xrt/kernel_inference.h"

#include <algorithm>

#include "server/import/xrt/tracks.h"

namespace fabscope::xrt {

KernelInference::KernelInference(Import& import, std::string_view path)
    : import_(import), path_(path) {}

KernelInference::Call KernelInference::Classify(NameId name) {
  if (name >= std::ssize(calls_)) calls_.resize(name + 1);
  if (calls_[name] != Call::kUnseen) return calls_[name];
  const std::string& function = import_.profile().names(name);
  if (function == "xrt::run::start" || function == "xrtRunStart")
    return calls_[name] = Call::kStart;
  if (function == "xrt::graph::run" || function == "xrtGraphRun")
    return calls_[name] = Call::kGraphRun;
  if (function == "xrt::graph::wait" || function.starts_with("xrtGraphWait"))
    return calls_[name] = Call::kGraphWait;
  const bool waits = function.starts_with("xrt::run::wait") || function.starts_with("xrtRunWait");
  return calls_[name] = waits ? Call::kWait : Call::kOther;
}

void KernelInference::SeeCall(const Span& call) {
  const Call kind = Classify(call.name);
  const int64_t cap = import_.limits().open_spans;
  if (kind == Call::kStart) {
    // A program that polls never waits.
    if (std::ssize(unclaimed_starts_) == cap) unclaimed_starts_.clear();
    unclaimed_starts_.push_back(call.start);
  } else if (kind == Call::kWait && !unclaimed_starts_.empty()) {
    claimed_starts_.push_back(unclaimed_starts_.back());
    unclaimed_starts_.pop_back();
    wait_ends_.push_back(call.end());
    if (unclaimed_starts_.empty() || std::ssize(wait_ends_) == cap) AddRuns();
  } else if (kind == Call::kGraphRun && !graph_start_) {
    graph_start_ = call.start;
  } else if (kind == Call::kGraphWait && graph_start_) {
    AddGraphRun(*std::exchange(graph_start_, std::nullopt), call.end());
  }
}

TrackId KernelInference::InferredTrack(std::string_view title, std::string_view kernel) {
  v1::Track track;
  track.add_path("Native API Host Trace");
  track.add_path(std::string(title));
  track.set_role(v1::TRACK_ROLE_KERNEL_ENQUEUE);
  track.set_layer(v1::LAYER_NATIVE);
  track.set_kernel(std::string(kernel));
  track.set_inferred(true);
  return import_.trace().Track(std::move(track));
}

void KernelInference::AddGraphRun(int64_t start, int64_t end) {
  constexpr std::string_view kGraph = "(AI Engine graph)";
  import_.trace().Add(InferredTrack("Graph Runs (inferred)", kGraph),
                      {.start = start,
                       .duration = std::max<int64_t>(end - start, 0),
                       .name = import_.trace().Name(kGraph)});
}

void KernelInference::AddRuns() {
  if (wait_ends_.empty()) return;
  const std::string kernel(AssumedKernel(import_.environment()));
  if (!track_) track_ = InferredTrack("Kernel Runs (inferred)", kernel);
  const NameId name = import_.trace().Name(kernel);
  std::ranges::sort(claimed_starts_);
  for (size_t i = 0; i < wait_ends_.size(); ++i) {
    const int64_t start = claimed_starts_[i];
    import_.trace().Add(
        *track_,
        {.start = start, .duration = std::max<int64_t>(wait_ends_[i] - start, 0), .name = name});
  }
  runs_ += std::ssize(wait_ends_);
  claimed_starts_.clear();
  wait_ends_.clear();
}

void KernelInference::Finish() {
  AddRuns();
  if (const int64_t unawaited = std::ssize(unclaimed_starts_) + (graph_start_ ? 1 : 0)) {
    import_.diagnostics().Count(kUnawaitedRuns, {path_},
                                "{} of a kernel or graph began with no wait to show the end",
                                Counted(unawaited, "run"));
  }
  if (!track_) return;
  import_.diagnostics().Count(kInferredKernels, {path_},
                              "the native API records no enqueues; {} inferred from "
                              "xrt::run::start and xrt::run::wait",
                              Counted(runs_, "kernel run"));
  if (!unclaimed_starts_.empty()) {
    import_.trace().MarkLoss(*track_, Counted(std::ssize(unclaimed_starts_), "run") +
                                          " began with no wait to show the end");
  }
}

}  // namespace fabscope::xrt
