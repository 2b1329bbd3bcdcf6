// Sorts the host's calls by what they do, and puts them on threads, which no trace names.
#include "base/status.h"
#include "base/text.h"
#include "server/analysis/path/reading.h"
#include "server/analysis/trace/layers.h"
#include "server/analysis/trace/span_cursor.h"

namespace fabscope::path {
namespace {

constexpr size_t kMostThreads = 64;

struct Function {
  CallKind kind = CallKind::kOther;
  bool makes_queue = false;
  bool writes_register = false;
  bool polls = false;
};

bool IsAnyOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

CallKind KindOfFunction(std::string_view name) {
  using enum CallKind;
  if (IsAnyOf(name, {"clEnqueueTask", "clEnqueueNDRangeKernel", "xrt::run::start", "xrtRunStart",
                     "xrt::graph::run", "xrtGraphRun", "xclExecBuf"}))
    return kStartsKernel;
  if (name.starts_with("clEnqueueRead") || name.starts_with("clEnqueueMap")) return kEnqueuesRead;
  if (name.starts_with("clEnqueueWrite")) return kEnqueuesWrite;
  if (name.starts_with("clEnqueueMigrate") || name.starts_with("clEnqueueCopy") ||
      name.starts_with("clEnqueueUnmap"))
    return kEnqueuesTransfer;
  if (name.ends_with("bo::sync") ||
      IsAnyOf(name, {"xrtBOSync", "xclSyncBO", "xclReadBO", "xclWriteBO", "xclUnmgdPread",
                     "xclUnmgdPwrite"}))
    return kMovesData;
  if (name == "clFinish") return kWaitsForQueue;
  const bool waits = Contains(name, "::wait") ||
                     IsAnyOf(name, {"clWaitForEvents", "xclExecWait", "xrt::graph::end"}) ||
                     name.starts_with("xrtRunWait") || name.starts_with("xrtGraphWait");
  return waits ? kWaitsForEvents : kOther;
}

class CallReader {
 public:
  CallReader(const Profile& profile, Program& program)
      : profile_(profile), program_(program), functions_(profile.names_size()) {}

  // Takes calls in the order of their starts.
  void Add(TrackId track, const Span& span) {
    const Function& function = FunctionNamed(span.name);
    program_.queues += function.makes_queue ? 1 : 0;
    program_.writes_registers = program_.writes_registers || function.writes_register;
    if (function.polls) program_.polls.push_back(span.start);
    HostCall call{.start = span.start,
                  .end = span.end(),
                  .name = span.name,
                  .track = track,
                  .kernels_before = static_cast<Index>(program_.kernel_starts),
                  .kind = span.Is(kLoadsDesign) ? CallKind::kLoadsDesign : function.kind};
    if (call.kind == CallKind::kOther) return AddMinor(call);
    if (IsPartOfLastCall(call)) return;
    program_.kernel_starts += call.kind == CallKind::kStartsKernel ? 1 : 0;
    PutOnThread(call);
    waits_ += call.is_wait() ? 1 : 0;
    program_.calls.push_back(call);
    program_.threads = static_cast<int>(threads_.size());
  }

 private:
  struct Thread {
    Index last_call = kNone;
    int64_t free_at = 0;
    // Of all threads, when it made that call.
    int64_t waits = 0;
  };

  const Function& FunctionNamed(NameId id) {
    std::optional<Function>& function = functions_[id];
    if (function) return *function;
    const std::string& name = profile_.names(id);
    return function.emplace(
        Function{.kind = KindOfFunction(name),
                 .makes_queue = name.starts_with("clCreateCommandQueue"),
                 .writes_register = name.ends_with("::write_register") ||
                                    IsAnyOf(name, {"xrtKernelWriteRegister", "xclRegWrite"}),
                 .polls = name.ends_with("::read_register") ||
                          IsAnyOf(name, {"xrt::run::state", "xrtRunState", "clGetEventInfo",
                                         "xrtKernelReadRegister", "xclRegRead"})});
  }

  void AddMinor(const HostCall& call) {
    const int64_t start = program_.minor_calls.empty()
                              ? call.start
                              : std::max(call.start, program_.minor_calls.back().end);
    if (start < call.end) program_.minor_calls.push_back({start, call.end, call.name, call.track});
  }

  // The runtime calls its own API: to load a design, and in old releases to wait in a blocking
  // read.
  bool IsPartOfLastCall(const HostCall& call) const {
    if (program_.calls.empty() || program_.calls.back().end < call.end) return false;
    const CallKind outer = program_.calls.back().kind;
    const bool may_block = outer == CallKind::kEnqueuesRead || outer == CallKind::kEnqueuesWrite;
    return outer == CallKind::kLoadsDesign || (may_block && call.is_wait());
  }

  // The thread that became free last is the likeliest.
  void PutOnThread(HostCall& call) {
    Thread* chosen = nullptr;
    for (Thread& thread : threads_) {
      if (thread.free_at <= call.start && (chosen == nullptr || thread.free_at > chosen->free_at))
        chosen = &thread;
    }
    const Index last_of_all = static_cast<Index>(program_.calls.size()) - 1;
    const bool goes_on = chosen != nullptr && waits_ - chosen->waits <= 2 * std::ssize(threads_);
    call.previous = goes_on ? chosen->last_call : last_of_all;
    call.forks = !goes_on;
    if (chosen == nullptr)
      chosen = threads_.size() < kMostThreads ? &threads_.emplace_back() : &threads_.back();
    call.thread = static_cast<uint8_t>(chosen - threads_.data());
    *chosen = {last_of_all + 1, call.end, waits_};
  }

  const Profile& profile_;
  Program& program_;
  std::vector<std::optional<Function>> functions_;
  std::vector<Thread> threads_;
  int64_t waits_ = 0;
};

}  // namespace

absl::Status ReadHostCalls(const TraceReader& reader, const ProgramTracks& tracks,
                           Program& program) {
  if (tracks.calls.empty()) return absl::OkStatus();
  const Profile& profile = reader.profile();
  const v1::Layer layer = profile.tracks(tracks.calls.front()).layer();
  program.is_opencl = layer == v1::LAYER_OPENCL || layer == v1::LAYER_OPENCL_LOW_OVERHEAD;
  program.calls.reserve(CountSpans(profile, tracks.calls));
  CallReader calls(profile, program);
  const Selection selection = Selection::OfTracks(profile, tracks.calls);
  SpanCursor cursor(reader, selection);
  while (cursor.Next()) calls.Add(cursor.track(), cursor.span());
  return cursor.status();
}

}  // namespace fabscope::path
