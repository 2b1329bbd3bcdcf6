#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace fabscope {

// Indices into a profile's lists.
using ClockId = int32_t;
using TrackId = int32_t;
using NameId = int32_t;

inline constexpr ClockId kHostClock = 0;
inline constexpr NameId kNoName = 0;

// Times stay within this, 104 days of nanoseconds, so that a double holds each exactly.
inline constexpr int64_t kMaxTime = int64_t{1} << 53;

enum SpanFlag : uint8_t {
  // A point in time, such as a marker or a sample, rather than a span that took no time.
  kInstant = 1,
  // A host call that loads a design onto the device.
  kLoadsDesign = 2,
  // `amount` holds the size of a transfer.
  kHasBytes = 4,
  // It had not ended when its trace did.
  kUnfinished = 8,
  // It stands for `amount` pulses of one tick, evenly spread from its first tick to its last.
  kPulses = 16,
};

// Something that happened on a track. Times are ticks of the track's clock.
struct Span {
  int64_t start = 0;
  int64_t duration = 0;
  // The bytes of a transfer, or the bits of a counter's sample.
  int64_t amount = 0;
  // Of the buffer that a transfer moved.
  int64_t address = 0;
  // The numbers by which dependencies name the span's two ends; 0 if they cannot.
  int64_t start_event = 0;
  int64_t end_event = 0;
  NameId name = kNoName;
  // A transfer's memory bank, an enqueue's work size, or a user range's tooltip.
  NameId detail = kNoName;
  uint32_t flags = 0;

  int64_t end() const { return start + duration; }
  bool Is(SpanFlag flag) const { return (flags & flag) != 0; }
  int64_t pulse_period() const { return (duration - 1) / (amount - 1); }
  double sample() const { return std::bit_cast<double>(amount); }

  static Span Sample(int64_t time, NameId name, double value) {
    return {
        .start = time, .amount = std::bit_cast<int64_t>(value), .name = name, .flags = kInstant};
  }

  friend bool operator==(const Span&, const Span&) = default;
};

// Spans of one track, a column per field. Most tracks use three fields, so the other columns take
// no memory until a span needs them.
class SpanColumns {
 public:
  // The numbers are stored. Add new columns at the end.
  enum Column : uint8_t {
    kStart,
    kDuration,
    kName,
    kFlags,
    kDetail,
    kAmount,
    kAddress,
    kStartEvent,
    kEndEvent,
    kColumnCount
  };

  size_t size() const { return columns_[kStart].size(); }

  [[gnu::always_inline]] void Add(const Span& span) {
    columns_[kStart].push_back(span.start);
    columns_[kDuration].push_back(span.duration);
    columns_[kName].push_back(span.name);
    if (has_extras() || (span.flags | span.detail | span.amount | span.address | span.start_event |
                         span.end_event) != 0) {
      AddExtras(span);
    }
  }

  [[gnu::always_inline]] Span operator[](size_t i) const {
    Span span;
    CopyRow(i, span);
    return span;
  }

  // To assign a whole span to one in memory would wait for its fields to be stored first.
  [[gnu::always_inline]] void CopyRow(size_t i, Span& span) const {
    span.start = columns_[kStart][i];
    span.duration = columns_[kDuration][i];
    span.name = static_cast<NameId>(columns_[kName][i]);
    const bool with_extras = has_extras();
    span.flags = with_extras ? static_cast<uint32_t>(columns_[kFlags][i]) : 0;
    span.detail = with_extras ? static_cast<NameId>(columns_[kDetail][i]) : kNoName;
    span.amount = with_extras ? columns_[kAmount][i] : 0;
    span.address = with_extras ? columns_[kAddress][i] : 0;
    span.start_event = with_extras ? columns_[kStartEvent][i] : 0;
    span.end_event = with_extras ? columns_[kEndEvent][i] : 0;
  }

  // By start, and the longer first, so that a call precedes the calls inside it. Stable.
  void Sort();

  // Keeps the memory.
  void Clear();

  // The columns after kName are either all empty, which means zero, or all of full size.
  bool has_extras() const { return !columns_[kFlags].empty(); }
  const std::vector<int64_t>& column(size_t which) const { return columns_[which]; }
  std::vector<int64_t>& column(size_t which) { return columns_[which]; }

 private:
  void AddExtras(const Span& span);

  std::array<std::vector<int64_t>, kColumnCount> columns_;
};

}  // namespace fabscope
