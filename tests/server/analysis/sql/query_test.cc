#include "server/analysis/sql/query.h"

#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "tests/support/host_model.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

absl::StatusOr<v1::QueryResult> AskSql(const MemoryRun& run, const std::string& text,
                                       const Limits& limits = {},
                                       const Cancellation& cancellation = {}) {
  const sql::RunFigures figures{[&] { return run.Summary().tables(); },
                                [] { return std::vector<v1::Metric>(); }};
  return sql::AnswerQuery(run, figures, text, limits, cancellation);
}

// As JSON, or the error.
std::string RowsOfSql(const MemoryRun& run, const std::string& text, const Limits& limits = {}) {
  const absl::StatusOr<v1::QueryResult> result = AskSql(run, text, limits);
  if (!result.ok()) return MessageOf(result.status());
  std::string rows;
  for (const auto& row : result->table().rows()) rows += ToJson(row, JsonLayout::kCompact);
  return rows;
}

// Synthetic: each of three threads starts a span every microsecond, of one of seven names.
Files ThreadsOfSpans(int spans_each) {
  std::mt19937 random(5);
  std::string events;
  for (int i = 0; i < 3 * spans_each; ++i) {
    events += fmt::format(R"({}{{"ph":"X","name":"f{}","pid":1,"tid":{},"ts":{},"dur":{}}})",
                          i == 0 ? "[" : ",", random() % 7, i % 3, i / 3, random() % 50);
  }
  return {{"t.json", events + "]"}};
}

TEST(SqlTest, ConditionsAndOrdersGiveWhatAnOrdinaryTableGives) {
  const MemoryRun run(ThreadsOfSpans(200));
  std::mt19937 random(11);
  const auto pick = [&](std::vector<std::string> choices) {
    return choices[random() % choices.size()];
  };
  const auto condition = [&] {
    const std::string time = std::to_string(random() % 250 * 1000) + pick({"", ".5"});
    return pick({fmt::format("{} {} {}", pick({"start", "end", "start_ns", "duration"}),
                             pick({"<", "<=", ">", ">=", "=", "!="}),
                             pick({time, time, "'" + time + "'", "NULL"})),
                 pick({"track LIKE '%THREAD 1'", "track GLOB '*[02]'",
                       "track = 'process 1/thread 1' COLLATE NOCASE", "track_id IN (0, 2)",
                       "track_id = '1'", "track_id = 1.0", "track_id LIKE 1", "role = 'user'",
                       "role IN (SELECT 'USER' COLLATE NOCASE)", "role = 'user ' COLLATE RTRIM",
                       "id = 16390", "id IN (-1, 3, 999, 1e12, '5')", "name > 'f3'"})});
  };
  for (int round = 0; round < 150; ++round) {
    const std::string where = condition() + pick({" AND ", " AND ", " OR "}) + condition();
    const std::string query =
        pick({"SELECT name, count(*), sum(duration) FROM {} WHERE {} GROUP BY name",
              "SELECT name FROM {} WHERE {} ORDER BY name",
              "SELECT DISTINCT name FROM {} WHERE {} ORDER BY 1",
              "SELECT id FROM {} WHERE {} ORDER BY id"});
    const std::string copy =
        "WITH copy AS MATERIALIZED (SELECT id, name, track, track_id, role, start, end, start_ns, "
        "duration FROM spans) ";
    const std::string rows = RowsOfSql(run, fmt::format(fmt::runtime(query), "spans", where));
    ASSERT_TRUE(rows.empty() || rows.starts_with('[')) << rows;
    ASSERT_EQ(rows, RowsOfSql(run, copy + fmt::format(fmt::runtime(query), "copy", where)))
        << query << where;
  }
}

TEST(SqlTest, RowsByNameKeepTheirSizesAndAddresses) {
  const MemoryRun run(Simulate({}).files);
  const std::string figures =
      "SELECT name, sum(id), sum(start), sum(duration), sum(bytes), max(address), max(detail) ";
  const std::string rows = RowsOfSql(run, figures + "FROM spans GROUP BY name");
  ASSERT_TRUE(rows.starts_with('[')) << rows;
  EXPECT_NE(rows.find("0x"), std::string::npos) << rows;
  EXPECT_EQ(rows, RowsOfSql(run, "WITH copy AS MATERIALIZED (SELECT * FROM spans) " + figures +
                                     "FROM copy GROUP BY name"));
}

TEST(SqlTest, ConditionsOnTrackAndTimeReadOnlyTheirChunks) {
  const MemoryRun run(ThreadsOfSpans(20'000));
  const auto chunks = [&](const std::string& where) {
    return AskSql(run, "SELECT count(*) FROM spans WHERE " + where)->chunks_read();
  };
  EXPECT_EQ(chunks("name = 'f1'"), 6);
  EXPECT_EQ(chunks("track LIKE '%Thread 2'"), 2);
  EXPECT_EQ(chunks("start BETWEEN 17e6 AND 18e6"), 3);
  EXPECT_EQ(chunks("end > 17e6 AND track_id = 1"), 1);
  EXPECT_EQ(chunks("role = 'counter'"), 0);
  EXPECT_EQ(chunks("track_id IN (0, 2, 9)"), 4);
}

TEST(SqlTest, TheViewsAndPercentilesAgreeWithTheSummary) {
  const MemoryRun run(ReadFolder(FABSCOPE_SOURCE_DIR "/deploy/samples/fir-synthetic"));
  const std::string kernel = RowsOfSql(run,
                                       "SELECT kernel, count(*), median(duration) / 1e6, "
                                       "percentile(duration, 95) / 1e6 FROM enqueues");
  EXPECT_THAT(kernel, ::testing::StartsWith(R"(["fir",8,6.89)"));
  EXPECT_EQ(kernel, RowsOfSql(run, "SELECT kernel, enqueues, p50_ms, p95_ms FROM kernels"));
  EXPECT_EQ(RowsOfSql(run,
                      "SELECT count(*) > 4, min(b.end <= a.end) FROM dependencies JOIN spans a ON "
                      "a.id = span_id JOIN spans b ON b.id = waits_for_id"),
            "[1,1]");
  EXPECT_EQ(RowsOfSql(run, "SELECT sum(span_count) = (SELECT count(*) FROM spans) FROM TRACKS"),
            "[1]");
  EXPECT_EQ(RowsOfSql(run, "SELECT 1 << 60, x'00ff', NULL, count(*) FROM json_each('[1,2]')"),
            R"(["1152921504606846976","00ff",null,2])");
  EXPECT_THAT(RowsOfSql(run, "SELECT name FROM pragma_table_info('kernels')"),
              HasSubstr("total_ms"));
}

TEST(SqlTest, ATableThatIsOnlyJoinedHasItsRows) {
  const MemoryRun run(ReadFolder(FABSCOPE_SOURCE_DIR "/deploy/samples/fir-synthetic"));
  EXPECT_EQ(RowsOfSql(run, "SELECT count(*) FROM enqueues JOIN kernels USING (kernel)"), "[8]");
  EXPECT_EQ(RowsOfSql(run, "SELECT count(*) FROM (SELECT track FROM enqueues) NATURAL JOIN Tracks"),
            "[8]");
  EXPECT_EQ(RowsOfSql(run, "SELECT count(*) FROM transfers JOIN host_transfers USING (direction)"),
            "[16]");
}

TEST(SqlTest, AMistakeIsShownWithItsPlace) {
  const MemoryRun run(ThreadsOfSpans(1));
  EXPECT_THAT(RowsOfSql(run, "SELECT kernel FROM kernel"), HasSubstr("column 20: no such table"));
  EXPECT_EQ(RowsOfSql(run, "SELECT 'é',\n 'é', nme FROM spans"),
            "line 2, column 7: no such column: nme\n   'é', nme FROM spans\n        ^");
  EXPECT_THAT(RowsOfSql(run, "SELECT * FROM span"),
              HasSubstr("line 1, column 15: no such table: span; there are spans"));
  EXPECT_THAT(RowsOfSql(run, "SELECT (1"), HasSubstr("line 1, column 10: incomplete input"));
  EXPECT_THAT(RowsOfSql(run, "SELECT 1; SELECT 2"),
              HasSubstr("column 11: a query is one statement"));
  EXPECT_THAT(RowsOfSql(run, R"(SELECT sum("durration") FROM spans)"), HasSubstr("no such column"));
  EXPECT_THAT(RowsOfSql(run, "SELECT percentile(start, 101) FROM spans"),
              HasSubstr("from 0 to 100"));
  EXPECT_EQ(RowsOfSql(run, "SELECT 1; -- done"), "[1]");
}

TEST(SqlTest, NothingIsWrittenAndNoFileIsReached) {
  const MemoryRun run(ThreadsOfSpans(1));
  for (const char* text :
       {"DELETE FROM tracks", "UPDATE tracks SET role = ''", "CREATE TEMP TABLE t (a)",
        "DROP VIEW transfers", "ATTACH ':memory:' AS other", "VACUUM", "PRAGMA temp_store = FILE",
        "SELECT * FROM pragma_database_list", "BEGIN", "SELECT load_extension('none')",
        "SELECT fts3_tokenizer('simple')"})
    EXPECT_THAT(RowsOfSql(run, text), HasSubstr("can only SELECT")) << text;
}

TEST(SqlTest, EachLimitAndACancellationStopAQueryThatNeverEnds) {
  const MemoryRun run(ThreadsOfSpans(1));
  const std::string endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) ";
  EXPECT_THAT(RowsOfSql(run, endless + "SELECT i FROM n", {.sql_rows = 50}),
              HasSubstr("limit sql_rows"));
  EXPECT_THAT(RowsOfSql(run, endless + "SELECT i FROM n", {.sql_answer_bytes = 500}),
              HasSubstr("limit sql_answer_bytes"));
  EXPECT_THAT(RowsOfSql(run, endless + "SELECT count(*) FROM n", {.sql_seconds = 1}),
              HasSubstr("limit sql_seconds"));
  for (const char* holder : {"SELECT i FROM n ORDER BY -i", "SELECT median(i) FROM n"})
    EXPECT_THAT(RowsOfSql(run, endless + holder, {.sql_memory_bytes = 2 << 20}),
                HasSubstr("limit sql_memory_bytes"));
  int asked = 0;
  const Cancellation soon([&] { return ++asked > 3; });
  EXPECT_EQ(ReasonOf(AskSql(run, endless + "SELECT count(*) FROM n", {}, soon).status()),
            v1::ERROR_REASON_CANCELLED);
}

}  // namespace
}  // namespace fabscope::testing
