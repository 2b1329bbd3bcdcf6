#pragma once

#include <compare>
#include <cstdint>

namespace fabscope {

// The end is exclusive.
struct AddressRange {
  uint64_t start = 0;
  uint64_t end = 0;

  friend auto operator<=>(const AddressRange&, const AddressRange&) = default;
};

}  // namespace fabscope
