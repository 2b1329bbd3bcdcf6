#include "present/table.h"

#include <algorithm>
#include <cmath>

namespace fabscope {

Cell::Cell() { value_.set_null_value(google::protobuf::NULL_VALUE); }

Cell::Cell(std::string_view text) { value_.set_string_value(std::string(text)); }

Cell::Cell(double number) : Cell() {
  if (std::isfinite(number)) value_.set_number_value(number);
}

v1::Table MakeTable(std::string_view id, std::string_view title, v1::Source source,
                    const std::vector<ColumnSpec>& columns) {
  v1::Table table;
  table.set_id(std::string(id));
  table.set_title(std::string(title));
  table.set_source(source);
  table.set_quality(v1::QUALITY_GOOD);
  for (const ColumnSpec& spec : columns) AddColumn(table, spec);
  return table;
}

void AddColumn(v1::Table& table, const ColumnSpec& spec) {
  v1::Column& column = *table.add_columns();
  column.set_id(std::string(spec.id));
  column.set_title(std::string(spec.title));
  column.set_unit(std::string(spec.unit));
  column.set_source(table.source());
  for (google::protobuf::ListValue& row : *table.mutable_rows()) *row.add_values() = Cell().value();
}

void AddRow(v1::Table& table, const std::vector<Cell>& cells) {
  google::protobuf::ListValue& row = *table.add_rows();
  row.mutable_values()->Reserve(static_cast<int>(cells.size()));
  for (const Cell& cell : cells) *row.add_values() = cell.value();
}

void AddCaveat(v1::Table& table, v1::Quality quality, const std::string& caveat) {
  table.set_quality(std::max(table.quality(), quality));
  if (std::ranges::count(table.caveats(), caveat) == 0) table.add_caveats(caveat);
}

void AddNote(v1::Table& table, const std::string& note) {
  if (std::ranges::count(table.notes(), note) == 0) table.add_notes(note);
}

const v1::Table* FindTable(const Tables& tables, std::string_view id) {
  for (const v1::Table& table : tables) {
    if (table.id() == id) return &table;
  }
  return nullptr;
}

std::optional<int> FindColumn(const v1::Table& table, std::string_view id) {
  for (int i = 0; i < table.columns_size(); ++i) {
    if (table.columns(i).id() == id) return i;
  }
  return std::nullopt;
}

const google::protobuf::Value& RowView::Value(std::string_view column) const {
  static const Cell kUnknown;
  const std::optional<int> index = FindColumn(*table_, column);
  return index ? table_->rows(row_).values(*index) : kUnknown.value();
}

std::optional<double> RowView::Number(std::string_view column) const {
  const google::protobuf::Value& value = Value(column);
  if (!value.has_number_value()) return std::nullopt;
  return value.number_value();
}

std::vector<RowView> RowsOf(const v1::Table& table) {
  std::vector<RowView> rows;
  rows.reserve(table.rows_size());
  for (int row = 0; row < table.rows_size(); ++row) rows.emplace_back(table, row);
  return rows;
}

std::vector<RowView> RowsOf(const Tables& tables, std::string_view id) {
  const v1::Table* table = FindTable(tables, id);
  return table != nullptr ? RowsOf(*table) : std::vector<RowView>();
}

}  // namespace fabscope
