#include "base/pieces.h"

#include "base/byte_reader.h"
#include "base/compression.h"
#include "base/line_templates.h"

namespace fabscope {

std::string EncodePiece(std::string_view bytes) {
  // Below this, the columns' own frames can outweigh their gain.
  constexpr size_t kSurelyWorthIt = 256 << 10;
  std::optional<std::string> in_columns = EncodeColumns(bytes);
  if (in_columns && bytes.size() >= kSurelyWorthIt && 2 * in_columns->size() < bytes.size())
    return *std::move(in_columns);
  std::string frame = Compress(bytes);
  return in_columns && in_columns->size() < frame.size() ? *std::move(in_columns) : frame;
}

bool IsInColumns(std::string_view piece) {
  return piece.size() >= columns::kHeaderBytes && piece.starts_with(columns::kMagic);
}

std::optional<size_t> SizeOfDecoded(std::string_view piece) {
  if (!IsInColumns(piece)) return ContentSize(piece);
  return ByteReader(piece.substr(columns::kMagic.size()), std::endian::little).Number(4);
}

bool DecodePiece(std::string_view piece, size_t max_bytes, DecodedPiece& decoded) {
  if (IsInColumns(piece)) return SizeOfDecoded(piece) <= max_bytes && DecodeColumns(piece, decoded);
  decoded.table.Clear();
  return Decompress(piece, max_bytes, decoded.bytes);
}

}  // namespace fabscope
