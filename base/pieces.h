// A piece of a file as it is sent and kept: in columns, or as one Zstandard frame. Safe to call
// from several threads.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fabscope {

// In columns where that suits the bytes.
std::string EncodePiece(std::string_view bytes);

bool IsInColumns(std::string_view piece);

// The size that it claims for its bytes, if it starts as a piece does.
std::optional<size_t> SizeOfDecoded(std::string_view piece);

// Replaces `bytes`, reusing its memory. False unless they are the ones that were encoded, by their
// checksum, and at most `max_bytes`.
[[nodiscard]] bool DecodePiece(std::string_view piece, size_t max_bytes, std::string& bytes);

// Nothing if the text is not mostly lines of a few shapes that differ in their numbers.
std::optional<std::string> EncodeColumns(std::string_view text);
[[nodiscard]] bool DecodeColumns(std::string_view piece, std::string& text);

}  // namespace fabscope
