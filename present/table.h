// Building and reading v1::Table.
//
//   v1::Table table = MakeTable("kernels", "Kernels", v1::SOURCE_TRACE,
//                               {{"kernel", "Kernel"}, {"total_ms", "Total", "ms"}});
//   AddRow(table, {"vadd", 1.5});
//   for (const RowView row : RowsOf(table)) Use(row.Text("kernel"), row.Number("total_ms"));
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fabscope/v1/table.pb.h"

namespace fabscope {

using Tables = google::protobuf::RepeatedPtrField<v1::Table>;

struct ColumnSpec {
  std::string_view id;
  std::string_view title;
  std::string_view unit;
};

// Text, a number, or unknown. A number that is not finite becomes unknown.
class Cell {
 public:
  Cell();
  Cell(std::string_view text);
  Cell(const std::string& text) : Cell(std::string_view(text)) {}
  Cell(const char* text) : Cell(std::string_view(text)) {}
  Cell(double number);
  template <std::integral Integer>
  Cell(Integer number) : Cell(static_cast<double>(number)) {}
  Cell(std::optional<double> number) : Cell(number ? Cell(*number) : Cell()) {}

  const google::protobuf::Value& value() const { return value_; }

 private:
  google::protobuf::Value value_;
};

v1::Table MakeTable(std::string_view id, std::string_view title, v1::Source source,
                    const std::vector<ColumnSpec>& columns);
void AddColumn(v1::Table& table, const ColumnSpec& spec);
void AddRow(v1::Table& table, const std::vector<Cell>& cells);

// Adds `caveat` unless the table has it, and lowers the table's quality to `quality`.
void AddCaveat(v1::Table& table, v1::Quality quality, const std::string& caveat);

// Adds `note` unless the table has it.
void AddNote(v1::Table& table, const std::string& note);

// Null if there is none.
const v1::Table* FindTable(const Tables& tables, std::string_view id);
std::optional<int> FindColumn(const v1::Table& table, std::string_view id);

// One row, read by column id. The table must outlive it.
class RowView {
 public:
  RowView(const v1::Table& table, int row) : table_(&table), row_(row) {}

  // Null for a column that the table lacks.
  const google::protobuf::Value& Value(std::string_view column) const;
  // Empty unless the cell is text.
  const std::string& Text(std::string_view column) const { return Value(column).string_value(); }
  std::optional<double> Number(std::string_view column) const;

 private:
  const v1::Table* table_;
  int row_;
};

std::vector<RowView> RowsOf(const v1::Table& table);

// The rows of the table with this id; none if there is no such table.
std::vector<RowView> RowsOf(const Tables& tables, std::string_view id);

}  // namespace fabscope
