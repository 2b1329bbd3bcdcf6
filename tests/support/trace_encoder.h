// Writes synthetic AI Engine trace streams.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fabscope::testing {

class TraceEncoder {
 public:
  // `mode` is 0 for event-time, 1 for event-PC and 2 for execution.
  explicit TraceEncoder(uint64_t timer = 0, uint32_t mode = 0);

  // `idle` cycles, then one with `mask`. Takes the shortest frame, after a sync for each 2^18
  // cycles.
  void Event(uint32_t mask, int64_t idle);
  void EventAtPc(uint32_t mask, uint32_t pc);
  void Repeat(int64_t count);
  void Stop(uint32_t idle);
  // One mask for each cycle.
  void Cycles(const std::vector<uint8_t>& masks);

  // In packets. `type` is 0 for a core and 1 for its memory module.
  std::vector<uint32_t> Words(uint32_t column, uint32_t row, uint32_t type = 0) const;

 private:
  void Frame(uint32_t bits, size_t bytes);

  std::vector<uint8_t> bytes_;
};

std::string AsMlirAieText(const std::vector<uint32_t>& words);
std::string AsXrtText(const std::vector<uint32_t>& words);
std::string AsBinary(const std::vector<uint32_t>& words);

// For one tile whose memory module's slots carry the core's event0, event1, lock and stream stall.
std::string XrtTraceConfig(int column, int row, int start_event);

}  // namespace fabscope::testing
