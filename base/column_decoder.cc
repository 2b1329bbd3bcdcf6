#include <algorithm>
#include <span>

#include "base/byte_planes.h"
#include "base/byte_reader.h"
#include "base/checksum.h"
#include "base/column_bases.h"
#include "base/compression.h"
#include "base/line_printer.h"
#include "base/pieces.h"
#include "base/vector_clones.h"
#include "base/zigzag.h"

namespace fabscope {
namespace columns {
namespace {

// Trusts nothing in the piece, and takes memory only in proportion to the size that it claims.
class Decoder {
 public:
  Decoder(std::string_view piece, LineTable& table)
      : rest_(piece.substr(kMagic.size())),
        size_(TakeNumber(4)),
        checksum_(TakeNumber(8)),
        table_(table) {}

  bool Decode(std::string& text) {
    return ReadOutline() && ReadLines() && ReadColumns() && rest_.empty() &&
           PrintLines(table_, size_, text) && ShortChecksum(text) == checksum_;
  }

 private:
  // 0 past the end.
  uint64_t TakeNumber(size_t bytes) {
    if (rest_.size() < bytes) return 0;
    const uint64_t number = ByteReader(rest_, std::endian::little).Number(bytes);
    rest_.remove_prefix(bytes);
    return number;
  }

  bool TakeFrame(size_t max_bytes, std::string& bytes) {
    const uint64_t size = TakeNumber(4);
    if (size > rest_.size() || !Decompress(rest_.substr(0, size), max_bytes, bytes)) return false;
    rest_.remove_prefix(size);
    return true;
  }

  // Fills `planes_` with some of one size.
  bool TakePlanes() {
    const uint64_t width = TakeNumber(1);
    if (width == 0 || width > kMostPlanes) return false;
    planes_.clear();
    for (std::string& plane : std::span(plane_bytes_).first(width)) {
      if (!TakeFrame(size_ + 1, plane) || plane.size() != plane_bytes_[0].size()) return false;
      planes_.emplace_back(plane);
    }
    return true;
  }

  bool ReadOutline() {
    std::string outline;
    if (!TakeFrame(size_ / 2, outline) || !outline.ends_with('\n')) return false;
    for (std::string_view shapes = outline; !shapes.empty();) {
      const std::string_view shape = shapes.substr(0, shapes.find('\n') + 1);
      if (!table_.list.Add(shape)) return false;
      shapes.remove_prefix(shape.size());
    }
    return true;
  }

  FABSCOPE_VECTOR_CLONES bool ReadLines() {
    if (!TakePlanes() || planes_[0].empty() || !table_.Fits(planes_[0].size(), size_)) return false;
    codes_.resize(planes_[0].size());
    JoinPlanes(planes_, codes_);
    table_.lines.assign(codes_.begin(), codes_.end());
    return std::ranges::max(codes_) < table_.list.templates().size();
  }

  FABSCOPE_VECTOR_CLONES bool ReadColumns() {
    const GroupedLines grouped(table_);
    table_.ResizeFields(table_.lines.size());
    ZeroEmptyCells(table_, grouped);
    std::vector<Base> bases;
    for (const Column& column : table_.list.columns()) {
      const Base base = bases.emplace_back(static_cast<Base>(TakeNumber(1)));
      const uint64_t first_code = TakeNumber(8);
      const std::span<const uint32_t> lines = grouped.Of(column);
      if (!CanHaveBase(column, base) || lines.empty() || !TakePlanes() ||
          planes_[0].size() != lines.size())
        return false;
      const std::span<uint64_t> codes(codes_.data(), lines.size());
      JoinPlanes(planes_, codes);
      codes.front() = first_code;
      if (base != kNothing) {
        for (uint64_t& code : codes) code = FromZigZag(code);
      }
      const std::span<uint64_t> differences = table_.numbers[column.field];
      for (size_t row = 0; row < lines.size(); ++row) differences[lines[row]] = codes[row];
    }
    AddBases(table_, grouped, bases);
    return true;
  }

  std::string_view rest_;
  size_t size_;
  uint64_t checksum_;
  LineTable& table_;
  std::array<std::string, kMostPlanes> plane_bytes_;
  std::vector<std::string_view> planes_;
  // Room for one number of each line.
  UnsetVector<uint64_t> codes_;
};

}  // namespace
}  // namespace columns

bool DecodeColumns(std::string_view piece, DecodedPiece& decoded) {
  decoded.table.Clear();
  return IsInColumns(piece) && columns::Decoder(piece, decoded.table).Decode(decoded.bytes);
}

}  // namespace fabscope
