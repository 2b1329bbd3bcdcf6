#include "server/analysis/summary/reported_tables.h"

#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "server/model/clock.h"

namespace fabscope {
namespace {

double TransferCount(const Tables& tables) {
  double count = 0;
  for (const RowView row : RowsOf(tables, "host_transfers")) {
    if (row.Text("direction") != "COPY") count += row.Number("transfers").value_or(0);
  }
  return count;
}

// OpenCL moves a buffer by calling the native API, and XRT feeds both into one statistic.
bool CountsTransfersTwice(const Tables& trace_tables, const Profile& profile) {
  const Tables& reported = profile.reported_tables();
  const auto syncs = [](const Tables& tables) {
    return std::ranges::any_of(RowsOf(tables, "native_api_calls"), [](const RowView& row) {
      return row.Text("function") == "xrt::bo::sync";
    });
  };
  const auto uses_opencl = [](const Tables& tables) {
    return !RowsOf(tables, "opencl_api_calls").empty();
  };
  return (syncs(reported) || syncs(trace_tables)) && uses_opencl(reported) &&
         TransferCount(reported) > TransferCount(trace_tables);
}

}  // namespace

void QualifyReportedTables(const Tables& trace_tables, Profile& profile) {
  const bool twice = CountsTransfersTwice(trace_tables, profile);
  const auto wrong_clock = std::ranges::find_if(profile.clocks(), HasWrongRate);
  const bool emulated = profile.environment().target() == v1::TARGET_HARDWARE_EMULATION;
  for (v1::Table& table : *profile.mutable_reported_tables()) {
    const std::string& id = table.id();
    if (twice && (id == "host_transfers" || id == "host_reads" || id == "host_writes" ||
                  id.starts_with("top_reads") || id.starts_with("top_writes"))) {
      AddCaveat(table, v1::QUALITY_WRONG,
                "XRT counts each transfer twice when both OpenCL and the native API are traced.");
    }
    if (wrong_clock != profile.clocks().end() && (id == "compute_units" || id == "cu_stalls")) {
      AddCaveat(table, v1::QUALITY_GOOD,
                fmt::format("By the host's clock, times on {} are {:.3f} times those reported.",
                            wrong_clock->name(), wrong_clock->correction().rate()));
    }
    if (emulated && (id == "kernels" || id == "compute_units")) {
      AddNote(table, "Device times are simulated, not wall time.");
    }
  }
}

Tables UniformReportedTables(const Profile& profile) {
  Tables tables = profile.reported_tables();
  if (!RowsOf(tables, "host_transfers").empty()) return tables;
  const std::vector<ColumnSpec> columns = {
      {"direction", "Direction"},     {"transfers", "Transfers"},  {"rate_mb_s", "Rate", "MB/s"},
      {"mean_kb", "Mean size", "KB"}, {"total_ms", "Total", "ms"}, {"min_ms", "Min", "ms"},
      {"mean_ms", "Mean", "ms"},      {"max_ms", "Max", "ms"}};
  v1::Table transfers = MakeTable("host_transfers", "Host transfers", v1::SOURCE_REPORTED, columns);
  for (const auto& [id, direction] : {std::pair("host_reads", "READ"), {"host_writes", "WRITE"}}) {
    for (const RowView row : RowsOf(tables, id)) {
      std::vector<Cell> cells = {direction};
      for (size_t i = 1; i < columns.size(); ++i) cells.emplace_back(row.Number(columns[i].id));
      AddRow(transfers, cells);
    }
  }
  if (transfers.rows_size() == 0) return tables;
  // First, so that it is found before an empty table of the same id.
  *tables.Add() = std::move(transfers);
  tables.SwapElements(0, tables.size() - 1);
  return tables;
}

std::vector<RowView> RowsToAddUp(const Tables& tables, std::string_view id) {
  if (id != "compute_units") return RowsOf(tables, id);
  using Figure = std::optional<double>;
  std::set<std::tuple<std::string_view, std::string_view, Figure, Figure>> seen;
  std::vector<RowView> rows;
  for (const RowView row : RowsOf(tables, id)) {
    const auto [entry, is_new] = seen.emplace(row.Text("device"), row.Text("compute_unit"),
                                              row.Number("calls"), row.Number("total_ms"));
    if (is_new) rows.push_back(row);
  }
  return rows;
}

}  // namespace fabscope
