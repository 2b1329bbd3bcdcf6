// Decodes the frames of one trace stream into the spans of its eight slots.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "server/import/aie/events.h"

namespace fabscope::aie {

inline constexpr size_t kSlots = 8;

enum class TraceMode : uint8_t { kEventTime, kEventPc, kExecution };

// A slot's spans get their track and name only here, so that they can be renamed at the end.
struct SlotOutput {
  TrackId track = -1;
  NameId name = kNoName;
};

// The first cycle after a Start frame is cycle 1, unless tiles' timers set the time.
class FrameDecoder {
 public:
  // With `uses_timer`, times count from the reset of the tile's timer, as streams start apart.
  FrameDecoder(Import& import, const Source& source, bool uses_timer)
      : import_(import), source_(source), uses_timer_(uses_timer) {}

  // Takes the next word of the payload.
  void AddWord(uint32_t word);
  // Ends the spans that are still open.
  void Finish();

  TraceMode mode() const { return mode_; }
  std::optional<int64_t> start_timer() const { return start_timer_; }
  bool has_stop() const { return has_stop_; }
  // The stream covers the cycles after the first of these, up to and including the second.
  int64_t origin() const { return origin_; }
  int64_t now() const { return now_; }
  int64_t edges() const { return edges_; }
  // Starts after a clean Stop, and those without one.
  int64_t later_launches() const { return later_launches_; }
  int64_t restarts() const { return restarts_; }
  int64_t bad_frames() const { return bad_frames_; }
  int64_t pc_frames() const { return pc_frames_; }
  // By slot and program counter.
  const std::map<std::pair<int, int>, int64_t>& cycles_at_pc() const { return cycles_at_pc_; }
  bool HasOutput(size_t slot) const { return outputs_[slot].track >= 0; }
  // Added if the slot has none yet.
  const SlotOutput& OutputOf(size_t slot);

 private:
  enum class Last : uint8_t { kNothing, kEvent, kSync };

  // Takes the frame at the top of `bits`, and returns how many bytes to go on by.
  int ReadFrame(uint32_t bits, int bytes_left);
  void Start(uint32_t low_word);
  void Stop(int64_t idle_cycles);
  void AssertAtPc(uint32_t mask, int pc);
  void Assert(uint32_t mask, int64_t idle_cycles);
  void Repeat(int64_t count);
  void FlushPulses();
  void Idle(int64_t cycles);
  void Close(uint32_t slots, uint32_t flags = 0);
  void CountAtPc(int64_t cycles);

  Import& import_;
  Source source_;
  bool uses_timer_;
  std::array<SlotOutput, kSlots> outputs_;
  TraceMode mode_ = TraceMode::kEventTime;
  // The first word of a Start frame, while its second is due.
  std::optional<uint32_t> start_word_;
  std::optional<int64_t> start_timer_;
  bool has_stop_ = false;
  int64_t origin_ = 0;
  int64_t now_ = 0;
  // The slots that are asserted in cycle `now_`, and since when.
  uint32_t asserted_ = 0;
  std::array<int64_t, kSlots> since_{};
  Last last_ = Last::kNothing;
  uint32_t last_mask_ = 0;
  int64_t last_idle_ = 0;
  int last_pc_ = 0;
  // Repeats of a frame with idle cycles that have not been turned into spans yet.
  int64_t pending_pulses_ = 0;
  int64_t edges_ = 0;
  int64_t later_launches_ = 0;
  int64_t restarts_ = 0;
  int64_t bad_frames_ = 0;
  int64_t pc_frames_ = 0;
  std::map<std::pair<int, int>, int64_t> cycles_at_pc_;
};

}  // namespace fabscope::aie
