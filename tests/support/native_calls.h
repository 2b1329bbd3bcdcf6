// Writes a synthetic trace of the native API, a call at a time. Times are in milliseconds.
#pragma once

#include <map>
#include <string>

#include <fmt/format.h>

#include "tests/support/xrt_text.h"

namespace fabscope::testing {

class NativeCalls {
 public:
  NativeCalls& Call(const std::string& function, int64_t start, int64_t end) {
    return Add(function, 1, start, end);
  }
  NativeCalls& Read(int64_t start, int64_t end) {
    return Call("xrt::bo::sync", start, end).Add("READ", 2, start, end);
  }
  NativeCalls& Write(int64_t start, int64_t end) {
    return Call("xrt::bo::sync", start, end).Add("WRITE", 3, start, end);
  }

  std::string Text() const {
    Vtf trace = NativeTrace("");
    for (const auto& [time, line] : events_) trace.events += line;
    trace.more_strings = strings_;
    return trace.Text();
  }

 private:
  NativeCalls& Add(const std::string& name, int row, int64_t start, int64_t end) {
    const int64_t id = 100 + std::ssize(events_);
    strings_ += fmt::format("{},{}\n", id, name);
    events_.emplace(start, fmt::format("{},0,{},{},API_CALL,{}\n", id, start, row, id));
    events_.emplace(end, fmt::format("{},{},{},{},API_CALL,{}\n", id + 1, id, end, row, id));
    return *this;
  }

  // By time, as the runtime writes them.
  std::multimap<int64_t, std::string> events_;
  std::string strings_;
};

}  // namespace fabscope::testing
