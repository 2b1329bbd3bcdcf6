#include "base/byte_planes.h"

#include <algorithm>
#include <bit>

#include "base/vector_clones.h"

namespace fabscope {

FABSCOPE_VECTOR_CLONES size_t CountPlanes(std::span<const uint64_t> numbers) {
  uint64_t all_bits = 0;
  for (const uint64_t number : numbers) all_bits |= number;
  return (std::bit_width(all_bits) + 7) / 8;
}

FABSCOPE_VECTOR_CLONES void SplitOffPlane(std::span<const uint64_t> numbers, size_t byte,
                                          std::string& plane) {
  plane.resize(numbers.size());
  char* const bytes = plane.data();
  for (size_t i = 0; i < numbers.size(); ++i) bytes[i] = static_cast<char>(numbers[i] >> 8 * byte);
}

FABSCOPE_VECTOR_CLONES void JoinPlanes(std::span<const std::string_view> planes,
                                       std::span<uint64_t> numbers) {
  // So many stay in the nearest cache while each plane is added.
  constexpr size_t kStretch = 1024;
  if (planes.empty()) std::ranges::fill(numbers, 0);
  for (size_t first = 0; first < numbers.size(); first += kStretch) {
    const size_t count = std::min(kStretch, numbers.size() - first);
    uint64_t* const stretch = &numbers[first];
    for (size_t byte = 0; byte < planes.size(); ++byte) {
      const auto* const bytes = reinterpret_cast<const uint8_t*>(&planes[byte][first]);
      if (byte == 0) {
        for (size_t i = 0; i < count; ++i) stretch[i] = bytes[i];
      } else {
        for (size_t i = 0; i < count; ++i) stretch[i] |= uint64_t{bytes[i]} << 8 * byte;
      }
    }
  }
}

}  // namespace fabscope
