#include "server/analysis/diff/diff_tables.h"

#include <span>

#include <fmt/core.h>

#include "base/enum_words.h"
#include "present/time_columns.h"
#include "server/analysis/diff/environments.h"
#include "server/analysis/trace/cores.h"

namespace fabscope::diff {
namespace {

// A figure takes the columns base_ID_UNIT, candidate_ID_UNIT and ID_verdict.
void AddChangeColumns(v1::Table& table, std::string_view id, std::string_view title,
                      std::string_view unit = "", std::string_view ending = "") {
  for (const Side side : kSides) {
    AddColumn(table, {fmt::format("{}_{}{}", NameOf(side), id, ending),
                      fmt::format("{}, {}", title, NameOf(side)), unit});
  }
  AddColumn(table, {fmt::format("{}_verdict", id), title});
  table.mutable_columns()->rbegin()->set_is_verdict(true);
}

void AddTimeChangeColumns(v1::Table& table, std::string_view id, std::string_view title,
                          const TimeColumns& time) {
  AddChangeColumns(table, id, title, time.symbol(), "_" + time.symbol());
}

// With `time`, the figure is in ticks.
void AddChangeCells(std::vector<Cell>& cells, const Change& change,
                    const TimeColumns* time = nullptr) {
  for (const double value : change.values)
    cells.push_back(time != nullptr ? time->Of(value) : value);
  cells.push_back(change.changed      ? Cell("changed")
                  : change.is_known() ? Cell("within noise")
                                      : Cell());
}

void BorrowRemarks(const Both<Tables>& traced, std::string_view id, v1::Table& table) {
  for (const Side side : kSides) {
    const v1::Table* source = FindTable(traced[side], id);
    const v1::Table* other = FindTable(traced[OtherSide(side)], id);
    if (source == nullptr) continue;
    for (const std::string& caveat : source->caveats())
      AddCaveat(table, source->quality(), fmt::format("In the {}: {}", NameOf(side), caveat));
    for (const std::string& note : source->notes()) {
      const bool shared = other != nullptr && std::ranges::count(other->notes(), note) > 0;
      AddNote(table, shared ? note : fmt::format("In the {}: {}", NameOf(side), note));
    }
  }
}

v1::Table PhaseTable(std::string_view id, std::string_view title,
                     const std::vector<PhaseChange>& phases, const TimeColumns& time,
                     const ColumnSpec& key = {"phase", "Phase"}) {
  v1::Table table = MakeTable(id, title, v1::SOURCE_TRACE, {key});
  AddTimeChangeColumns(table, "time", "Time", time);
  time.Add(table, "difference", "Difference");
  for (const auto& [name, change] : phases) {
    std::vector<Cell> cells = {name};
    AddChangeCells(cells, change, &time);
    cells.emplace_back(time.Of(change.difference()));
    AddRow(table, cells);
  }
  return table;
}

v1::Table NameTable(const Evidence& evidence, v1::TimeUnit unit, size_t max_rows) {
  const TimeColumns time(unit);
  v1::Table table = MakeTable(unit == v1::TIME_UNIT_CYCLES ? "names_cycles" : "names", "By name",
                              v1::SOURCE_TRACE, {{"name", "Name"}, {"kind", "Kind"}});
  AddChangeColumns(table, "count", "Count");
  AddTimeChangeColumns(table, "total", "Total", time);
  AddTimeChangeColumns(table, "p50", "Median", time);
  AddTimeChangeColumns(table, "gap", "Median gap", time);
  for (const NameChange& name : evidence.names) {
    if (UnitOf(name.group->axis) != unit) continue;
    if (std::cmp_equal(table.rows_size(), max_rows)) {
      table.set_omitted_rows(table.omitted_rows() + 1);
      continue;
    }
    std::vector<Cell> cells = {name.name, name.group->kind};
    AddChangeCells(cells, name.count);
    for (const Change* change : {&name.total, &name.median, &name.gap})
      AddChangeCells(cells, *change, &time);
    AddRow(table, cells);
    if (name.incomplete)
      AddCaveat(
          table, v1::QUALITY_INCOMPLETE,
          fmt::format("Spans of the kind '{}' were lost, so counts and totals may be too low.",
                      name.group->kind));
    if (!name.count.is_known())
      AddNote(table,
              "An event without a count was not traced in that run, so it is unknown there.");
    if (name.group->role == v1::TRACK_ROLE_KERNEL_ENQUEUE)
      AddNote(table, "An enqueue's time includes its wait in the queue.");
  }
  return table;
}

v1::Table TileTable(const Evidence& evidence) {
  v1::Table table =
      MakeTable("tiles", "Tiles", v1::SOURCE_TRACE, {{"tile", "Tile"}, {"kernel", "Kernel"}});
  AddChangeColumns(table, "kernel", "Kernel time", "cycles", "_cycles");
  AddChangeColumns(table, "period", "Period", "cycles", "_cycles");
  for (const auto& [kind, activity] : kStallKinds)
    AddChangeColumns(table, WordOf(kind) + "_stall", "Stalled on " + WordOf(kind), "%", "_pct");
  AddChangeColumns(table, "vector", "Vector", "%", "_pct");
  for (const TileChange& tile : evidence.tiles) {
    std::vector<Cell> cells = {tile.tile, tile.kernel};
    AddChangeCells(cells, tile.kernel_time);
    AddChangeCells(cells, tile.period);
    for (const Change& share : tile.stall_shares) AddChangeCells(cells, share);
    AddChangeCells(cells, tile.vector_share);
    AddRow(table, cells);
  }
  return table;
}

v1::Table FunctionTable(const Evidence& evidence, v1::TimeUnit unit, size_t max_rows) {
  const TimeColumns time(unit);
  v1::Table table =
      MakeTable(unit == v1::TIME_UNIT_CYCLES ? "flat_profile_cycles" : "flat_profile", "Functions",
                v1::SOURCE_UNSPECIFIED, {{"tile", "Tile"}, {"function", "Function"}});
  AddChangeColumns(table, "calls", "Calls");
  AddTimeChangeColumns(table, "self", "Self", time);
  AddTimeChangeColumns(table, "total", "Total", time);
  for (const FunctionChange& function : evidence.functions) {
    if (function.unit != unit || function.name.empty()) continue;
    if (std::cmp_equal(table.rows_size(), max_rows)) {
      table.set_omitted_rows(table.omitted_rows() + 1);
      continue;
    }
    std::vector<Cell> cells = {function.tile, function.name};
    AddChangeCells(cells, function.calls);
    AddChangeCells(cells, function.self, &time);
    AddChangeCells(cells, function.total, &time);
    AddRow(table, cells);
  }
  return table;
}

v1::Table TransferTable(const Evidence& evidence) {
  v1::Table table = MakeTable("host_transfers", "Transfer density", v1::SOURCE_TRACE,
                              {{"direction", "Direction"}});
  AddChangeColumns(table, "transfers", "Transfers");
  AddChangeColumns(table, "total", "Data", "MB", "_mb");
  AddChangeColumns(table, "density", "Density", "1/s", "_per_s");
  AddChangeColumns(table, "flow", "Flow", "MB/s", "_mb_s");
  for (const TransferChange& transfer : evidence.transfers) {
    std::vector<Cell> cells = {transfer.direction};
    for (const Change* change : {&transfer.count, &transfer.megabytes, &transfer.per_second,
                                 &transfer.megabytes_per_second})
      AddChangeCells(cells, *change);
    AddRow(table, cells);
  }
  AddNote(table, "Density and flow are per second of the active window.");
  return table;
}

v1::Table MetricTable(const Evidence& evidence, size_t max_rows) {
  v1::Table table = MakeTable("metrics", "Metrics", v1::SOURCE_UNSPECIFIED,
                              {{"metric", "Metric"}, {"subject", "Subject"}, {"source", "Source"}});
  AddChangeColumns(table, "value", "Value");
  AddColumn(table, {"difference_pct", "Difference", "%"});
  for (const MetricChange& metric :
       std::span(evidence.metrics).first(std::min(max_rows, evidence.metrics.size()))) {
    std::vector<Cell> cells = {metric.name, metric.subject, WordOf(metric.source)};
    AddChangeCells(cells, metric.value);
    cells.emplace_back(100 * metric.value.difference() / std::abs(metric.value.values[kBase]));
    AddRow(table, cells);
    if (!metric.caveat.empty())
      AddCaveat(
          table, v1::QUALITY_INCOMPLETE,
          fmt::format("{}*: {}", metric.name.substr(0, metric.name.find('.') + 1), metric.caveat));
  }
  table.set_omitted_rows(static_cast<int32_t>(evidence.metrics.size()) - table.rows_size());
  return table;
}

}  // namespace

Tables MakeDiffTables(const Evidence& evidence, const Both<Tables>& traced, size_t max_rows) {
  const TimeColumns time(evidence.plan.unit());
  Tables tables;
  const auto add = [&](v1::Table table, std::string_view source_table = "") {
    if (table.rows().empty()) return;
    if (!evidence.active_window.empty() && !source_table.empty()) {
      BorrowRemarks(traced, source_table, table);
      if (evidence.is_filtered) AddNote(table, "The filter does not apply here.");
    }
    *tables.Add() = std::move(table);
  };
  add(TileTable(evidence));
  add(PhaseTable("wall_time", "Wall time", evidence.wall_time, time), "wall_time");
  add(PhaseTable("active_window", "Active window", evidence.active_window, time), "active_window");
  add(PhaseTable("critical_path", "Critical path", evidence.path, time, {"part", "Part"}));
  add(NameTable(evidence, v1::TIME_UNIT_NANOSECONDS, max_rows));
  add(NameTable(evidence, v1::TIME_UNIT_CYCLES, max_rows));
  add(FunctionTable(evidence, v1::TIME_UNIT_NANOSECONDS, max_rows));
  add(FunctionTable(evidence, v1::TIME_UNIT_CYCLES, max_rows));
  add(TransferTable(evidence), "host_transfers");
  add(evidence.build.loops);
  add(MetricTable(evidence, max_rows));
  add(CompareEnvironments({&evidence.plan.profile(kBase).environment(),
                           &evidence.plan.profile(kCandidate).environment()}));
  return tables;
}

}  // namespace fabscope::diff
