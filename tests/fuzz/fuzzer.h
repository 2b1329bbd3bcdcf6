// What the fuzzers share. Each defines LLVMFuzzerTestOneInput.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fabscope::testing {

inline std::string_view BytesOf(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Ends the process with a finding, unless `flaw` is empty.
void RequireNo(std::string_view flaw);

}  // namespace fabscope::testing
