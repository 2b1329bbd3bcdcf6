// A stream is a series of 32-bit words, each holding frames from its top byte down. A frame's first
// bits give its kind and so its length:
//
//   Single0    0    slot:3 idle:4          Repeat0  1110   count:4
//   Single1    100  slot:3 idle:10         Repeat1  110110 count:10
//   Single2    101  slot:3 idle:18         Stop     110111 unused:8 idle:18
//   Multiple0  1100   slots:8 idle:4       Filler   11111110
//   Multiple1  110100 slots:8 idle:10      Sync     11111111, for 2^18 idle cycles
//   Multiple2  110101 slots:8 idle:18      EventPc  110001 slots:8 unused:4 pc:14, in its own mode
//   Start      11110 overran:1 mode:2 timer:56, the only one that takes two words
//
// An event frame means that nothing was asserted for `idle` cycles, and then its slots for one.
#include "server/import/aie/frames.h"

#include <bit>

namespace fabscope::aie {
namespace {

constexpr int64_t kSyncCycles = 1 << 18;
// A longer train of pulses is one span, so that the work follows the file's size.
constexpr int64_t kMaxSeparatePulses = 64;
constexpr int kWordBytes = 4;
constexpr int kSlotBits = 3;
constexpr int kMaskBits = 8;
constexpr uint32_t kStartPrefix = 0b11110;

enum class FrameKind : uint8_t {
  kSingle,
  kMultiple,
  kEventPc,
  kRepeat,
  kStop,
  kSync,
  kFiller,
  kInvalid
};

struct FrameShape {
  FrameKind kind = FrameKind::kInvalid;
  int prefix_bits = 8;
  int bytes = 1;
};

// `count` bits of a word, from `offset` bits below its top.
uint32_t BitsAt(uint32_t word, int offset, int count) { return (word << offset) >> (32 - count); }

FrameShape ShapeOfFrame(uint32_t bits, TraceMode mode) {
  using enum FrameKind;
  const auto starts_with = [bits](uint32_t prefix, int length) {
    return BitsAt(bits, 0, length) == prefix;
  };
  if (starts_with(0b0, 1)) return {.kind = kSingle, .prefix_bits = 1, .bytes = 1};
  if (starts_with(0b100, 3)) return {.kind = kSingle, .prefix_bits = 3, .bytes = 2};
  if (starts_with(0b101, 3)) return {.kind = kSingle, .prefix_bits = 3, .bytes = 3};
  if (mode == TraceMode::kEventPc && starts_with(0b110001, 6))
    return {.kind = kEventPc, .prefix_bits = 6, .bytes = 4};
  if (starts_with(0b1100, 4)) return {.kind = kMultiple, .prefix_bits = 4, .bytes = 2};
  if (starts_with(0b110100, 6)) return {.kind = kMultiple, .prefix_bits = 6, .bytes = 3};
  if (starts_with(0b110101, 6)) return {.kind = kMultiple, .prefix_bits = 6, .bytes = 4};
  if (starts_with(0b110110, 6)) return {.kind = kRepeat, .prefix_bits = 6, .bytes = 2};
  if (starts_with(0b110111, 6)) return {.kind = kStop, .prefix_bits = 6, .bytes = 4};
  if (starts_with(0b1110, 4)) return {.kind = kRepeat, .prefix_bits = 4, .bytes = 1};
  if (starts_with(0b11111110, 8)) return {.kind = kFiller};
  if (starts_with(0b11111111, 8)) return {.kind = kSync};
  return {.kind = kInvalid};
}

}  // namespace

void FrameDecoder::AddWord(uint32_t word) {
  if (start_word_) return Start(word);
  // Past this, times would not fit; no real trace comes near it.
  if (now_ + pending_pulses_ * (last_idle_ + 1) > kMaxTime / 2) {
    ++bad_frames_;
    return;
  }
  if (mode_ == TraceMode::kExecution) return;
  if (BitsAt(word, 0, 5) == kStartPrefix) {
    start_word_ = word;
    return;
  }
  int bytes_left = kWordBytes;
  while (bytes_left > 0) bytes_left -= ReadFrame(word << 8 * (kWordBytes - bytes_left), bytes_left);
}

int FrameDecoder::ReadFrame(uint32_t bits, int bytes_left) {
  const FrameShape shape = ShapeOfFrame(bits, mode_);
  // Only a Start frame may cross a word.
  if (shape.kind == FrameKind::kInvalid || shape.bytes > bytes_left) {
    ++bad_frames_;
    return bytes_left;
  }
  // The frame's last field, which follows the prefix and `skipped` bits more.
  const auto last_field = [&](int skipped) {
    const int offset = shape.prefix_bits + skipped;
    return BitsAt(bits, offset, 8 * shape.bytes - offset);
  };
  switch (shape.kind) {
    case FrameKind::kSingle:
      Assert(1U << BitsAt(bits, shape.prefix_bits, kSlotBits), last_field(kSlotBits));
      break;
    case FrameKind::kMultiple:
      Assert(BitsAt(bits, shape.prefix_bits, kMaskBits), last_field(kMaskBits));
      break;
    case FrameKind::kEventPc:
      AssertAtPc(BitsAt(bits, shape.prefix_bits, kMaskBits),
                 static_cast<int>(last_field(kMaskBits + 4)));
      break;
    case FrameKind::kRepeat:
      Repeat(last_field(0));
      break;
    case FrameKind::kStop:
      Stop(last_field(8));
      break;
    case FrameKind::kSync:
      Idle(kSyncCycles);
      last_ = Last::kSync;
      break;
    case FrameKind::kFiller:
    case FrameKind::kInvalid:
      break;
  }
  return shape.bytes;
}

void FrameDecoder::AssertAtPc(uint32_t mask, int pc) {
  last_ = Last::kEvent;
  last_mask_ = mask;
  last_pc_ = pc;
  ++pc_frames_;
  CountAtPc(1);
}

void FrameDecoder::Stop(int64_t idle_cycles) {
  FlushPulses();
  // Edges are those of event frames, as mlir-aie counts them; an end at the Stop is none.
  const int64_t edges = edges_;
  Idle(idle_cycles);
  edges_ = edges;
  has_stop_ = true;
  last_ = Last::kNothing;
}

void FrameDecoder::Start(uint32_t low_word) {
  const uint32_t high_word = *std::exchange(start_word_, std::nullopt);
  const int64_t timer = (int64_t{BitsAt(high_word, 8, 24)} << 32 | low_word) % (kMaxTime / 4);
  const bool overran = BitsAt(high_word, 5, 1) != 0;
  mode_ = static_cast<TraceMode>(std::min(BitsAt(high_word, 6, 2), 2U));
  FlushPulses();
  Close(asserted_);
  if (!start_timer_ && last_ == Last::kNothing && now_ == 0) {
    origin_ = uses_timer_ ? timer : 0;
    now_ = origin_;
  } else {
    ++(has_stop_ && !overran ? later_launches_ : restarts_);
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
  asserted_ = mask;
  last_mask_ = mask;
  last_idle_ = idle_cycles;
  last_ = Last::kEvent;
}

// A stream that was running before the buffer was ready opens with repeats of nothing.
void FrameDecoder::Repeat(int64_t count) {
  if (last_ == Last::kSync) Idle(count * kSyncCycles);
  if (last_ != Last::kEvent) return;
  if (mode_ == TraceMode::kEventPc) return CountAtPc(count);
  if (last_idle_ == 0) {
    now_ += count;
  } else {
    pending_pulses_ += count;
  }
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
    if (flags == 0) ++edges_;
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
