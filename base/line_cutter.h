// The first step of putting text in columns: it takes the numbers out of the lines.
#pragma once

#include <optional>

#include "base/line_table.h"
#include "base/vector_clones.h"

namespace fabscope::columns {

// Nothing if the lines have too little in common. Each number has its own count of decimals,
// and empty cells are not set.
std::optional<LineTable> CutLines(std::string_view text, bool with_vectors = HasAvx2());

}  // namespace fabscope::columns
