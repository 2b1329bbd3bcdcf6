#include "tests/support/synthetic_trace.h"

#include <deque>
#include <queue>
#include <random>
#include <vector>

#include <fmt/format.h>

namespace fabscope::testing {
namespace {

struct SyntheticSpan {
  int64_t start;
  int64_t end;
  uint64_t name;
};

// The standard fixes the engine's output but not the distributions', hence the remainders.
class SyntheticTrack {
 public:
  SyntheticTrack(const SyntheticTrace& trace, int track)
      : trace_(trace),
        random_(trace.seed * 1000 + track),
        edits_(track),
        left_((trace.spans + track) / trace.tracks) {}

  // Null at the end.
  const SyntheticSpan* Current() {
    while (spans_.empty() && left_ > 0) Generate();
    return spans_.empty() ? nullptr : &spans_.front();
  }

  void Advance() { spans_.pop_front(); }

  // Of the current span's start line; 0 until that is written.
  int64_t start_id = 0;

 private:
  void Generate() {
    --left_;
    SyntheticSpan span{.start = now_ + 1 + static_cast<int64_t>(random_() % 20'000)};
    span.end = now_ = span.start + 2 + static_cast<int64_t>(random_() % 50'000);
    span.name = random_() % trace_.names;
    const bool edited = static_cast<double>(edits_() % 1'000'000) < trace_.edit_rate * 1e6;
    const uint64_t other_name = (span.name + 1 + edits_() % (trace_.names - 1)) % trace_.names;
    const int64_t middle = (span.start + span.end) / 2;
    const uint64_t edit = edits_() % 3;
    if (!edited) {
      spans_ = {span};
    } else if (edit == 0) {
      spans_ = {{span.start, span.end, other_name}};
    } else if (edit == 1) {
      spans_ = {{span.start, middle, span.name}, {middle, span.end, other_name}};
    }
  }

  const SyntheticTrace& trace_;
  std::mt19937_64 random_;
  std::mt19937_64 edits_;
  int64_t left_;
  int64_t now_ = 1'000'000;
  std::deque<SyntheticSpan> spans_;
};

void WriteSyntheticHeader(const SyntheticTrace& trace, std::FILE* file) {
  fmt::print(
      file,
      "HEADER\nVTF File Version,1.1\nVTF File Type,0\nPID,4242\nGenerated on,2026-01-01 00:00:00\n"
      "Resolution,ms\nMin Resolution,ns\nTrace Version,1.1\nXRT Version,2022.2\n\nSTRUCTURE\n"
      "Group_Start,OpenCL Host Trace\nGroup_Start,OpenCL API Calls\n");
  for (int track = 1; track <= trace.tracks; ++track) {
    fmt::print(file, "Static_Row,{},Queue {:#x},Synthetic\n", track, 0x1000 * track);
  }
  fmt::print(file, "Group_End,OpenCL API Calls\nGroup_End,OpenCL Host Trace\n\nMAPPING\n");
  for (int name = 1; name <= trace.names; ++name) fmt::print(file, "{0},clSynthetic{0}\n", name);
  fmt::print(file, "\nEVENTS\n");
}

}  // namespace

void WriteSyntheticTrace(const SyntheticTrace& trace, std::FILE* file) {
  WriteSyntheticHeader(trace, file);
  std::deque<SyntheticTrack> tracks;
  using Due = std::pair<int64_t, int>;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> due;
  for (int index = 0; index < trace.tracks; ++index) {
    if (const SyntheticSpan* first = tracks.emplace_back(trace, index).Current())
      due.emplace(first->start, index);
  }
  for (int64_t id = 1; !due.empty(); ++id) {
    const auto [time, index] = due.top();
    due.pop();
    SyntheticTrack& track = tracks[index];
    fmt::print(file, "{},{},{}.{:06},{},API_CALL,{}\n", id, track.start_id, time / 1'000'000,
               time % 1'000'000, index + 1, track.Current()->name + 1);
    const bool opened = track.start_id == 0;
    track.start_id = opened ? id : 0;
    if (!opened) track.Advance();
    if (const SyntheticSpan* span = track.Current())
      due.emplace(opened ? span->end : span->start, index);
  }
  fmt::print(file, "\nDEPENDENCIES\n\n");
}

}  // namespace fabscope::testing
