#include "server/analysis/sql/plain_tables.h"

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "base/text.h"

namespace fabscope::sql {
namespace {

constexpr const char* kOwnTables = R"(
    CREATE TABLE tracks (id INTEGER PRIMARY KEY, track TEXT, role TEXT, layer TEXT, activity TEXT, clock TEXT, unit TEXT,
                         device TEXT, kernel TEXT, compute_unit TEXT, port TEXT, memory TEXT, tile TEXT, value_unit TEXT,
                         span_count INTEGER, counted INTEGER, inferred INTEGER, loss TEXT);
    CREATE TABLE dependencies (span_id INTEGER, waits_for_id INTEGER, PRIMARY KEY (span_id, waits_for_id)) WITHOUT ROWID;
    CREATE TABLE metrics (name TEXT, subject TEXT, value REAL, unit TEXT, source TEXT, quality TEXT, caveat TEXT);
    CREATE VIEW counters AS
      SELECT id, spans.track AS track, track_id, name, start AS time, clock, unit, value,
             (SELECT value_unit FROM tracks WHERE tracks.id = track_id) AS value_unit
      FROM spans WHERE role = 'counter';
    CREATE VIEW transfers AS
      SELECT id, track, track_id, layer, upper(activity) AS direction, device, name, start, duration, end, bytes, address, detail AS memory
      FROM spans WHERE role = 'host_transfer' AND counted = 1;
    CREATE VIEW enqueues AS
      SELECT id, track, track_id, layer, device, name AS kernel, start, duration, end, detail AS work_size
      FROM spans WHERE role = 'kernel_enqueue' AND counted = 1)";

void BindCell(sqlite3_stmt* statement, int place, const google::protobuf::Value& cell) {
  if (cell.has_string_value()) {
    sqlite3_bind_text(statement, place, cell.string_value().c_str(), -1, SQLITE_STATIC);
  } else if (cell.has_number_value()) {
    sqlite3_bind_double(statement, place, cell.number_value());
  } else {
    sqlite3_bind_null(statement, place);
  }
}

absl::Status StepInsert(sqlite3_stmt* statement) {
  if (statement != nullptr && sqlite3_step(statement) == SQLITE_DONE &&
      sqlite3_reset(statement) == SQLITE_OK)
    return absl::OkStatus();
  return Fail(v1::ERROR_REASON_INTERNAL, "SQLite cannot fill a table");
}

}  // namespace

std::string UniqueName(const std::string& name, std::set<std::string>& taken) {
  std::string unique = name;
  for (int count = 2; !taken.insert(Lower(unique)).second; ++count)
    unique = fmt::format("{}_{}", name, count);
  return unique;
}

absl::Status PlainTables::DeclareOwn() { return connection_.Execute(kOwnTables); }

absl::Status PlainTables::DeclareSummary() {
  ASSIGN_OR_RETURN(Tables tables, figures_.summary());
  std::set<std::string> taken = {"spans",    "tracks",    "dependencies", "metrics",
                                 "counters", "transfers", "enqueues",     "summary_tables"};
  v1::Table index =
      MakeTable("", "", v1::SOURCE_UNSPECIFIED, {{"name"}, {"title"}, {"source"}, {"row_count"}});
  for (v1::Table& table : tables) {
    if (table.columns().empty()) continue;
    const bool is_reserved =
        taken.contains(Lower(table.id())) || Lower(table.id()).starts_with("sqlite_");
    const std::string name = UniqueName((is_reserved ? "summary_" : "") + Lower(table.id()), taken);
    AddRow(index, {name, table.title(), WordOf(table.source()), table.rows_size()});
    RETURN_IF_ERROR(Declare(name, std::move(table)));
  }
  return Declare("summary_tables", std::move(index));
}

absl::Status PlainTables::Declare(const std::string& name, v1::Table table) {
  std::set<std::string> taken;
  std::vector<std::string> columns;
  // Without a type, text stays text and a count divides as a fraction.
  for (const v1::Column& column : table.columns())
    columns.push_back(QuotedName(UniqueName(column.id(), taken)));
  summary_[name] = std::move(table);
  return connection_.Execute(
      fmt::format("CREATE TABLE {} ({})", QuotedName(name), fmt::join(columns, ", ")));
}

absl::Status PlainTables::Fill(const std::set<std::string>& names, v1::Table& answer) {
  for (const std::string& name : names) {
    if (name == "tracks") RETURN_IF_ERROR(Insert(name, TrackTable()));
    if (name == "dependencies") RETURN_IF_ERROR(FillDependencies());
    if (name == "metrics") {
      ASSIGN_OR_RETURN(const v1::Table metrics, MetricTable());
      RETURN_IF_ERROR(Insert(name, metrics));
    }
    if (!summary_.contains(name)) continue;
    const v1::Table& table = summary_.at(name);
    RETURN_IF_ERROR(Insert(name, table));
    for (const std::string& caveat : table.caveats())
      AddCaveat(answer, table.quality(), fmt::format("{}: {}", name, caveat));
    if (table.omitted_rows() > 0)
      AddCaveat(answer, v1::QUALITY_INCOMPLETE,
                fmt::format("{} leaves out {}; `spans` has all.", name,
                            Counted(table.omitted_rows(), "lesser row")));
  }
  return absl::OkStatus();
}

absl::Status PlainTables::Insert(const std::string& name, const v1::Table& table) {
  if (table.rows().empty()) return absl::OkStatus();
  const std::vector<std::string_view> places(table.rows(0).values_size(), "?");
  const Statement insert = connection_.Prepare(
      fmt::format("INSERT INTO {} VALUES ({})", QuotedName(name), fmt::join(places, ", ")));
  for (const google::protobuf::ListValue& row : table.rows()) {
    for (int i = 0; i < row.values_size() && insert != nullptr; ++i)
      BindCell(insert.get(), i + 1, row.values(i));
    RETURN_IF_ERROR(StepInsert(insert.get()));
  }
  return absl::OkStatus();
}

absl::Status PlainTables::FillDependencies() {
  const Statement insert = connection_.Prepare("INSERT OR IGNORE INTO dependencies VALUES (?, ?)");
  for (const auto& [waiter, awaited] : source_.Dependencies()) {
    if (insert != nullptr) {
      sqlite3_bind_int64(insert.get(), 1, waiter);
      sqlite3_bind_int64(insert.get(), 2, awaited);
    }
    RETURN_IF_ERROR(StepInsert(insert.get()));
  }
  return source_.status();
}

absl::StatusOr<v1::Table> PlainTables::MetricTable() const {
  ASSIGN_OR_RETURN(const std::vector<v1::Metric> metrics, figures_.metrics());
  v1::Table table;
  for (const v1::Metric& metric : metrics)
    AddRow(table, {metric.name(), metric.subject(), metric.value(), metric.unit(),
                   WordOf(metric.source()), WordOf(metric.quality()), metric.caveat()});
  return table;
}

v1::Table PlainTables::TrackTable() const {
  v1::Table table;
  for (const v1::Track& track : source_.profile().tracks()) {
    const auto& cells = source_.tracks()[track.id()].cells;
    std::vector<Cell> row;
    for (const SpanColumn column : {kTrackId, kTrack, kRole, kLayer, kActivity, kClock, kUnit,
                                    kDevice, kKernel, kComputeUnit})
      row.push_back(std::visit([](const auto& cell) { return Cell(cell); }, cells.at(column)));
    const std::string tile =
        track.has_tile() ? fmt::format("{},{}", track.tile().column(), track.tile().row()) : "";
    row.insert(row.end(),
               {track.port(), track.memory(), tile, track.unit(), track.span_count(),
                std::get<int64_t>(cells[kCounted]), track.inferred() ? 1 : 0, track.loss()});
    AddRow(table, row);
  }
  return table;
}

}  // namespace fabscope::sql
