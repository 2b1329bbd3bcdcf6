// The tables of a summary, in the order shown.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "present/table.h"

namespace fabscope {

struct TableKind {
  std::string_view id;
  std::string_view title;
  // What makes a run record it. Empty for a table that is left out when it has no rows.
  std::string_view how_to_fill;
  // Where the vendor's rows and the trace's are the same things: what names a row, and its count.
  std::string_view key_column;
  std::string_view count_column;
};

std::span<const TableKind> TableKinds();

// Null for a table that only the vendor has.
const TableKind* FindTableKind(std::string_view id);

std::string_view TitleOfTable(std::string_view id);

// An empty table of figures from the trace, with the title of its kind.
v1::Table MakeTraceTable(std::string_view id, const std::vector<ColumnSpec>& columns);

}  // namespace fabscope
