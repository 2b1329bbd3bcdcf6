#include "server/analysis/summary/joined_table.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fabscope {
namespace {

// The summary and the trace each read the clock, up to about this far apart on each call.
bool TotalsAgree(double reported_ms, double traced_ms, double count) {
  return std::abs(reported_ms - traced_ms) <= 0.01 * reported_ms + 0.12 * count;
}

}  // namespace

std::optional<v1::Table> JoinTables(const TableKind& kind, const v1::Table& reported,
                                    const v1::Table& traced) {
  if (traced.quality() != v1::QUALITY_GOOD || reported.caveats_size() > 0) return std::nullopt;
  std::map<std::string_view, RowView> by_key;
  for (const RowView row : RowsOf(traced)) {
    if (!by_key.emplace(row.Text(kind.key_column), row).second) return std::nullopt;
  }
  v1::Table joined = reported;
  std::vector<std::string> added;
  for (const v1::Column& column : traced.columns()) {
    const std::string& id = column.id();
    const bool same_as_total =
        id == "busy_ms" && kind.id != "kernels" && kind.id != "host_transfers";
    if (!same_as_total && (id == "busy_ms" || id == "utilization_pct" || id.starts_with("p5") ||
                           id.starts_with("p9"))) {
      added.push_back(id);
      *joined.add_columns() = column;
    }
  }
  for (int i = 0; i < reported.rows_size(); ++i) {
    const RowView row(reported, i);
    const double count = row.Number(kind.count_column).value_or(0);
    const auto partner = by_key.extract(row.Text(kind.key_column));
    const std::optional<double> total = row.Number("total_ms");
    if (partner.empty()
            ? count > 0
            : partner.mapped().Number(kind.count_column) != count ||
                  (total &&
                   !TotalsAgree(*total, partner.mapped().Number("total_ms").value_or(0), count))) {
      return std::nullopt;
    }
    for (const std::string& id : added) {
      *joined.mutable_rows(i)->add_values() =
          partner.empty() ? Cell().value() : partner.mapped().Value(id);
    }
  }
  const bool shows_gap = std::ranges::any_of(RowsOf(joined), [](const RowView& row) {
    const std::optional<double> median = row.Number("p50_ms");
    return median && *median < 0.9 * row.Number("min_ms").value_or(0);
  });
  if (shows_gap)
    AddNote(joined,
            "The summary and the trace time each call separately, some microseconds apart.");
  return joined;
}

}  // namespace fabscope
