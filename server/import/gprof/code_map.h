// Which function each address belongs to.
#pragma once

#include <optional>
#include <vector>

#include "server/import/gprof/program.h"

namespace fabscope::gprof {

// By address, none overlapping another. A symbol's `size` is all that it stands for.
using CodeMap = std::vector<Symbol>;

// Unlike gprof, keeps the compiler's clones as functions of their own, and ends each function where
// its size says.
CodeMap MapCode(std::vector<Symbol> symbols);

// The index of the symbol that covers `address`.
std::optional<size_t> FindSymbol(const CodeMap& code, uint64_t address);

}  // namespace fabscope::gprof
