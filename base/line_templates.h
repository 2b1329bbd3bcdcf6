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
enum Base : uint8_t { kNothing, kLastInField, kFirstInLine, kLastInColumn, kBaseCount };

struct Slot {
  // The text before the number.
  std::string_view lead;
  uint16_t column = 0;
  uint8_t field = 0;
  uint8_t decimals = 0;
};

struct LineTemplate {
  std::vector<Slot> slots;
  // With the line's end.
  std::string_view tail;
};

// Lines that have numbers in the same fields share their columns, one for each of those.
class TemplateList {
 public:
  // `text` ends with a line end, and must outlive this. False if it is malformed or needs too many
  // columns.
  [[nodiscard]] bool Add(std::string_view text);

  const std::vector<LineTemplate>& templates() const { return templates_; }
  size_t column_count() const { return column_count_; }

 private:
  std::vector<LineTemplate> templates_;
  // By the bits of the fields.
  std::map<uint32_t, size_t> first_columns_;
  size_t column_count_ = 0;
};

// The numbers that a line's are told by. Differences wrap around.
struct Bases {
  uint64_t Of(Base base, const Slot& slot) const {
    const std::array<uint64_t, kBaseCount> choices = {0, last_in_field[slot.field], first_in_line,
                                                      last_in_column[slot.column]};
    return choices[base];
  }

  void Remember(const Slot& slot, uint64_t number, bool is_first) {
    last_in_field[slot.field] = number;
    last_in_column[slot.column] = number;
    if (is_first) first_in_line = number;
  }

  std::array<uint64_t, kMostFields> last_in_field{};
  std::array<uint64_t, kMostColumns> last_in_column{};
  // For the first number itself, that of the line before.
  uint64_t first_in_line = 0;
};

// Small differences of either sign become small numbers.
constexpr uint64_t ZigZag(uint64_t difference) {
  return difference << 1 ^ (0 - (difference >> 63));
}
constexpr uint64_t UnZigZag(uint64_t code) { return code >> 1 ^ (0 - (code & 1)); }

}  // namespace fabscope::columns
