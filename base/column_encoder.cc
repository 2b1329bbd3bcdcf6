#include <algorithm>
#include <span>
#include <utility>

#include "base/byte_planes.h"
#include "base/checksum.h"
#include "base/column_bases.h"
#include "base/compression.h"
#include "base/line_cutter.h"
#include "base/pieces.h"
#include "base/vector_clones.h"
#include "base/zigzag.h"

namespace fabscope {
namespace columns {
namespace {

void AppendLittleEndian(uint64_t number, size_t bytes, std::string& out) {
  for (size_t i = 0; i < bytes; ++i) out += static_cast<char>(number >> 8 * i);
}

void AppendFrame(std::string_view frame, std::string& out) {
  AppendLittleEndian(frame.size(), 4, out);
  out += frame;
}

void AppendPlanes(std::span<const uint64_t> numbers, std::string& out) {
  const size_t width = std::max<size_t>(CountPlanes(numbers), 1);
  out += static_cast<char>(width);
  std::string plane;
  for (size_t byte = 0; byte < width; ++byte) {
    SplitOffPlane(numbers, byte, plane);
    AppendFrame(CompressPlane(plane), out);
  }
}

// Gives each number the decimals of its column. False if one then has too many digits.
bool ScaleNumbers(LineTable& table, const GroupedLines& grouped) {
  for (const Column& column : table.list.columns()) {
    if (column.fewest_decimals == column.scale) continue;
    for (const uint32_t line : grouped.Of(column)) {
      const std::vector<Slot>& slots = table.list.templates()[table.lines[line]].slots;
      const size_t zeros =
          column.scale - std::ranges::find(slots, column.field, &Slot::field)->decimals;
      uint64_t& number = table.numbers[column.field][line];
      if (number >= kPowersOfTen[kMostDigits - zeros]) return false;
      number *= kPowersOfTen[zeros];
    }
  }
  return true;
}

FABSCOPE_VECTOR_CLONES void AppendColumns(LineTable& table, const GroupedLines& grouped,
                                          std::string& out) {
  const std::vector<Base> bases = SubtractBases(table, grouped);
  UnsetVector<uint64_t> room(table.lines.size());
  for (size_t number = 0; number < bases.size(); ++number) {
    const Column& column = table.list.columns()[number];
    const std::span<const uint32_t> lines = grouped.Of(column);
    const std::span<const uint64_t> differences = table.numbers[column.field];
    const std::span<uint64_t> codes(room.data(), lines.size());
    for (size_t row = 0; row < lines.size(); ++row) codes[row] = differences[lines[row]];
    if (bases[number] != kNothing) {
      for (uint64_t& code : codes) code = ToZigZag(code);
    }
    out += static_cast<char>(bases[number]);
    // The first has no base yet, and would add planes for itself alone.
    AppendLittleEndian(std::exchange(codes.front(), 0), 8, out);
    AppendPlanes(codes, out);
  }
}

std::optional<std::string> Encode(std::string_view text) {
  std::optional<LineTable> table = CutLines(text);
  if (!table) return std::nullopt;
  const GroupedLines grouped(*table);
  ZeroEmptyCells(*table, grouped);
  if (!ScaleNumbers(*table, grouped)) return std::nullopt;
  std::string out(kMagic);
  AppendLittleEndian(text.size(), 4, out);
  AppendLittleEndian(ShortChecksum(text), 8, out);
  std::string outline;
  for (const LineTemplate& line : table->list.templates()) outline += line.text;
  AppendFrame(Compress(outline), out);
  AppendPlanes(std::vector<uint64_t>(table->lines.begin(), table->lines.end()), out);
  AppendColumns(*table, grouped, out);
  return out;
}

}  // namespace
}  // namespace columns

std::optional<std::string> EncodeColumns(std::string_view text) {
  return text.size() > INT32_MAX ? std::nullopt : columns::Encode(text);
}

}  // namespace fabscope
