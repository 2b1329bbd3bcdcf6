#include "server/import/aie/array_facts.h"

#include <algorithm>

#include "base/text.h"

namespace fabscope::aie {

std::optional<int32_t> Coordinate(std::optional<double> number) {
  if (!number || *number < 0 || *number > 255) return std::nullopt;
  return static_cast<int32_t>(*number);
}

void SetClock(std::optional<double> mhz, stored::v1::Array& array) {
  if (array.clock_mhz() == 0 && mhz >= 1 && mhz <= 100'000) array.set_clock_mhz(*mhz);
}

void SetGeneration(std::optional<double> number, stored::v1::Array& array) {
  if (array.generation() == 0) array.set_generation(Coordinate(number).value_or(0));
}

void NoteSimulator(Import& import, v1::Target target) {
  import.profile().mutable_array();
  import.SetTarget(target);
}

int64_t RankByDigits(std::string_view path) {
  constexpr size_t kStampDigits = 14;
  std::string digits(path);
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return ParseInt(digits.substr(digits.size() - std::min(digits.size(), kStampDigits))).value_or(0);
}

v1::Tile TileAt(int32_t column, int32_t row) {
  v1::Tile tile;
  tile.set_column(column);
  tile.set_row(row);
  return tile;
}

}  // namespace fabscope::aie
