// Tells from their starts alone whether a gmon file could be of a program, so that the other
// programs of a build tree stay on the machine. The server checks the whole of those that are sent.
#pragma once

#include <cstdint>
#include <string_view>

namespace fabscope::cli {

// The better comes later.
enum class ProgramFit : uint8_t {
  kNone,
  // The profile ends within the program's code segment, which may also hold constants.
  kWithin,
  // Both end at the same address.
  kExact,
};

ProgramFit FitOfProgram(std::string_view elf_start, std::string_view gmon_start);

}  // namespace fabscope::cli
