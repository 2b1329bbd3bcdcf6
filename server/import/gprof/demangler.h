// Turns C++ symbols into source names. A symbol refers back to its own parts, so a few hundred
// bytes can stand for more text than any machine holds; the usual __cxa_demangle would try.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace fabscope::gprof {

class Demangler {
 public:
  // The work for all symbols together, in bytes of names.
  explicit Demangler(int64_t budget) : budget_(budget) {}

  // Nothing for a symbol that is not of C++, that stands for more than 64 KiB, or that comes after
  // the budget is spent.
  std::optional<std::string> SourceName(const std::string& symbol);

 private:
  int64_t budget_;
};

}  // namespace fabscope::gprof
