// What the encoder and the decoder of pieces in columns share. docs/storage.md has the format.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace fabscope::columns {

// The magic, the size of the text, and its XXH3.
inline constexpr std::string_view kMagic = "FSC\1";
inline constexpr size_t kHeaderBytes = 16;

// In a template, this and the letter 'A' + DECIMALS stand for a number.
inline constexpr char kNumberMark = '\1';
// Only so many fields of a line can be numbers.
inline constexpr size_t kMostFields = 32;
inline constexpr size_t kMostColumns = 512;
inline constexpr size_t kMostDigits = 18;
inline constexpr size_t kMostDecimals = 16;

inline constexpr std::array<uint64_t, kMostDigits + 1> kPowersOfTen = [] {
  std::array<uint64_t, kMostDigits + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

constexpr bool EndsField(char byte) {
  return byte == ',' || byte == ';' || byte == '\t' || byte == '\r' || byte == '\n';
}

// What a column's numbers are stored as the difference from. The values are stored.
enum Base : uint8_t { kNothing, kLastInField, kFirstInLine, kLastInColumn, kNamedLine, kBaseCount };

// Text between numbers.
struct Literal {
  std::string_view text;
  // Its start, filled up to a size that is quick to copy.
  std::array<char, 16> head{};
};

struct Slot {
  Literal lead;
  uint16_t column = 0;
  uint8_t field = 0;
  uint8_t decimals = 0;
  // The field of its line's first number.
  uint8_t first_field = 0;
  // The most decimals in its column. All of that column's numbers get so many, so that they can be
  // subtracted.
  uint8_t scale = 0;
  // Whether some column takes its base from this field of a named line.
  bool may_be_named = true;
  // Where Bases keeps its base.
  uint16_t base_cell = 0;
};

struct LineTemplate {
  std::vector<Slot> slots;
  // With the line's end.
  Literal tail;
};

// Lines that have numbers in the same fields share their columns, one for each of those.
class TemplateList {
 public:
  // `text` ends with a line end, and must outlive this. False if it is malformed or needs too many
  // columns.
  [[nodiscard]] bool Add(std::string_view text);

  // After the last template, these two complete the slots. `bases` is by column.
  void FindScales();
  void SetBases(const std::vector<Base>& bases);

  // How many numbers each column has.
  std::vector<size_t> ColumnSizes(const std::vector<uint32_t>& lines) const;

  const std::vector<LineTemplate>& templates() const { return templates_; }
  size_t column_count() const { return column_count_; }

 private:
  std::vector<LineTemplate> templates_;
  // By the bits of the fields.
  std::map<uint32_t, size_t> first_columns_;
  size_t column_count_ = 0;
};

// The numbers that a line's are told by. Differences wrap around.
class Bases {
 public:
  static uint16_t CellOf(Base base, const Slot& slot);

  uint64_t At(size_t cell) const {
    if (cell < kLines) [[likely]]
      return cells_[cell];
    return cells_[cell + cells_[kFields + 1] % kLineNames];
  }

  void Remember(const Slot& slot, uint64_t number) {
    cells_[kFields + slot.field] = number;
    cells_[kColumns + slot.column] = number;
    if (slot.may_be_named)
      cells_[kLines + slot.field * kLineNames + cells_[kFields] % kLineNames] = number;
  }

 private:
  // A line is named by its first field, and names another in its second, as an event's end names
  // its start. Only the lowest byte of a name counts.
  static constexpr size_t kLineNames = 256;
  // Cell 0 stays 0.
  static constexpr size_t kFields = 1;
  static constexpr size_t kColumns = kFields + kMostFields;
  static constexpr size_t kLines = kColumns + kMostColumns;

  std::array<uint64_t, kLines + kMostFields * kLineNames> cells_{};
};

}  // namespace fabscope::columns
