// What is left of lines once their numbers are taken out. docs/storage.md has the format.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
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
inline constexpr size_t kMostTemplates = 65'536;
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

// The place of a number.
struct Slot {
  // The text before it.
  std::string_view lead;
  uint16_t column = 0;
  uint8_t field = 0;
  uint8_t decimals = 0;
};

struct LineTemplate {
  std::string_view text;
  std::vector<Slot> slots;
  // With the line's end.
  std::string_view tail;
  uint16_t group = 0;
};

// Templates with numbers in the same fields are a group, which has a column for each of those.
struct Column {
  uint16_t group = 0;
  uint8_t field = 0;
  // A bit for each field in which its group has a number.
  uint32_t fields_of_group = 0;
  // The most decimals that a template gives it. All its numbers get so many, so that they can be
  // subtracted.
  uint8_t scale = 0;
  uint8_t fewest_decimals = kMostDecimals;
};

class TemplateList {
 public:
  // `text` ends with a line end. False if it is malformed, or makes too many templates or columns.
  [[nodiscard]] bool Add(std::string_view text);

  const std::vector<LineTemplate>& templates() const { return templates_; }
  const std::vector<Column>& columns() const { return columns_; }
  size_t group_count() const { return groups_.size(); }
  // A bit for each field in which any template has a number.
  uint32_t fields() const { return fields_; }

 private:
  struct Group {
    uint16_t number = 0;
    uint16_t first_column = 0;
  };

  Group GroupOf(const std::vector<Slot>& slots, uint32_t fields);

  std::deque<std::string> texts_;
  std::vector<LineTemplate> templates_;
  std::vector<Column> columns_;
  // By the bits of the fields.
  std::map<uint32_t, Group> groups_;
  uint32_t fields_ = 0;
};

}  // namespace fabscope::columns
