#include "tests/support/trace_encoder.h"

#include <bit>

#include <fmt/format.h>

namespace fabscope::testing {

TraceEncoder::TraceEncoder(uint64_t timer, uint32_t mode) {
  Frame((0xF0 | mode) << 24 | static_cast<uint32_t>(timer >> 32), 4);
  Frame(static_cast<uint32_t>(timer), 4);
}

void TraceEncoder::Frame(uint32_t bits, size_t bytes) {
  while (bytes_.size() % 4 + bytes > 4) bytes_.push_back(0xFE);
  while (bytes-- > 0) bytes_.push_back(static_cast<uint8_t>(bits >> (8 * bytes)));
}

void TraceEncoder::Event(uint32_t mask, int64_t idle) {
  for (; idle >= 1 << 18; idle -= 1 << 18) Frame(0xFF, 1);
  const auto delta = static_cast<uint32_t>(idle);
  const uint32_t slot = std::countr_zero(mask);
  const bool single = std::has_single_bit(mask);
  if (delta < 16)
    return single ? Frame(slot << 4 | delta, 1) : Frame(0xC000 | mask << 4 | delta, 2);
  if (delta < 1024)
    return single ? Frame(0x8000 | slot << 10 | delta, 2)
                  : Frame(0xD0'0000 | mask << 10 | delta, 3);
  single ? Frame(0xA0'0000 | slot << 18 | delta, 3) : Frame(0xD400'0000 | mask << 18 | delta, 4);
}

void TraceEncoder::EventAtPc(uint32_t mask, uint32_t pc) {
  Frame(0xC400'0000 | mask << 18 | pc, 4);
}

void TraceEncoder::Repeat(int64_t count) {
  for (; count > 0; count -= 1023) {
    const auto part = static_cast<uint32_t>(std::min<int64_t>(count, 1023));
    part < 16 ? Frame(0xE0 | part, 1) : Frame(0xD800 | part, 2);
  }
}

void TraceEncoder::Stop(uint32_t idle) { Frame(0xDC00'0000 | idle, 4); }

void TraceEncoder::Cycles(const std::vector<uint8_t>& masks) {
  int64_t idle = 0;
  for (size_t at = 0, next = 0; at < masks.size(); at = next) {
    while (next < masks.size() && masks[next] == masks[at]) ++next;
    const auto length = static_cast<int64_t>(next - at);
    if (masks[at] != 0) Event(masks[at], idle);
    if (masks[at] != 0 && length > 1) {
      Event(masks[at], 0);
      Repeat(length - 2);
    }
    idle = masks[at] == 0 ? length : 0;
  }
}

std::vector<uint32_t> TraceEncoder::Words(uint32_t column, uint32_t row, uint32_t type) const {
  uint32_t header = column << 21 | row << 16 | type << 12;
  if (std::popcount(header) % 2 == 0) header |= 1U << 31;
  std::vector<uint32_t> words;
  for (size_t at = 0; at < bytes_.size() || words.size() % 8 != 0; at += 4) {
    if (words.size() % 8 == 0) words.push_back(header);
    uint32_t& word = words.emplace_back();
    for (size_t i = at; i < at + 4; ++i) word = word << 8 | (i < bytes_.size() ? bytes_[i] : 0xFE);
  }
  return words;
}

std::string AsMlirAieText(const std::vector<uint32_t>& words) {
  return fmt::format("{:08x}", fmt::join(words, "\n"));
}

std::string AsXrtText(const std::vector<uint32_t>& words) {
  return fmt::format("{:#x}\n\n", fmt::join(words, "\n"));
}

std::string AsBinary(const std::vector<uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), sizeof(uint32_t) * words.size()};
}

std::string XrtTraceConfig(int column, int row, int start_event) {
  return fmt::format(
      R"({{"EventTraceConfigs": [{{"TraceConfig": {{"TileTraceConfig": [{{"column": {}, "row": {},
      "core_trace_config": {{"start_event": {}, "traced_events": [35, 36, 0, 0, 0, 0, 0, 0],
        "BroadcastTraceConfig": {{"internal_events_broadcast": [0, 0, 0, 0, 0, 0, 0, 0, 24, 26, 34, 33, 0, 0, 0, 0]}}}},
      "memory_trace_config": {{"traced_events": [118, 117, 116, 115, 0, 0, 0, 0]}}}}]}}}}]}})",
      column, row, start_event);
}

}  // namespace fabscope::testing
