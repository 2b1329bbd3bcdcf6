#include "server/import/gprof/program.h"

#include <gelf.h>

#include "base/status.h"

namespace fabscope::gprof {
namespace {

// What Xilinx's tools used before MicroBlaze had a number.
constexpr int kOldMicroBlaze = 0xBAAB;

GElf_Ehdr HeaderOf(Elf* elf) {
  GElf_Ehdr header{};
  gelf_getehdr(elf, &header);
  return header;
}

// By index.
std::vector<GElf_Shdr> SectionsOf(Elf* elf) {
  std::vector<GElf_Shdr> sections(1);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;)
    gelf_getshdr(section, &sections.emplace_back());
  return sections;
}

bool HoldsCode(const GElf_Shdr& section) {
  return (section.sh_flags & SHF_EXECINSTR) != 0 && section.sh_size > 0;
}

std::string_view StringAt(Elf* elf, size_t table, size_t offset) {
  const char* text = elf_strptr(elf, table, offset);
  return text == nullptr ? "" : text;
}

}  // namespace

absl::StatusOr<Program> Program::Parse(std::string bytes) {
  [[maybe_unused]] static const unsigned kVersion = elf_version(EV_CURRENT);
  Program program;
  program.bytes_ = std::make_unique<std::string>(std::move(bytes));
  program.elf_.reset(elf_memory(program.bytes_->data(), program.bytes_->size()));
  GElf_Ehdr header{};
  if (program.elf_ != nullptr && gelf_getehdr(program.elf(), &header) != nullptr) return program;
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "its ELF header is damaged; copy it again");
}

Layout Program::layout() const {
  const GElf_Ehdr header = HeaderOf(elf());
  return {header.e_ident[EI_CLASS] == ELFCLASS64 ? 8U : 4U,
          header.e_ident[EI_DATA] == ELFDATA2MSB ? std::endian::big : std::endian::little};
}

std::string Program::Architecture() const {
  switch (const int machine = HeaderOf(elf()).e_machine) {
    case EM_ARM:
      return "arm";
    case EM_AARCH64:
      return "aarch64";
    case EM_MICROBLAZE:
    case kOldMicroBlaze:
      return "microblaze";
    case EM_PPC:
      return "powerpc";
    case EM_RISCV:
      return "riscv";
    case EM_X86_64:
      return "x86_64";
    default:
      return fmt::format("elf_machine_{}", machine);
  }
}

bool Program::IsLinked() const {
  const int type = HeaderOf(elf()).e_type;
  return type == ET_EXEC || type == ET_DYN;
}

std::vector<AddressRange> Program::Segments(bool only_code) const {
  std::vector<AddressRange> ranges;
  GElf_Phdr segment{};
  for (int i = 0; gelf_getphdr(elf(), i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_LOAD && (!only_code || (segment.p_flags & PF_X) != 0))
      ranges.push_back({segment.p_vaddr, segment.p_vaddr + segment.p_memsz});
  }
  return ranges;
}

std::vector<AddressRange> Program::CodeSections() const {
  std::vector<AddressRange> ranges;
  for (const GElf_Shdr& section : SectionsOf(elf())) {
    if (HoldsCode(section)) ranges.push_back({section.sh_addr, section.sh_addr + section.sh_size});
  }
  return ranges;
}

bool Program::HasSection(std::string_view name) const {
  size_t names = 0;
  elf_getshdrstrndx(elf(), &names);
  return std::ranges::any_of(SectionsOf(elf()), [&](const GElf_Shdr& section) {
    return StringAt(elf(), names, section.sh_name) == name;
  });
}

std::vector<Symbol> Program::Symbols() const {
  const std::vector<GElf_Shdr> sections = SectionsOf(elf());
  const auto table = std::ranges::find(sections, SHT_SYMTAB, &GElf_Shdr::sh_type);
  if (table == sections.end()) return {};
  Elf_Data* entries = elf_getdata(elf_getscn(elf(), table - sections.begin()), nullptr);
  const bool has_thumb = HeaderOf(elf()).e_machine == EM_ARM;
  std::vector<Symbol> symbols;
  std::string_view file;
  GElf_Sym entry{};
  for (int i = 0; gelf_getsym(entries, i, &entry) != nullptr; ++i) {
    Symbol symbol{.name = StringAt(elf(), table->sh_link, entry.st_name),
                  .address = entry.st_value,
                  .size = entry.st_size,
                  .type = GELF_ST_TYPE(entry.st_info),
                  .binding = GELF_ST_BIND(entry.st_info)};
    if (symbol.type == STT_FILE) file = symbol.name;
    if (symbol.type == STT_FILE || symbol.type == STT_SECTION || entry.st_shndx == SHN_UNDEF)
      continue;
    if (symbol.binding == STB_LOCAL) symbol.file = file;
    if (has_thumb && (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC))
      symbol.address &= ~uint64_t{1};
    if (entry.st_shndx < sections.size() && HoldsCode(sections[entry.st_shndx]))
      symbol.code_end = sections[entry.st_shndx].sh_addr + sections[entry.st_shndx].sh_size;
    symbols.push_back(symbol);
  }
  return symbols;
}

}  // namespace fabscope::gprof
