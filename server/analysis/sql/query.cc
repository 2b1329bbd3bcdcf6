#include "server/analysis/sql/query.h"

#include <chrono>

#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/sql/percentile.h"
#include "server/analysis/sql/plain_tables.h"
#include "server/analysis/sql/span_table.h"
#include "server/analysis/trace/layers.h"
#include "server/model/clock.h"

namespace fabscope::sql {
namespace {

// One call of a function cannot be interrupted, and some take the square of their text's length.
constexpr int kMostTextBytes = 100'000;
constexpr int kStepsBetweenLooks = 200;

// Stops long work within one step of SQLite too, such as a pass over the chunks.
class TimedReader : public TraceReader {
 public:
  TimedReader(const TraceReader& reader, const Limits& limits, const Cancellation& cancellation)
      : reader_(reader),
        cancellation_(cancellation),
        seconds_(limits.sql_seconds),
        deadline_(std::chrono::steady_clock::now() + std::chrono::seconds(seconds_)) {}

  const Profile& profile() const override { return reader_.profile(); }

  absl::StatusOr<SpanColumns> ReadChunk(ChunkKind kind, int32_t number) const override {
    RETURN_IF_ERROR(Check());
    return reader_.ReadChunk(kind, number);
  }

  absl::Status Check() const {
    if (std::chrono::steady_clock::now() < deadline_) return cancellation_.Check();
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                "the query took more than {} s, the limit sql_seconds; narrow it by track or "
                "start, on both sides of a join",
                seconds_);
  }

  // Cheap enough to ask all the time.
  bool ShouldStop() {
    const auto now = std::chrono::steady_clock::now();
    if (now < next_check_) return false;
    next_check_ = now + std::chrono::milliseconds(10);
    return !Check().ok();
  }

 private:
  const TraceReader& reader_;
  const Cancellation& cancellation_;
  int64_t seconds_;
  std::chrono::steady_clock::time_point deadline_;
  std::chrono::steady_clock::time_point next_check_;
};

// What a statement reads, as SQLite tells while it prepares it.
struct Reads {
  std::set<std::string> tables;
  std::set<std::string> columns_of_spans;
};

bool IsOwnView(const char* name) {
  return name != nullptr &&
         (Lower(name) == "transfers" || Lower(name) == "enqueues" || Lower(name) == "counters");
}

// SQLite does not tell of a table that is only joined by USING or NATURAL.
void AddWordsAsTables(const std::string& text, Reads& reads) {
  static const RE2 kWord("(\\w+)");
  re2::StringPiece rest = text;
  for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);)
    reads.tables.insert(Lower(word));
}

// Whatever else writes is refused as not read-only.
int Authorize(void* state, int action, const char* first, const char* second,
              const char* /*schema*/, const char* view) {
  auto& reads = *static_cast<Reads*>(state);
  switch (action) {
    case SQLITE_READ:
      reads.tables.insert(Lower(first));
      if (Lower(first) == "spans" && !IsOwnView(view)) reads.columns_of_spans.insert(second);
      return SQLITE_OK;
    case SQLITE_FUNCTION:
      return Lower(second) == "load_extension" || Lower(second) == "fts3_tokenizer" ? SQLITE_DENY
                                                                                    : SQLITE_OK;
    case SQLITE_PRAGMA:
      return Lower(first) == "table_info" || Lower(first) == "table_xinfo" ? SQLITE_OK
                                                                           : SQLITE_DENY;
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
    case SQLITE_TRANSACTION:
    case SQLITE_SAVEPOINT:
    case SQLITE_INSERT:
    case SQLITE_DELETE:
    case SQLITE_REINDEX:
      return SQLITE_DENY;
    default:
      return SQLITE_OK;
  }
}

// The line with a mark under the place, for a font of fixed width.
absl::Status MistakeAt(const std::string& text, size_t offset, const std::string& what) {
  constexpr size_t kBytesAround = 60;
  const std::string_view before = std::string_view(text).substr(0, offset);
  const std::string_view line_before = before.substr(before.rfind('\n') + 1);
  const std::string_view line_after =
      std::string_view(text).substr(offset, text.find_first_of("\r\n", offset) - offset);
  const auto characters = [](std::string_view part) {
    return std::ranges::count_if(part, [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  const auto shown = [](std::string_view part) {
    std::string cleaned = ToText(part);
    std::ranges::replace(cleaned, '\t', ' ');
    return cleaned;
  };
  const std::string lead =
      shown(line_before.substr(line_before.size() - std::min(line_before.size(), kBytesAround)));
  return Fail(v1::ERROR_REASON_BAD_REQUEST, "line {}, column {}: {}\n  {}{}\n  {:>{}}",
              std::ranges::count(before, '\n') + 1, characters(line_before) + 1, what, lead,
              shown(line_after.substr(0, kBytesAround)), '^', characters(lead) + 1);
}

Cell CellOfResult(sqlite3_stmt* statement, int column) {
  const int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_FLOAT) return sqlite3_column_double(statement, column);
  if (type == SQLITE_INTEGER) {
    const int64_t number = sqlite3_column_int64(statement, column);
    return number < -kMaxTime || number > kMaxTime ? Cell(std::to_string(number)) : Cell(number);
  }
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement, column));
  const std::string_view bytes(start, sqlite3_column_bytes(statement, column));
  return type == SQLITE_BLOB ? absl::BytesToHexString(AbslView(bytes)) : ToText(bytes, SIZE_MAX);
}

class Query {
 public:
  Query(const TraceReader& reader, const RunFigures& figures, const std::string& text,
        const Limits& limits, const Cancellation& cancellation)
      : text_(text),
        limits_(limits),
        reader_(reader, limits, cancellation),
        source_(reader_),
        connection_(limits.sql_memory_bytes),
        tables_(connection_, source_, figures) {}

  absl::StatusOr<v1::QueryResult> Answer() {
    v1::QueryResult result;
    const absl::Status status = Run(*result.mutable_table());
    RETURN_IF_ERROR(source_.status());
    if (ReasonOf(status) == v1::ERROR_REASON_INTERNAL &&
        sqlite3_errcode(database()) == SQLITE_NOMEM)
      return Failure();
    RETURN_IF_ERROR(status);
    result.set_chunks_read(source_.chunks_read());
    return result;
  }

 private:
  sqlite3* database() const { return connection_.handle(); }

  absl::Status Run(v1::Table& table) {
    RETURN_IF_ERROR(SetUp());
    absl::StatusOr<Statement> statement = Prepare();
    // Most queries need no summary, so its tables are sought only now.
    if (!statement.ok() || Contains(Lower(text_), "sqlite_") || Contains(Lower(text_), "table_")) {
      statement = Statement(nullptr, sqlite3_finalize);
      RETURN_IF_ERROR(Unguarded([&] { return tables_.DeclareSummary(); }));
      statement = Prepare();
    }
    RETURN_IF_ERROR(statement.status());
    AddWordsAsTables(text_, reads_);
    table = MakeTable("query", "", v1::SOURCE_UNSPECIFIED, {});
    RETURN_IF_ERROR(Unguarded([&] { return tables_.Fill(reads_.tables, table); }));
    RETURN_IF_ERROR(ReadRows(statement->get(), table));
    AddCaveats(table);
    return absl::OkStatus();
  }

  absl::Status SetUp() {
    // A sort that spilled to a file would escape the bound on memory.
    RETURN_IF_ERROR(connection_.Execute("PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF"));
    std::array<const char*, 3> kept_modules = {"json_each", "json_tree", nullptr};
    sqlite3_drop_modules(database(), kept_modules.data());
    AddSpanTable(database(), source_);
    AddPercentiles(database());
    RETURN_IF_ERROR(tables_.DeclareOwn());
    // A mistyped "column" must be an error, and not a constant text.
    sqlite3_db_config(database(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_limit(database(), SQLITE_LIMIT_LENGTH, kMostTextBytes);
    sqlite3_limit(database(), SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 1000);
    sqlite3_limit(database(), SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_progress_handler(
        database(), kStepsBetweenLooks,
        [](void* reader) { return static_cast<TimedReader*>(reader)->ShouldStop() ? 1 : 0; },
        &reader_);
    sqlite3_set_authorizer(database(), Authorize, &reads_);
    return absl::OkStatus();
  }

  // For the server's own writes.
  absl::Status Unguarded(const std::function<absl::Status()>& work) {
    sqlite3_set_authorizer(database(), nullptr, nullptr);
    const absl::Status status = work();
    sqlite3_set_authorizer(database(), Authorize, &reads_);
    return status.ok() || reader_.Check().ok() ? status : reader_.Check();
  }

  absl::StatusOr<Statement> Prepare() {
    const char* rest = nullptr;
    Statement statement = connection_.Prepare(text_, &rest);
    if (sqlite3_errcode(database()) != SQLITE_OK) return Failure();
    if (statement == nullptr)
      return Fail(v1::ERROR_REASON_BAD_REQUEST,
                  "give a query, such as: SELECT name, count(*) FROM spans GROUP BY name");
    if (sqlite3_stmt_readonly(statement.get()) == 0) return RefuseWriting();
    if (connection_.Prepare(rest) == nullptr && sqlite3_errcode(database()) == SQLITE_OK)
      return statement;
    return MistakeAt(text_, text_.find_first_not_of(" \t\r\n", rest - text_.c_str()),
                     "a query is one statement");
  }

  static absl::Status RefuseWriting() {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "a query can only SELECT from this run's tables; it cannot write, or reach a file "
                "or an extension");
  }

  absl::Status Failure() const {
    const int code = sqlite3_errcode(database());
    std::string what = ToText(sqlite3_errmsg(database()), 300);
    if (code == SQLITE_INTERRUPT)
      return reader_.Check().ok() ? absl::CancelledError(what) : reader_.Check();
    if (code == SQLITE_AUTH || what.starts_with("not authorized")) return RefuseWriting();
    if (code == SQLITE_NOMEM)
      return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                  "the query needs more than {}, the limit sql_memory_bytes; sort or group fewer "
                  "rows, or add a LIMIT",
                  ByteSize(limits_.sql_memory_bytes));
    if (code == SQLITE_TOOBIG)
      return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "a text in a query has at most {} bytes",
                  kMostTextBytes);
    const std::optional<size_t> offset = OffsetOfMistake(what);
    if (what.starts_with("no such table"))
      what +=
          "; there are spans, transfers, enqueues, counters, tracks, dependencies, metrics, and "
          "those in summary_tables";
    if (offset) return MistakeAt(text_, *offset, what);
    return MakeError(v1::ERROR_REASON_BAD_REQUEST, what);
  }

  // SQLite knows the place of most mistakes, and of the others it gives the word.
  std::optional<size_t> OffsetOfMistake(const std::string& what) const {
    if (const int offset = sqlite3_error_offset(database());
        offset >= 0 && std::cmp_less_equal(offset, text_.size()))
      return offset;
    if (what == "incomplete input") return text_.find_last_not_of(" \t\r\n") + 1;
    const size_t colon = what.rfind(": ");
    if (colon == std::string::npos) return std::nullopt;
    // A table's name may also be that of a column.
    const std::string lead = what.starts_with("no such table") ? R"(\b(?:FROM|JOIN)\W+)" : R"(\b)";
    re2::StringPiece word;
    const bool is_found = RE2::PartialMatch(
        text_, fmt::format(R"((?i){}({})\b)", lead, RE2::QuoteMeta(what.substr(colon + 2))), &word);
    return is_found ? std::optional<size_t>(word.data() - text_.data()) : std::nullopt;
  }

  absl::Status ReadRows(sqlite3_stmt* statement, v1::Table& table) {
    std::set<std::string> taken;
    const int columns = sqlite3_column_count(statement);
    for (int i = 0; i < columns; ++i) {
      const char* name = sqlite3_column_name(statement, i);
      const std::string id = UniqueName(ToText(name != nullptr ? name : ""), taken);
      AddColumn(table, {id, id});
    }
    table.set_empty_reason("No row matches.");
    int64_t bytes = 0;
    int outcome = SQLITE_OK;
    while ((outcome = sqlite3_step(statement)) == SQLITE_ROW) {
      if (table.rows_size() == limits_.sql_rows)
        return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                    "the answer has more than {} rows, the limit sql_rows; add a LIMIT, or use "
                    "`fabscope export`",
                    Grouped(limits_.sql_rows));
      google::protobuf::ListValue& row = *table.add_rows();
      for (int i = 0; i < columns; ++i) *row.add_values() = CellOfResult(statement, i).value();
      bytes += static_cast<int64_t>(row.ByteSizeLong());
      if (bytes > limits_.sql_answer_bytes)
        return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                    "the answer is larger than {}, the limit sql_answer_bytes; select fewer rows "
                    "or columns",
                    ByteSize(limits_.sql_answer_bytes));
    }
    if (table.rows_size() > 0) table.clear_empty_reason();
    return outcome == SQLITE_DONE ? absl::OkStatus() : Failure();
  }

  // What could make a sum over the spans that were read wrong, unless the query tells them apart.
  void AddCaveats(v1::Table& table) const {
    const Profile& profile = source_.profile();
    const auto reads_any = [this](std::initializer_list<const char*> columns) {
      return std::ranges::any_of(
          columns, [this](const char* column) { return reads_.columns_of_spans.contains(column); });
    };
    std::set<TrackCell> axes;
    for (const v1::Track& track : profile.tracks()) {
      if (!source_.tracks_read()[track.id()]) continue;
      axes.insert(source_.tracks()[track.id()].cells[kClock]);
      if (!track.loss().empty())
        AddCaveat(table, v1::QUALITY_INCOMPLETE,
                  fmt::format("Some spans may be missing: {}.", track.loss()));
    }
    const std::string on_layers = NoteOnRepeatedLayers(profile, source_.tracks_read());
    if (!on_layers.empty() && !reads_any({"layer", "counted"}))
      AddCaveat(table, v1::QUALITY_GOOD,
                on_layers + " The views `transfers` and `enqueues` do that.");
    if (const std::string note = NoteOnFullerLayer(profile, source_.tracks_read()); !note.empty())
      AddNote(table, note);
    if (axes.size() > 1 && reads_any({"start", "duration", "end"}) && !reads_any({"clock", "unit"}))
      AddCaveat(table, v1::QUALITY_GOOD,
                "The run has several clocks, whose times do not add up; see the columns `clock` "
                "and `unit`.");
    if (reads_.tables.contains("spans") && profile.chunks().empty())
      AddCaveat(table, v1::QUALITY_GOOD, "The run has no trace, and so no spans.");
    if (reads_.tables.contains("spans") && profile.environment().has_delay())
      AddNote(table, DelayNote(profile.environment().delay()));
  }

  const std::string& text_;
  const Limits& limits_;
  TimedReader reader_;
  SpanSource source_;
  Reads reads_;
  Connection connection_;
  PlainTables tables_;
};

}  // namespace

absl::StatusOr<v1::QueryResult> AnswerQuery(const TraceReader& reader, const RunFigures& figures,
                                            const std::string& text, const Limits& limits,
                                            const Cancellation& cancellation) {
  if (std::ssize(text) > kMostTextBytes)
    return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED, "a query has at most {} bytes", kMostTextBytes);
  if (!IsText(text)) return Fail(v1::ERROR_REASON_BAD_REQUEST, "the query is not UTF-8 text");
  return Query(reader, figures, text, limits, cancellation).Answer();
}

}  // namespace fabscope::sql
