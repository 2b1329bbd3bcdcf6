#include "server/import/gprof/code_map.h"

#include <algorithm>
#include <tuple>

#include <elf.h>

namespace fabscope::gprof {
namespace {

// A shorter gap after a function is padding. It holds no samples, but shares bins that do.
constexpr uint64_t kAlignment = 16;

bool NamesCode(const Symbol& symbol) {
  // Arm's `$t` and `$d`, and `.L` labels, only mark places inside functions.
  const bool is_marker = symbol.name.starts_with('$') || symbol.name.starts_with(".L");
  return symbol.address < symbol.code_end && !symbol.name.empty() && !is_marker &&
         (symbol.type == STT_FUNC || symbol.type == STT_NOTYPE);
}

// Of several names for one address, the one that a programmer would know comes first.
auto PreferenceOf(const Symbol& symbol) {
  return std::tuple(symbol.address, symbol.type != STT_FUNC, symbol.binding == STB_LOCAL,
                    std::min<size_t>(symbol.name.find_first_not_of('_'), 2));
}

}  // namespace

CodeMap MapCode(std::vector<Symbol> symbols) {
  std::erase_if(symbols, std::not_fn(NamesCode));
  std::ranges::stable_sort(symbols, {}, PreferenceOf);
  CodeMap code;
  for (const Symbol& symbol : symbols) {
    if (!code.empty() && symbol.address == code.back().address) {
      code.back().size = std::max(code.back().size, symbol.size);
      continue;
    }
    const bool is_inner_label = !code.empty() && symbol.type != STT_FUNC &&
                                symbol.address - code.back().address < code.back().size;
    if (!is_inner_label) code.push_back(symbol);
  }
  for (size_t i = 0; i < code.size(); ++i) {
    Symbol& symbol = code[i];
    const uint64_t next = i + 1 < code.size() ? code[i + 1].address : UINT64_MAX;
    const uint64_t room = std::min(next, symbol.code_end) - symbol.address;
    if (symbol.size == 0 || symbol.size > room || room - symbol.size < kAlignment)
      symbol.size = room;
  }
  return code;
}

std::optional<size_t> FindSymbol(const CodeMap& code, uint64_t address) {
  const size_t after = std::ranges::upper_bound(code, address, {}, &Symbol::address) - code.begin();
  if (after == 0 || address - code[after - 1].address >= code[after - 1].size) return std::nullopt;
  return after - 1;
}

}  // namespace fabscope::gprof
