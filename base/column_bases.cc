// Each base has a loop of its own over one field. One loop over the lines that looked up each
// number's base would keep waiting for numbers that it had just stored.
#include "base/column_bases.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/zigzag.h"

namespace fabscope::columns {
namespace {

// A line with a number in this field names an earlier one by that line's first field, as an event's
// end names its start.
constexpr size_t kNamingField = 1;
// Only the lowest 12 bits of a name count.
constexpr size_t kLineNames = 4096;
constexpr uint32_t kNoLine = UINT32_MAX;

enum class Direction : uint8_t { kSubtract, kAdd };

bool NamesLines(const Column& column) { return (column.fields_of_group >> kNamingField & 1) != 0; }

size_t FirstFieldOf(const Column& column) { return std::countr_zero(column.fields_of_group); }

class Differences {
 public:
  Differences(LineTable& table, const GroupedLines& grouped)
      : table_(table), columns_(table.list.columns()), grouped_(grouped) {}

  std::vector<Base> Subtract() {
    FindNamedLines();
    std::vector<Base> bases;
    bases.reserve(columns_.size());
    for (const Column& column : columns_) bases.push_back(ChooseBase(column));
    // Exactly the other way round from adding, so that each base is still whole when it is needed.
    for (size_t field = kMostFields; field-- > 0;) {
      for (const Base base : {kNamedLine, kLastInColumn, kFirstInLine, kLastInField})
        Apply<Direction::kSubtract>(field, base, bases);
    }
    return bases;
  }

  void Add(std::span<const Base> bases) {
    for (size_t field = 0; field < kMostFields; ++field) {
      for (const Base base : {kLastInField, kFirstInLine, kLastInColumn, kNamedLine})
        Apply<Direction::kAdd>(field, base, bases);
      if (field == kNamingField && std::ranges::count(bases, kNamedLine) > 0) FindNamedLines();
    }
  }

 private:
  // The first two fields must have their numbers, not their differences.
  void FindNamedLines() {
    const std::span<const uint16_t> groups = grouped_.groups();
    named_.assign(groups.size(), kNoLine);
    const std::span<const uint64_t> own_names = table_.numbers[0];
    const std::span<const uint64_t> other_names = table_.numbers[kNamingField];
    if (own_names.empty() || other_names.empty()) return;
    // A line that names another cannot be named, so it is noted in a second half that nobody reads.
    std::vector<size_t> halves(table_.list.group_count());
    for (const Column& column : columns_)
      halves[column.group] = NamesLines(column) ? kLineNames : 0;
    std::vector<uint32_t> last_lines(2 * kLineNames, kNoLine);
    for (size_t line = 0; line < groups.size(); ++line) {
      named_[line] = last_lines[other_names[line] % kLineNames];
      last_lines[halves[groups[line]] + own_names[line] % kLineNames] = static_cast<uint32_t>(line);
    }
  }

  uint64_t NumberOfNamed(const uint64_t* numbers, size_t line) const {
    return named_[line] == kNoLine ? 0 : numbers[named_[line]];
  }

  // By the bits that each base needs in a sample of rows. A difference must save one, since those
  // of unrelated numbers are as short as the numbers, but more varied.
  Base ChooseBase(const Column& column) const {
    constexpr size_t kSampledRows = 200;
    const uint64_t* const numbers = table_.numbers[column.field].data();
    const std::span<const uint32_t> lines = grouped_.Of(column);
    std::array<uint64_t, kBaseCount> bits{};
    // An odd stride does not keep to one of two kinds of rows that take turns.
    for (size_t row = 1; row < lines.size(); row += lines.size() / kSampledRows | 1) {
      const size_t line = lines[row];
      const uint64_t last_in_column = numbers[lines[row - 1]];
      const auto count = [&](Base base, uint64_t from) {
        bits[base] += 1 + std::bit_width(ToZigZag(numbers[line] - from));
      };
      bits[kNothing] += std::bit_width(numbers[line]);
      count(kLastInField, numbers[line - 1] != 0 ? numbers[line - 1] : last_in_column);
      count(kFirstInLine, table_.numbers[FirstFieldOf(column)][line]);
      count(kLastInColumn, last_in_column);
      count(kNamedLine, NumberOfNamed(numbers, line));
    }
    Base best = kNothing;
    for (const Base base : {kLastInField, kFirstInLine, kLastInColumn, kNamedLine}) {
      if (CanHaveBase(column, base) && bits[base] < bits[best]) best = base;
    }
    return best;
  }

  // Changes `cell` between a number and its difference from `base`. Returns the number.
  template <Direction kDirection>
  static uint64_t Step(uint64_t& cell, uint64_t base) {
    if constexpr (kDirection == Direction::kAdd) return cell += base;
    return std::exchange(cell, cell - base);
  }

  // To the columns of this field that have this base.
  template <Direction kDirection>
  void Apply(size_t field, Base base, std::span<const Base> bases) {
    uint64_t* const numbers = table_.numbers[field].data();
    // By group: all bits if it is one of those whose base is the last in the field.
    std::vector<uint64_t> masks;
    for (size_t number = 0; number < columns_.size(); ++number) {
      const Column& column = columns_[number];
      if (column.field != field || bases[number] != base) continue;
      if (base == kLastInField) {
        masks.resize(table_.list.group_count());
        masks[column.group] = UINT64_MAX;
      } else {
        ApplyToColumn<kDirection>(column, base, numbers);
      }
    }
    if (!masks.empty()) ApplyAlongField<kDirection>(masks, numbers);
  }

  template <Direction kDirection>
  void ApplyToColumn(const Column& column, Base base, uint64_t* numbers) const {
    const std::span<const uint32_t> lines = grouped_.Of(column);
    if (base == kFirstInLine) {
      const uint64_t* const firsts = table_.numbers[FirstFieldOf(column)].data();
      for (const uint32_t line : lines) Step<kDirection>(numbers[line], firsts[line]);
    } else if (base == kLastInColumn) {
      uint64_t last = 0;
      for (const uint32_t line : lines) last = Step<kDirection>(numbers[line], last);
    } else {
      for (const uint32_t line : lines)
        Step<kDirection>(numbers[line], NumberOfNamed(numbers, line));
    }
  }

  // Masks take the place of a branch, which the mixed kinds of lines would mispredict.
  template <Direction kDirection>
  void ApplyAlongField(std::span<const uint64_t> masks, uint64_t* numbers) const {
    const std::span<const uint16_t> groups = grouped_.groups();
    uint64_t last = 0;
    for (size_t line = 0; line < groups.size(); ++line) {
      const uint64_t mask = masks[groups[line]];
      const uint64_t cell = numbers[line];
      const uint64_t base = last & mask;
      numbers[line] = kDirection == Direction::kAdd ? cell + base : cell - base;
      last = (kDirection == Direction::kAdd ? last : last & ~mask) + (cell & mask);
    }
  }

  LineTable& table_;
  const std::vector<Column>& columns_;
  const GroupedLines& grouped_;
  // By line: the one that it names.
  std::vector<uint32_t> named_;
};

}  // namespace

bool CanHaveBase(const Column& column, Base base) {
  if (base == kFirstInLine) return column.field > FirstFieldOf(column);
  if (base == kNamedLine) return column.field > kNamingField && NamesLines(column);
  return base < kBaseCount;
}

std::vector<Base> SubtractBases(LineTable& table, const GroupedLines& grouped) {
  return Differences(table, grouped).Subtract();
}

void AddBases(LineTable& table, const GroupedLines& grouped, std::span<const Base> bases) {
  Differences(table, grouped).Add(bases);
}

}  // namespace fabscope::columns
