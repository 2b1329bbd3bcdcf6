#include "base/line_table.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace fabscope::columns {

bool LineTable::Fits(size_t line_count, size_t text_bytes) const {
  // A line takes about as much memory as four of its numbers.
  return line_count * (4 + std::popcount(list.fields())) <= text_bytes;
}

void LineTable::ResizeFields(size_t line_count) {
  for (size_t field = 0; field < kMostFields; ++field) {
    if ((list.fields() >> field & 1) == 0) continue;
    if (line_count > numbers[field].capacity()) numbers[field].reserve(lines.capacity());
    numbers[field].resize(line_count);
  }
}

void LineTable::Clear() {
  // Otherwise pieces with numbers in different fields would add up.
  constexpr size_t kMostKeptNumbers = 1 << 20;
  size_t room = 0;
  for (const UnsetVector<uint64_t>& field : numbers) room += field.capacity();
  if (room > kMostKeptNumbers) *this = {};
  list = {};
  lines.clear();
  for (UnsetVector<uint64_t>& field : numbers) field.clear();
}

// Takes out one group after another, the large ones first as a rule. A counting sort is slower,
// since the processor cannot foresee which of its counters a line will raise.
GroupedLines::GroupedLines(const LineTable& table)
    : groups_(table.lines.size()),
      lines_(table.lines.size() + 1),
      by_group_(table.list.group_count()) {
  const std::span<const LineTemplate> templates = table.list.templates();
  std::ranges::transform(table.lines, groups_.begin(),
                         [&](uint32_t id) { return templates[id].group; });
  UnsetVector<uint32_t> others(groups_.size());
  std::iota(others.begin(), others.end(), 0);
  uint32_t* next = lines_.data();
  while (!others.empty()) {
    const uint16_t group = groups_[others[others.size() / 2]];
    const uint32_t* const first = next;
    uint32_t* next_other = others.data();
    for (const uint32_t line : others) {
      const size_t is_of_group = groups_[line] == group ? 1 : 0;
      *next = line;
      *next_other = line;
      next += is_of_group;
      next_other += 1 - is_of_group;
    }
    by_group_[group] = {first, next};
    others.resize(next_other - others.data());
  }
}

void ZeroEmptyCells(LineTable& table, const GroupedLines& grouped) {
  std::vector<uint32_t> empty_fields(table.list.group_count(), table.list.fields());
  for (const Column& column : table.list.columns())
    empty_fields[column.group] &= ~column.fields_of_group;
  for (size_t group = 0; group < empty_fields.size(); ++group) {
    for (size_t field = 0; field < kMostFields; ++field) {
      if ((empty_fields[group] >> field & 1) == 0) continue;
      const std::span<uint64_t> numbers = table.numbers[field];
      for (const uint32_t line : grouped.OfGroup(group)) numbers[line] = 0;
    }
  }
}

}  // namespace fabscope::columns
