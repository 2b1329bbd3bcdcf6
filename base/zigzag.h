// Zigzag interleaves the signs, so that a number near 0 has few bits: 0, -1, 1, -2 become 0, 1,
// 2, 3.
#pragma once

#include <cstdint>

namespace fabscope {

constexpr uint64_t ToZigZag(uint64_t word) { return (word << 1) ^ (0 - (word >> 63)); }
constexpr uint64_t FromZigZag(uint64_t code) { return (code >> 1) ^ (0 - (code & 1)); }

}  // namespace fabscope
