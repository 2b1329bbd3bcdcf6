#include "tests/support/written_program.h"

#include <algorithm>
#include <random>

namespace fabscope::testing {
namespace {

struct ByteWriter {
  void Put(size_t width, std::initializer_list<uint64_t> numbers) {
    for (const uint64_t number : numbers) {
      for (size_t i = 0; i < width; ++i)
        bytes += static_cast<char>(number >> 8 * (order == std::endian::big ? width - 1 - i : i));
    }
  }

  std::endian order;
  std::string bytes;
};

}  // namespace

std::string WrittenProgram::Elf() const {
  using namespace std::string_literals;
  std::string strings = "\0.text\0.symtab\0.strtab\0"s;
  ByteWriter table{order, std::string(sizeof(Elf32_Sym), '\0')};
  for (const WrittenSymbol& symbol : symbols) {
    table.Put(4, {strings.size(), symbol.address, symbol.size});
    table.Put(1, {static_cast<uint64_t>(ELF32_ST_INFO(symbol.binding, symbol.type)), 0});
    table.Put(2, {symbol.type == STT_FILE ? SHN_ABS : 1U});
    strings += symbol.name + '\0';
  }
  strings.resize((strings.size() + 3) / 4 * 4);
  const uint64_t code_bytes = end - start;
  const uint64_t code_at = sizeof(Elf32_Ehdr) + sizeof(Elf32_Phdr);
  const uint64_t table_at = code_at + (code_bytes + 3) / 4 * 4;
  const uint64_t strings_at = table_at + table.bytes.size();
  const uint64_t locals = 1 + std::ranges::count(symbols, STB_LOCAL, &WrittenSymbol::binding);

  ByteWriter out{order, "\177ELF\1"s + (order == std::endian::big ? '\2' : '\1') + '\1'};
  out.bytes.resize(EI_NIDENT);
  out.Put(2, {ET_EXEC, static_cast<uint64_t>(machine)});
  out.Put(4, {EV_CURRENT, start, sizeof(Elf32_Ehdr), strings_at + strings.size(), 0});
  out.Put(2, {sizeof(Elf32_Ehdr), sizeof(Elf32_Phdr), 1, sizeof(Elf32_Shdr), 4, 3});
  out.Put(4, {PT_LOAD, code_at, start, start, code_bytes, code_bytes, PF_R | PF_X, 4});
  out.bytes.resize(table_at);
  out.bytes += table.bytes + strings + std::string(sizeof(Elf32_Shdr), '\0');
  out.Put(4, {1, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, start, code_at, code_bytes, 0, 0, 4, 0});
  out.Put(4, {7, symbols.empty() ? SHT_NULL : uint64_t{SHT_SYMTAB}, 0, 0, table_at,
              table.bytes.size(), 3, locals, 4, sizeof(Elf32_Sym)});
  out.Put(4, {15, SHT_STRTAB, 0, 0, strings_at, strings.size(), 0, 0, 1, 0});
  return out.bytes;
}

std::string WrittenProgram::Gmon() const {
  const uint32_t low = start / bin_bytes * bin_bytes;
  std::vector<uint16_t> bins((end - low) / bin_bytes);
  for (const auto& [address, count] : samples) bins.at((address - low) / bin_bytes) += count;
  ByteWriter out{order, "gmon"};
  out.Put(4, {version, 0, 0, 1 - version});
  out.Put(1, {0});
  out.Put(4, {low, low + bins.size() * bin_bytes, bins.size(), rate});
  out.bytes += "seconds" + std::string(8, '\0') + "s";
  for (const uint16_t bin : bins) out.Put(2, {bin});
  for (const WrittenArc& arc : arcs) {
    out.Put(1, {1});
    out.Put(4, {arc.from, arc.to, arc.count});
  }
  return out.bytes;
}

std::vector<v1::CallRow> CallRowsOf(const Profile& profile, int64_t offset, size_t limit) {
  std::vector<v1::CallRow> rows;
  VisitCallRows(ChooseFunctions(profile, {}).value(), offset, [&](v1::CallRow row) {
    rows.push_back(std::move(row));
    return rows.size() < limit;
  });
  return rows;
}

WrittenProgram RandomProgram(uint32_t functions, uint64_t seed) {
  std::mt19937_64 random(seed);
  WrittenProgram program;
  const auto address = [&](uint64_t function) {
    return program.start + 64 * static_cast<uint32_t>(function);
  };
  // gprof gives the last symbol no samples.
  program.end = address(functions + 1);
  for (uint32_t i = 0; i <= functions; ++i) {
    program.symbols.push_back({"f" + std::to_string(i), address(i), 64});
    if (i == functions) break;
    program.samples[address(i) + 16 * static_cast<uint32_t>(random() % 4)] = 1 + random() % 200;
    for (uint32_t site = 0; site < 4 && i + 1 < functions; ++site) {
      const bool back = i > 0 && site == 0 && random() % 20 == 0;
      const uint64_t callee =
          back ? i - random() % 2 : i + 1 + (site == 1 ? 0 : random() % (functions - i - 1));
      program.arcs.push_back({address(i) + 24 + 8 * site, address(callee) + 12,
                              static_cast<uint32_t>(1 + random() % 1000)});
    }
  }
  return program;
}

}  // namespace fabscope::testing
