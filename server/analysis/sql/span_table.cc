#include "server/analysis/sql/span_table.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "base/text.h"
#include "server/analysis/sql/span_scan.h"
#include "server/model/clock.h"

namespace fabscope::sql {
namespace {

struct SpanTable : sqlite3_vtab {
  SpanSource* source = nullptr;
};

struct SpanTableCursor : sqlite3_vtab_cursor {
  SpanSource& source() const { return *static_cast<SpanTable*>(pVtab)->source; }

  std::optional<SpanScan> scan;
  bool has_row = false;
};

SpanTableCursor& CursorOf(sqlite3_vtab_cursor* cursor) {
  return *static_cast<SpanTableCursor*>(cursor);
}

int ConnectSpans(sqlite3* database, void* source, int /*count*/, const char* const* /*arguments*/,
                 sqlite3_vtab** table, char** /*error*/) {
  std::string columns;
  for (const ColumnOfSpans& column : kColumnsOfSpans)
    columns += fmt::format("{}{}", columns.empty() ? "" : ", ", column.declaration);
  const int result =
      sqlite3_declare_vtab(database, fmt::format("CREATE TABLE spans ({})", columns).c_str());
  if (result != SQLITE_OK) return result;
  *table = new SpanTable{{}, static_cast<SpanSource*>(source)};
  return SQLITE_OK;
}

// Beside SQLite's own tests.
constexpr uint8_t kInList = 127;

bool IsComparison(int test) {
  return test == SQLITE_INDEX_CONSTRAINT_EQ || test == SQLITE_INDEX_CONSTRAINT_LT ||
         test == SQLITE_INDEX_CONSTRAINT_LE || test == SQLITE_INDEX_CONSTRAINT_GT ||
         test == SQLITE_INDEX_CONSTRAINT_GE;
}

// A guess at the share of the rows that a condition leaves. 1 for one that a scan cannot use.
double ShareLeftBy(const sqlite3_index_info& plan, int index) {
  const auto& condition = plan.aConstraint[index];
  const int column = condition.iColumn;
  const bool is_equal = condition.op == SQLITE_INDEX_CONSTRAINT_EQ;
  if (condition.usable == 0 || column < 0) return 1;
  if (column == kId) return is_equal ? 1e-9 : 1;
  if (column == kStart || column == kEnd || column == kStartNs) {
    if (!IsComparison(condition.op)) return 1;
    return is_equal ? 1e-4 : 0.1;
  }
  if (!kColumnsOfSpans.at(column).is_of_track) return 1;
  if (condition.op == SQLITE_INDEX_CONSTRAINT_LIKE || condition.op == SQLITE_INDEX_CONSTRAINT_GLOB)
    return 0.2;
  return is_equal ? 0.1 : 1;
}

// The plan's text has two characters for each condition that it uses: the column, and the test.
int PlanScan(sqlite3_vtab* table, sqlite3_index_info* plan) {
  std::string conditions;
  double rows = 1;
  for (const stored::v1::ChunkInfo& chunk :
       static_cast<SpanTable*>(table)->source->profile().chunks())
    rows += chunk.span_count();
  for (int i = 0; i < plan->nConstraint; ++i) {
    const double share = ShareLeftBy(*plan, i);
    if (share == 1) continue;
    rows *= share;
    const int column = plan->aConstraint[i].iColumn;
    // Given a list's values one by one, SQLite would compare them without the list's collation.
    const bool is_list = kColumnsOfSpans.at(column).is_of_track && sqlite3_vtab_in(plan, i, 1) != 0;
    conditions += {static_cast<char>('A' + column),
                   static_cast<char>(is_list ? kInList : plan->aConstraint[i].op)};
    plan->aConstraintUsage[i].argvIndex = static_cast<int>(conditions.size() / 2);
  }
  const bool by_name =
      plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn == kName && plan->aOrderBy[0].desc == 0;
  plan->orderByConsumed = by_name ? 1 : 0;
  plan->idxNum = plan->orderByConsumed;
  plan->idxStr = sqlite3_mprintf("%s", conditions.c_str());
  plan->needToFreeIdxStr = 1;
  plan->estimatedRows = std::llround(rows) + 1;
  plan->estimatedCost = rows + 1;
  return plan->idxStr == nullptr ? SQLITE_NOMEM : SQLITE_OK;
}

// True also where the types differ, which is left to SQLite's rules.
bool MayMatch(const TrackCell& cell, int test, sqlite3_value* value) {
  if (const auto* number = std::get_if<int64_t>(&cell))
    return test != SQLITE_INDEX_CONSTRAINT_EQ || sqlite3_value_type(value) != SQLITE_INTEGER ||
           sqlite3_value_int64(value) == *number;
  const auto* asked = sqlite3_value_type(value) == SQLITE_TEXT
                          ? reinterpret_cast<const char*>(sqlite3_value_text(value))
                          : nullptr;
  if (asked == nullptr) return true;
  const auto& text = std::get<std::string>(cell);
  // By any collation, since SQLite does not tell that of a subquery.
  if (test == SQLITE_INDEX_CONSTRAINT_EQ) return EqualsIgnoringCase(Trim(text), Trim(asked));
  return (test == SQLITE_INDEX_CONSTRAINT_LIKE ? sqlite3_strlike(asked, text.c_str(), 0)
                                               : sqlite3_strglob(asked, text.c_str())) == 0;
}

bool MayBeInList(const TrackCell& cell, sqlite3_value* list) {
  sqlite3_value* value = nullptr;
  int outcome = sqlite3_vtab_in_first(list, &value);
  while (outcome == SQLITE_OK && !MayMatch(cell, SQLITE_INDEX_CONSTRAINT_EQ, value))
    outcome = sqlite3_vtab_in_next(list, &value);
  return outcome != SQLITE_DONE;
}

void ApplyCondition(const SpanSource& source, int column, int test, sqlite3_value* value,
                    ScanBounds& bounds) {
  const int type = sqlite3_value_type(value);
  if (kColumnsOfSpans.at(column).is_of_track) {
    std::erase_if(bounds.tracks, [&](TrackId id) {
      const TrackCell& cell = source.tracks()[id].cells.at(column);
      return test == kInList ? !MayBeInList(cell, value) : !MayMatch(cell, test, value);
    });
  } else if (type == SQLITE_NULL) {
    bounds.tracks.clear();
  } else if (column == kId) {
    if (type == SQLITE_INTEGER) bounds.id = sqlite3_value_int64(value);
  } else if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
    Interval& interval = column == kStart ? bounds.start
                         : column == kEnd ? bounds.end
                                          : bounds.start_ns;
    const double number = sqlite3_value_double(value);
    if (test != SQLITE_INDEX_CONSTRAINT_LT && test != SQLITE_INDEX_CONSTRAINT_LE)
      interval.low = std::max(interval.low, number);
    if (test != SQLITE_INDEX_CONSTRAINT_GT && test != SQLITE_INDEX_CONSTRAINT_GE)
      interval.high = std::min(interval.high, number);
  }
}

int StepScan(sqlite3_vtab_cursor* handle) {
  SpanTableCursor& cursor = CursorOf(handle);
  cursor.has_row = cursor.scan->Next();
  if (cursor.has_row) return SQLITE_OK;
  if (cursor.scan->lacks_memory()) return SQLITE_NOMEM;
  return cursor.source().status().ok() ? SQLITE_OK : SQLITE_ABORT;
}

int StartScan(sqlite3_vtab_cursor* handle, int by_name, const char* conditions, int count,
              sqlite3_value** values) {
  SpanTableCursor& cursor = CursorOf(handle);
  ScanBounds bounds{.tracks = std::vector<TrackId>(cursor.source().tracks().size())};
  std::iota(bounds.tracks.begin(), bounds.tracks.end(), 0);
  for (ptrdiff_t i = 0; i < count; ++i)
    ApplyCondition(cursor.source(), conditions[2 * i] - 'A',
                   static_cast<uint8_t>(conditions[2 * i + 1]), values[i], bounds);
  cursor.scan.emplace(cursor.source(), bounds, by_name != 0);
  return StepScan(handle);
}

void GiveText(sqlite3_context* context, const std::string& text,
              sqlite3_destructor_type lifetime = SQLITE_STATIC) {
  sqlite3_result_text(context, text.c_str(), static_cast<int>(text.size()), lifetime);
}

void GiveNanoseconds(sqlite3_context* context, int64_t ticks, std::optional<double> ns_per_tick) {
  if (ns_per_tick == 1) return sqlite3_result_int64(context, ticks);
  if (ns_per_tick) sqlite3_result_double(context, NanosecondsOf(ticks, *ns_per_tick));
}

// A cell that gets no result is null.
void GiveCell(SpanSource& source, const SpanScan::Row& row, int column, sqlite3_context* context) {
  const auto& [id, span] = row;
  const auto track = [&]() -> const v1::Track& { return TrackOfSpan(source.profile(), row.id); };
  const auto facts = [&]() -> const TrackFacts& { return source.tracks()[track().id()]; };
  switch (column) {
    case kName:
      return GiveText(context, source.profile().names(span.name));
    case kDetail:
      return GiveText(context, source.profile().names(span.detail));
    case kStart:
      return sqlite3_result_int64(context, span.start);
    case kDuration:
      return sqlite3_result_int64(context, span.duration);
    case kEnd:
      return sqlite3_result_int64(context, span.end());
    case kStartNs:
      return GiveNanoseconds(context, span.start, facts().ns_per_tick);
    case kDurationNs:
      return GiveNanoseconds(context, span.duration, facts().ns_per_tick);
    case kId:
      return sqlite3_result_int64(context, id);
    case kIsInstant:
      return sqlite3_result_int(context, span.Is(kInstant) ? 1 : 0);
    case kIsUnfinished:
      return sqlite3_result_int(context, span.Is(kUnfinished) ? 1 : 0);
    case kWaitsFor:
      return GiveText(context, IdsText(DependenciesOf(source.Dependencies(), id)),
                      SQLITE_TRANSIENT);
    case kBytes:
      if (span.Is(kHasBytes)) sqlite3_result_int64(context, span.amount);
      return;
    case kAddress:
      if (HasAddress(track(), span))
        GiveText(context, fmt::format("{:#x}", static_cast<uint64_t>(span.address)),
                 SQLITE_TRANSIENT);
      return;
    case kValue:
      if (track().role() == v1::TRACK_ROLE_COUNTER) sqlite3_result_double(context, span.sample());
      if (span.Is(kPulses)) sqlite3_result_double(context, static_cast<double>(span.amount));
      return;
    default:
      const TrackCell& cell = facts().cells.at(column);
      if (const auto* text = std::get_if<std::string>(&cell)) return GiveText(context, *text);
      sqlite3_result_int64(context, std::get<int64_t>(cell));
  }
}

constexpr sqlite3_module kSpanModule{
    .xConnect = ConnectSpans,
    .xBestIndex = PlanScan,
    .xDisconnect =
        [](sqlite3_vtab* table) {
          delete static_cast<SpanTable*>(table);
          return SQLITE_OK;
        },
    .xOpen =
        [](sqlite3_vtab*, sqlite3_vtab_cursor** cursor) {
          *cursor = new SpanTableCursor();
          return SQLITE_OK;
        },
    .xClose =
        [](sqlite3_vtab_cursor* cursor) {
          delete &CursorOf(cursor);
          return SQLITE_OK;
        },
    .xFilter = StartScan,
    .xNext = StepScan,
    .xEof = [](sqlite3_vtab_cursor* cursor) { return CursorOf(cursor).has_row ? 0 : 1; },
    .xColumn =
        [](sqlite3_vtab_cursor* cursor, sqlite3_context* context, int column) {
          GiveCell(CursorOf(cursor).source(), CursorOf(cursor).scan->row(), column, context);
          return SQLITE_OK;
        },
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
          *id = CursorOf(cursor).scan->row().id;
          return SQLITE_OK;
        }};

}  // namespace

void AddSpanTable(sqlite3* database, SpanSource& source) {
  sqlite3_create_module(database, "spans", &kSpanModule, &source);
}

}  // namespace fabscope::sql
