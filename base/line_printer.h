// The last step of decoding a piece in columns: it puts the numbers back into the lines.
#pragma once

#include <string>

#include "base/line_table.h"
#include "base/vector_clones.h"

namespace fabscope::columns {

// Replaces `text`, and fills the table's `line_starts`. Each number has the decimals of its column.
// False unless the lines have `size` bytes and then one more line feed, which is left out.
[[nodiscard]] bool PrintLines(LineTable& table, size_t size, std::string& text,
                              bool with_vectors = HasAvx2());

}  // namespace fabscope::columns
