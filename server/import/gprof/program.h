// What a profile needs of an ELF file.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <libelf.h>

#include "server/import/gprof/gmon.h"
#include "server/import/parse/address_range.h"

namespace fabscope::gprof {

// An entry of the symbol table. The views point into the program.
struct Symbol {
  std::string_view name;
  // Of a local symbol: the source file that it came from.
  std::string_view file;
  // Without the bit that marks Thumb code.
  uint64_t address = 0;
  uint64_t size = 0;
  // STT_ and STB_ values.
  int type = 0;
  int binding = 0;
  // Where its section ends, if that holds code; else 0.
  uint64_t code_end = 0;
};

class Program {
 public:
  // Takes the start of a file too, which then has no sections. Every error is an UNREADABLE_FILE.
  static absl::StatusOr<Program> Parse(std::string bytes);

  // Valid while the program is.
  Elf* elf() const { return elf_.get(); }
  Layout layout() const;
  // Such as `arm`.
  std::string Architecture() const;
  // False for an object file or a core dump.
  bool IsLinked() const;

  // The loaded segments: all, or those with code.
  std::vector<AddressRange> Segments(bool only_code) const;
  std::vector<AddressRange> CodeSections() const;
  bool HasSection(std::string_view name) const;
  // The defined symbols, in the order of the table. None if the program is stripped.
  std::vector<Symbol> Symbols() const;

 private:
  Program() = default;

  std::unique_ptr<std::string> bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
};

}  // namespace fabscope::gprof
