#include "base/line_printer.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/line_cells.h"

namespace fabscope::columns {
namespace {

// Any 64-bit number, with a point and the most decimals.
constexpr size_t kMostBytesOfNumber = 20 + 1 + kMostDecimals;

// `number` has `scale` decimals, of which the first `decimals` are written.
char* PutNumber(uint64_t number, size_t scale, size_t decimals, char* out) {
  char* const end = out + kMostBytesOfNumber;
  if (scale == 0) return std::to_chars(out, end, number).ptr;
  const uint64_t one = kPowersOfTen[scale];
  char* const point = std::to_chars(out, end, number / one).ptr;
  if (decimals == 0) return point;
  // The 1 keeps the zeros after it, and then makes way for the point.
  std::to_chars(point, end, one + number % one);
  *point = '.';
  return point + 1 + decimals;
}

char* PutLine(const LineTable& table, size_t line, char* out) {
  const LineTemplate& its_template = table.list.templates()[table.lines[line]];
  for (const Slot& slot : its_template.slots) {
    out = std::ranges::copy(slot.lead, out).out;
    const size_t scale = table.list.columns()[slot.column].scale;
    out = PutNumber(table.numbers[slot.field][line], scale, slot.decimals, out);
  }
  return std::ranges::copy(its_template.tail, out).out;
}

size_t MostBytesOfLine(const TemplateList& list) {
  size_t most = 0;
  for (const LineTemplate& line : list.templates())
    most = std::max(most, line.text.size() + line.slots.size() * kMostBytesOfNumber);
  return most;
}

}  // namespace

bool PrintLines(LineTable& table, size_t size, std::string& text, bool with_vectors) {
  text.resize(size + 1 + MostBytesOfLine(table.list) + LineCells::kOverrun);
  table.line_starts.resize(table.lines.size());
  std::optional<LineCells> cells;
  if (with_vectors) cells.emplace(table);
  size_t printed = 0;
  for (size_t line = 0; line < table.lines.size(); ++line) {
    if (cells) cells->Print(line, text.data(), printed, size);
    if (line == table.lines.size()) break;
    if (printed > size) return false;
    table.line_starts[line] = static_cast<uint32_t>(printed);
    printed = PutLine(table, line, &text[printed]) - text.data();
  }
  text.resize(size);
  return printed == size + 1;
}

}  // namespace fabscope::columns
