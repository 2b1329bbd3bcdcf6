// XXH3, which tells damage and change at many gigabytes a second. It is no defence against forgery.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

struct XXH3_state_s;

namespace fabscope {

// The 64-bit variant.
uint64_t ShortChecksum(std::string_view bytes);

// The 128-bit variant.
class LongChecksum {
 public:
  // The low half, and the high one.
  using Value = std::pair<uint64_t, uint64_t>;

  LongChecksum();

  void Add(std::string_view bytes);
  Value value() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace fabscope
