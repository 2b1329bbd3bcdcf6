#include "server/analysis/summary/joined_table.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "server/catalog/columns.h"

namespace fabscope {
namespace {

bool RowsAgree(const RowView& reported, const RowView& traced, const catalog::TableJoin& join) {
  const double count = reported.Number(join.count_column).value_or(0);
  if (traced.Number(join.count_column) != count) return false;
  const std::optional<double> total = reported.Number(column_id::kTotalMs);
  if (!total) return true;
  // The summary and the trace each read the clock, up to about this far apart on each call.
  constexpr double kSkewMs = 0.12;
  return std::abs(*total - traced.Number(column_id::kTotalMs).value_or(0)) <=
         0.01 * *total + kSkewMs * count;
}

}  // namespace

std::optional<v1::Table> JoinTables(const catalog::TableJoin& join, const v1::Table& reported,
                                    const v1::Table& traced) {
  if (traced.quality() != v1::QUALITY_GOOD || reported.caveats_size() > 0) return std::nullopt;
  std::map<std::string_view, RowView> by_key;
  for (const RowView row : RowsOf(traced)) {
    if (!by_key.emplace(row.Text(join.key_column), row).second) return std::nullopt;
  }
  v1::Table joined = reported;
  std::vector<std::string> added;
  for (const v1::Column& column : traced.columns()) {
    if (std::ranges::count(join.traced_columns, column.id()) == 0) continue;
    added.push_back(column.id());
    *joined.add_columns() = column;
  }
  for (int i = 0; i < reported.rows_size(); ++i) {
    const RowView row(reported, i);
    const double count = row.Number(join.count_column).value_or(0);
    const auto partner = by_key.extract(row.Text(join.key_column));
    const bool agrees = partner.empty() ? count == 0 : RowsAgree(row, partner.mapped(), join);
    if (!agrees) return std::nullopt;
    for (const std::string& id : added) {
      *joined.mutable_rows(i)->add_values() =
          partner.empty() ? Cell().value() : partner.mapped().Value(id);
    }
  }
  const bool shows_gap = std::ranges::any_of(RowsOf(joined), [](const RowView& row) {
    const std::optional<double> median = row.Number(column_id::kP50Ms);
    return median && *median < 0.9 * row.Number(column_id::kMinMs).value_or(0);
  });
  if (shows_gap)
    AddNote(joined,
            "The summary and the trace time each call separately, some microseconds apart.");
  return joined;
}

}  // namespace fabscope
