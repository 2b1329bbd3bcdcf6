// A piece of a file as it is sent and kept: in columns, or as one Zstandard frame. Safe to call
// from several threads.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/line_table.h"

namespace fabscope {

struct DecodedPiece {
  const columns::LineTable* table_or_null() const { return table.lines.empty() ? nullptr : &table; }

  std::string bytes;
  // The same as a table, so that an importer need not parse its numbers. It has no lines unless the
  // piece is in columns.
  columns::LineTable table;
};

// In columns where that suits the bytes.
std::string EncodePiece(std::string_view bytes);

bool IsInColumns(std::string_view piece);

// The size that it claims for its bytes, if it starts as a piece does.
std::optional<size_t> SizeOfDecoded(std::string_view piece);

// Replaces `decoded`, reusing its memory. False unless the bytes are the ones that were encoded, by
// their checksum, and at most `max_bytes`.
[[nodiscard]] bool DecodePiece(std::string_view piece, size_t max_bytes, DecodedPiece& decoded);

// Nothing if the text is not mostly lines of a few shapes that differ in their numbers.
std::optional<std::string> EncodeColumns(std::string_view text);
[[nodiscard]] bool DecodeColumns(std::string_view piece, DecodedPiece& decoded);

}  // namespace fabscope
