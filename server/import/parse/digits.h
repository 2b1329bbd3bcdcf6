#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace fabscope {

// Reads decimal digits and moves `at` past them. At least eight bytes must lie before `end`. They
// are converted at once, since a loop would mispredict the length of every number. Wraps past 19
// digits.
[[gnu::always_inline]] inline uint64_t TakeDigits(const char*& at, const char* end) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kEachByte = 0x0101'0101'0101'0101;
  uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  word ^= '0' * kEachByte;
  // A byte's top bit is set if it is now 10 or more.
  const uint64_t others = ((word + (128 - 10) * kEachByte) | word) & (128 * kEachByte);
  const int count = std::countr_zero(others) / 8;
  if (count == 0) [[unlikely]]
    return 0;
  at += count;
  // Joins neighbouring digits, then pairs, then fours.
  word <<= 64 - 8 * count;
  word = (word * 10 + (word >> 8)) & 0x00ff'00ff'00ff'00ff;
  word = (word * 100 + (word >> 16)) & 0x0000'ffff'0000'ffff;
  word = (word * 10'000 + (word >> 32)) & 0xffff'ffff;
  for (; count == 8 && at != end && *at >= '0' && *at <= '9'; ++at) word = word * 10 + (*at - '0');
  return word;
}

}  // namespace fabscope
