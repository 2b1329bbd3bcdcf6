// Turns the numbers of a table into their differences from earlier ones, which are small, and back.
// Differences wrap around.
#pragma once

#include "base/line_table.h"

namespace fabscope::columns {

// What a column's numbers are stored as the difference from. The values are stored.
enum Base : uint8_t { kNothing, kLastInField, kFirstInLine, kLastInColumn, kNamedLine, kBaseCount };

// Whether the column's numbers can be found again from that base.
bool CanHaveBase(const Column& column, Base base);

// Chooses a base for each column, and subtracts it.
std::vector<Base> SubtractBases(LineTable& table, const GroupedLines& grouped);

// Each column must be able to have its base.
void AddBases(LineTable& table, const GroupedLines& grouped, std::span<const Base> bases);

}  // namespace fabscope::columns
