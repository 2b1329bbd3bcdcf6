#include "server/import/aie/frames.h"

#include <bit>

namespace fabscope::aie {
namespace {

constexpr int64_t kSyncCycles = 1 << 18;
// A longer train of pulses is one span, so that the work follows the file's size.
constexpr int64_t kMaxSeparatePulses = 64;

// `count` bits of a word, from `offset` bits below its top.
uint32_t BitsAt(uint32_t word, int offset, int count) { return (word << offset) >> (32 - count); }

}  // namespace

void FrameDecoder::AddWord(uint32_t word) {
  if (start_word_) return Start(word);
  // Past this, times would not fit; no real trace comes near it.
  if (now_ + pending_pulses_ * (last_idle_ + 1) > kMaxTime / 2) {
    ++bad_frames_;
  } else if (word >> 27 == 0b11110 && mode_ != TraceMode::kExecution) {
    start_word_ = word;
  } else {
    for (int bytes = 4; bytes > 0 && mode_ != TraceMode::kExecution;)
      bytes -= ReadFrame(word << (32 - 8 * bytes), bytes);
  }
}

int FrameDecoder::ReadFrame(uint32_t bits, int bytes) {
  const uint32_t first = bits >> 24;
  // Only a Start frame may cross a word.
  const auto frame = [&](int length, const auto& take) {
    length <= bytes ? take() : static_cast<void>(++bad_frames_);
    return length;
  };
  if (first < 0x80) return frame(1, [&] { Assert(1U << BitsAt(bits, 1, 3), BitsAt(bits, 4, 4)); });
  if (first < 0xA0) return frame(2, [&] { Assert(1U << BitsAt(bits, 3, 3), BitsAt(bits, 6, 10)); });
  if (first < 0xC0) return frame(3, [&] { Assert(1U << BitsAt(bits, 3, 3), BitsAt(bits, 6, 18)); });
  if (mode_ == TraceMode::kEventPc && first >> 2 == 0b110001) {
    return frame(4, [&] {
      last_ = Last::kEvent;
      last_mask_ = BitsAt(bits, 6, 8);
      last_pc_ = static_cast<int>(BitsAt(bits, 18, 14));
      ++pc_frames_;
      CountAtPc(1);
    });
  }
  if (first < 0xD0) return frame(2, [&] { Assert(BitsAt(bits, 4, 8), BitsAt(bits, 12, 4)); });
  if (first < 0xD4) return frame(3, [&] { Assert(BitsAt(bits, 6, 8), BitsAt(bits, 14, 10)); });
  if (first < 0xD8) return frame(4, [&] { Assert(BitsAt(bits, 6, 8), BitsAt(bits, 14, 18)); });
  if (first < 0xDC) return frame(2, [&] { Repeat(BitsAt(bits, 6, 10)); });
  if (first < 0xE0) {
    return frame(4, [&] {
      FlushPulses();
      // Edges are those of event frames, as mlir-aie counts them; an end at the Stop is none.
      const int64_t edges = edges_;
      Idle(BitsAt(bits, 14, 18));
      edges_ = edges;
      has_stop_ = true;
      last_ = Last::kNothing;
    });
  }
  if (first < 0xF0) return frame(1, [&] { Repeat(BitsAt(bits, 4, 4)); });
  if (first == 0xFF) {
    Idle(kSyncCycles);
    last_ = Last::kSync;
  } else if (first != 0xFE) {
    ++bad_frames_;
    return bytes;
  }
  return 1;
}

void FrameDecoder::Start(uint32_t low_word) {
  const uint32_t high_word = *std::exchange(start_word_, std::nullopt);
  const int64_t timer = (int64_t{BitsAt(high_word, 8, 24)} << 32 | low_word) % (kMaxTime / 4);
  const bool overran = BitsAt(high_word, 5, 1) != 0;
  mode_ = static_cast<TraceMode>(std::min(BitsAt(high_word, 6, 2), 2U));
  FlushPulses();
  Close(asserted_);
  if (!start_timer_ && last_ == Last::kNothing && now_ == 0) {
    origin_ = now_ = uses_timer_ ? timer : 0;
  } else {
    ++restarts_;
    if (uses_timer_ || overran) now_ = std::max(now_, timer);
  }
  start_timer_ = start_timer_.value_or(timer);
  last_ = Last::kNothing;
  has_stop_ = false;
}

void FrameDecoder::Assert(uint32_t mask, int64_t idle_cycles) {
  if (mode_ != TraceMode::kEventTime) return;
  Idle(idle_cycles);
  Close(asserted_ & ~mask);
  ++now_;
  for (uint32_t rising = mask & ~asserted_; rising != 0; rising &= rising - 1) {
    since_[std::countr_zero(rising)] = now_;
    ++edges_;
  }
  asserted_ = last_mask_ = mask;
  last_idle_ = idle_cycles;
  last_ = Last::kEvent;
}

// A stream that was running before the buffer was ready opens with repeats of nothing.
void FrameDecoder::Repeat(int64_t count) {
  if (last_ == Last::kSync) Idle(count * kSyncCycles);
  if (last_ != Last::kEvent) return;
  if (mode_ == TraceMode::kEventPc) return CountAtPc(count);
  (last_idle_ == 0 ? now_ : pending_pulses_) += count;
}

// The pulse in cycle `now_` and all but the last of its repeats end; the next frame may prolong
// that.
void FrameDecoder::FlushPulses() {
  if (pending_pulses_ == 0) return;
  const int64_t count = std::exchange(pending_pulses_, 0);
  const int64_t period = last_idle_ + 1;
  for (uint32_t slots = asserted_; slots != 0; slots &= slots - 1) {
    const auto [track, name] = OutputOf(std::countr_zero(slots));
    if (count > kMaxSeparatePulses) {
      import_.trace().Add(track, {.start = now_,
                                  .duration = (count - 1) * period + 1,
                                  .amount = count,
                                  .name = name,
                                  .flags = kPulses});
    } else {
      for (int64_t i = 0; i < count; ++i)
        import_.trace().Add(track, {.start = now_ + i * period, .duration = 1, .name = name});
    }
    since_[std::countr_zero(slots)] = now_ + count * period;
    edges_ += 2 * count;
  }
  now_ += count * period;
}

void FrameDecoder::Idle(int64_t cycles) {
  FlushPulses();
  if (cycles > 0) Close(asserted_);
  now_ += cycles;
}

void FrameDecoder::Close(uint32_t slots, uint32_t flags) {
  asserted_ &= ~slots;
  for (; slots != 0; slots &= slots - 1) {
    const size_t slot = std::countr_zero(slots);
    const auto [track, name] = OutputOf(slot);
    import_.trace().Add(
        track,
        {.start = since_[slot], .duration = now_ + 1 - since_[slot], .name = name, .flags = flags});
    edges_ += static_cast<int64_t>(flags == 0);
  }
}

void FrameDecoder::CountAtPc(int64_t cycles) {
  for (uint32_t slots = last_mask_; slots != 0; slots &= slots - 1)
    cycles_at_pc_[{std::countr_zero(slots), last_pc_}] += cycles;
}

void FrameDecoder::Finish() {
  FlushPulses();
  Close(asserted_, kUnfinished);
}

const SlotOutput& FrameDecoder::OutputOf(size_t slot) {
  SlotOutput& output = outputs_[slot];
  if (output.track < 0) [[unlikely]] {
    const std::string key =
        fmt::format("slot {} of module {} at {},{}", slot, static_cast<int>(source_.module),
                    source_.column, source_.row);
    output = {import_.trace().Track(DescribeEventTrack(import_, source_, 0, key)),
              import_.trace().Name(key)};
  }
  return output;
}

}  // namespace fabscope::aie
