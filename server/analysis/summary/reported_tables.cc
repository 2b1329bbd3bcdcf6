#include "server/analysis/summary/reported_tables.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "server/catalog/capture_advice.h"
#include "server/catalog/xrt.h"
#include "server/model/clock.h"

namespace fabscope {
namespace {

constexpr std::string_view kTablesOfHostTransfers[] = {
    table_id::kHostTransfers, table_id::kHostReads, table_id::kHostWrites, table_id::kTopReads,
    table_id::kTopReads2,     table_id::kTopWrites, table_id::kTopWrites2};

double TransferCount(const Tables& tables) {
  double count = 0;
  for (const RowView row : RowsOf(tables, table_id::kHostTransfers)) {
    if (row.Text(column_id::kDirection) != "COPY")
      count += row.Number(column_id::kTransfers).value_or(0);
  }
  return count;
}

// OpenCL moves a buffer by calling the native API, and XRT feeds both into one statistic.
bool CountsTransfersTwice(const Tables& trace_tables, const Profile& profile) {
  const Tables& reported = profile.reported_tables();
  const auto syncs = [](const Tables& tables) {
    return std::ranges::any_of(RowsOf(tables, table_id::kNativeApiCalls), [](const RowView& row) {
      return row.Text(column_id::kFunction) == "xrt::bo::sync";
    });
  };
  const auto uses_opencl = [](const Tables& tables) {
    return !RowsOf(tables, table_id::kOpenclApiCalls).empty();
  };
  return (syncs(reported) || syncs(trace_tables)) && uses_opencl(reported) &&
         TransferCount(reported) > TransferCount(trace_tables);
}

// A row of `host_reads` or `host_writes` as one of `host_transfers`, less what XRT moved for
// itself. Nothing if no transfer is left.
std::optional<std::vector<Cell>> TransfersOfProgram(const RowView& all, std::string_view direction,
                                                    const Tables& reported) {
  const auto figure = [&all](std::string_view column) { return all.Number(column).value_or(NAN); };
  double count = figure(column_id::kTransfers);
  const double all_kb = count * figure(column_id::kMeanKb);
  double kb = all_kb;
  double ms = figure(column_id::kTotalMs);
  bool has_own = false;
  for (const RowView own : RowsOf(reported, table_id::kRuntimeTransfers)) {
    if (own.Text(column_id::kDirection) != direction) continue;
    has_own = true;
    --count;
    kb -= own.Number(column_id::kSizeKb).value_or(NAN);
    ms -= own.Number(column_id::kDurationMs).value_or(NAN);
  }
  if (!has_own) {
    return std::vector<Cell>{direction,
                             count,
                             figure(column_id::kRateMbS),
                             figure(column_id::kMeanKb),
                             ms,
                             figure(column_id::kMinMs),
                             figure(column_id::kMeanMs),
                             figure(column_id::kMaxMs)};
  }
  if (count <= 0) return std::nullopt;
  // The summary has six digits, so a small remainder is mostly rounding.
  if (kb < 1e-4 * all_kb) kb = NAN;
  if (ms < 1e-4 * figure(column_id::kTotalMs)) ms = NAN;
  return std::vector<Cell>{direction, count, kb / ms, kb / count, ms, Cell(), ms / count, Cell()};
}

void NoteRuntimeTransfers(const Profile& profile, v1::Table& transfers) {
  if (FindTable(profile.reported_tables(), table_id::kRuntimeTransfers) != nullptr) {
    AddNote(transfers, "XRT's own trace buffer is taken out of the reported figures.");
    if (!RunHadSetting(profile, {.key = "continuous_trace"})) return;
    const bool has_reads = RowView(transfers, 0).Text(column_id::kDirection) == "READ";
    AddCaveat(transfers, has_reads ? v1::QUALITY_GOOD : v1::QUALITY_INCOMPLETE,
              "With continuous_trace, a read that the program makes right after a map cannot be "
              "told from XRT's, and is left out too.");
  } else if (RunHadSetting(profile, {.key = "device_trace"}) &&
             std::ranges::count(profile.tracks(), v1::LAYER_NATIVE, &v1::Track::layer) == 0) {
    AddCaveat(transfers, v1::QUALITY_GOOD,
              "XRT may have counted the transfers of its own trace buffer. Upload "
              "native_trace.csv too, which tells them from the program's.");
  }
}

}  // namespace

void QualifyReportedTables(const Tables& trace_tables, Profile& profile) {
  const bool twice = CountsTransfersTwice(trace_tables, profile);
  const auto wrong_clock = std::ranges::find_if(profile.clocks(), HasWrongRate);
  const bool emulated = profile.environment().target() == v1::TARGET_HARDWARE_EMULATION;
  for (v1::Table& table : *profile.mutable_reported_tables()) {
    const std::string& id = table.id();
    if (twice && std::ranges::count(kTablesOfHostTransfers, id) > 0) {
      AddCaveat(table, v1::QUALITY_WRONG,
                "XRT counts each transfer twice when both OpenCL and the native API are traced.");
    }
    if (wrong_clock != profile.clocks().end() &&
        (id == table_id::kComputeUnits || id == table_id::kCuStalls)) {
      AddCaveat(table, v1::QUALITY_GOOD,
                fmt::format("By the host's clock, times on {} are {:.3f} times those reported.",
                            wrong_clock->name(), wrong_clock->correction().rate()));
    }
    if (emulated && (id == table_id::kKernels || id == table_id::kComputeUnits)) {
      AddNote(table, "Device times are simulated, not wall time.");
    }
  }
}

Tables UniformReportedTables(const Profile& profile) {
  Tables tables = profile.reported_tables();
  if (!RowsOf(tables, table_id::kHostTransfers).empty()) return tables;
  const std::vector<ColumnSpec> columns = {
      {column_id::kDirection, "Direction"},  {column_id::kTransfers, "Transfers"},
      {column_id::kRateMbS, "Rate", "MB/s"}, {column_id::kMeanKb, "Mean size", "KB"},
      {column_id::kTotalMs, "Total", "ms"},  {column_id::kMinMs, "Min", "ms"},
      {column_id::kMeanMs, "Mean", "ms"},    {column_id::kMaxMs, "Max", "ms"}};
  v1::Table transfers =
      MakeTable(table_id::kHostTransfers, "Host transfers", v1::SOURCE_REPORTED, columns);
  for (const auto& [id, direction] :
       {std::pair(table_id::kHostReads, "READ"), {table_id::kHostWrites, "WRITE"}}) {
    for (const RowView row : RowsOf(tables, id)) {
      if (const auto cells = TransfersOfProgram(row, direction, tables)) AddRow(transfers, *cells);
    }
  }
  if (transfers.rows_size() == 0) return tables;
  NoteRuntimeTransfers(profile, transfers);
  // First, so that it is found before an empty table of the same id.
  *tables.Add() = std::move(transfers);
  tables.SwapElements(0, tables.size() - 1);
  return tables;
}

std::vector<RowView> RowsToAddUp(const Tables& tables, std::string_view id) {
  if (id != table_id::kComputeUnits) return RowsOf(tables, id);
  using Figure = std::optional<double>;
  std::set<std::tuple<std::string_view, std::string_view, Figure, Figure>> seen;
  std::vector<RowView> rows;
  for (const RowView row : RowsOf(tables, id)) {
    const auto [entry, is_new] =
        seen.emplace(row.Text(column_id::kDevice), row.Text(column_id::kComputeUnit),
                     row.Number(column_id::kCalls), row.Number(column_id::kTotalMs));
    if (is_new) rows.push_back(row);
  }
  return rows;
}

}  // namespace fabscope
