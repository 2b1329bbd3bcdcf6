#include "server/analysis/summary/cycle_columns.h"

#include "base/text.h"
#include "server/model/clock.h"

namespace fabscope {

void AddTimesBesideCycles(const v1::Clock& clock, std::initializer_list<std::string_view> columns,
                          v1::Table& table) {
  const std::optional<double> tick_ns = NsPerTick(clock);
  if (!tick_ns) return;
  for (const std::string_view column : columns) {
    std::string_view stem = column;
    ConsumeSuffix(stem, "_cycles");
    const std::string title = table.columns(*FindColumn(table, column)).title();
    AddColumn(table, {std::string(stem) + "_us", title, "us"});
    for (int row = 0; row < table.rows_size(); ++row) {
      const double cycles = RowView(table, row).Number(column).value_or(NAN);
      *table.mutable_rows(row)->mutable_values(table.columns_size() - 1) =
          Cell(cycles * *tick_ns / 1000).value();
    }
  }
}

}  // namespace fabscope
