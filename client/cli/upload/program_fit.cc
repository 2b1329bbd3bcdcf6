#include "client/cli/upload/program_fit.h"

#include <algorithm>
#include <cstddef>

#include <elf.h>

#include "base/byte_reader.h"

namespace fabscope::cli {
namespace {

// Reads fields of either file, which have the program's address width and byte order.
class FieldReader {
 public:
  explicit FieldReader(std::string_view elf)
      : is_wide_(elf[EI_CLASS] == ELFCLASS64),
        order_(elf[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little) {}

  size_t address_bytes() const { return is_wide_ ? 8 : 4; }
  size_t ByWidth(size_t narrow, size_t wide) const { return is_wide_ ? wide : narrow; }

  // 0 past the end.
  uint64_t Number(std::string_view bytes, uint64_t offset, size_t size) const {
    if (offset > bytes.size() || size > bytes.size() - offset) return 0;
    return ByteReader(bytes.substr(offset), order_).Number(size);
  }
  uint64_t Address(std::string_view bytes, uint64_t offset) const {
    return Number(bytes, offset, address_bytes());
  }

 private:
  bool is_wide_;
  std::endian order_;
};

// A gmon file has a header of 20 bytes, and then as a rule its histogram: a tag, the first and the
// last address, two 32-bit numbers, and the word "seconds". 0 if it has none in this width.
uint64_t EndOfHistogram(const FieldReader& fields, std::string_view gmon) {
  constexpr size_t kFirstAddress = 21;
  const size_t unit = kFirstAddress + 2 * fields.address_bytes() + 8;
  if (gmon.size() < unit || !gmon.substr(unit).starts_with("seconds")) return 0;
  return fields.Address(gmon, kFirstAddress + fields.address_bytes());
}

}  // namespace

ProgramFit FitOfProgram(std::string_view elf_start, std::string_view gmon_start) {
  // The profile's end is rounded up to a whole bin.
  constexpr uint64_t kSlack = 16;
  if (elf_start.size() < EI_NIDENT) return ProgramFit::kNone;
  const FieldReader fields(elf_start);
  const uint64_t profile_end = EndOfHistogram(fields, gmon_start);
  const uint64_t table = fields.Address(
      elf_start, fields.ByWidth(offsetof(Elf32_Ehdr, e_phoff), offsetof(Elf64_Ehdr, e_phoff)));
  const uint64_t count = fields.Number(
      elf_start, fields.ByWidth(offsetof(Elf32_Ehdr, e_phnum), offsetof(Elf64_Ehdr, e_phnum)), 2);

  ProgramFit best = ProgramFit::kNone;
  for (uint64_t index = 0; index < count; ++index) {
    const uint64_t entry = table + index * fields.ByWidth(sizeof(Elf32_Phdr), sizeof(Elf64_Phdr));
    const uint64_t flags = fields.Number(
        elf_start,
        entry + fields.ByWidth(offsetof(Elf32_Phdr, p_flags), offsetof(Elf64_Phdr, p_flags)), 4);
    if (fields.Number(elf_start, entry, 4) != PT_LOAD || (flags & PF_X) == 0) continue;
    const uint64_t start = fields.Address(
        elf_start,
        entry + fields.ByWidth(offsetof(Elf32_Phdr, p_vaddr), offsetof(Elf64_Phdr, p_vaddr)));
    const uint64_t end =
        start + fields.Address(elf_start, entry + fields.ByWidth(offsetof(Elf32_Phdr, p_memsz),
                                                                 offsetof(Elf64_Phdr, p_memsz)));
    if (profile_end <= start || profile_end > end + kSlack) continue;
    best = std::max(best, profile_end >= end ? ProgramFit::kExact : ProgramFit::kWithin);
  }
  return best;
}

}  // namespace fabscope::cli
