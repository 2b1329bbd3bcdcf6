#include "server/store/series.h"

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "base/text.h"
#include "present/figures.h"

namespace fabscope {
namespace {

// Past this, reading all of a run's figures is quicker than seeking each series in the index.
constexpr size_t kMostSeriesSought = 16;

// From the first three cells.
v1::Cohort CohortOfRow(const SqlRow& row) {
  v1::Cohort cohort;
  cohort.set_test(row.Text(0));
  cohort.set_platform(row.Text(1));
  cohort.set_target(EnumOfWord<v1::Target>(row.Text(2)));
  return cohort;
}

}  // namespace

absl::StatusOr<std::vector<v1::TestSummary>> SelectTests(Database& database, int64_t project,
                                                         const std::string& test) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      SELECT test, platform, target, count(*), max(run_order) FROM runs
      WHERE project_id = $1 AND ($2 = '' OR test = $2) GROUP BY 1, 2, 3 ORDER BY 1, 2, 3)",
                                                      {project, test}));
  std::vector<v1::TestSummary> tests;
  for (const SqlRow& row : rows) {
    v1::TestSummary& summary = tests.emplace_back();
    *summary.mutable_cohort() = CohortOfRow(row);
    summary.set_run_count(row.Int(3));
    summary.set_last_order(row.Int(4));
  }
  return tests;
}

absl::StatusOr<std::vector<StoredSeries>> SelectSeries(Database& database,
                                                       const SeriesQuery& query) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query(R"(
      SELECT test, platform, target, metric, subject, source, id FROM series
      WHERE project_id = $1 AND ($2 = '' OR test = $2) AND ($3 = '' OR metric = $3)
        AND starts_with(metric, $4) AND ($5 = 0 OR subject = $6) AND ($7 = '' OR source = $7)
      ORDER BY metric, test, subject, platform, target, source OFFSET $8 LIMIT $9)",
                                  {query.project, query.test, query.metric, query.metric_prefix,
                                   query.subject ? 1 : 0, query.subject.value_or(""),
                                   WordOf(query.source), query.offset, query.limit}));
  std::vector<StoredSeries> list;
  for (const SqlRow& row : rows) {
    v1::Series& series = list.emplace_back(StoredSeries{row.Int(6)}).series;
    *series.mutable_cohort() = CohortOfRow(row);
    series.set_metric(row.Text(3));
    series.set_subject(row.Text(4));
    series.set_source(EnumOfWord<v1::Source>(row.Text(5)));
  }
  return list;
}

absl::StatusOr<RunHistory> SelectHistory(Database& database, std::span<const StoredRun> runs,
                                         const std::vector<int64_t>& series, int64_t max_figures) {
  RunHistory history;
  std::vector<int64_t> ids;
  for (const StoredRun& stored : runs) {
    history.runs.push_back(stored.run);
    ids.push_back(stored.id);
  }
  // OFFSET 0 keeps the planner from reading a whole series to find a few runs in it. One row for
  // each series costs a fraction of one for each figure.
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query(fmt::format(R"(
      SELECT metric, subject, source, figures FROM (
        SELECT series_id, string_agg(concat_ws(' ', place - 1, value, nullif(quality, 'good')), ',') AS figures
        FROM (SELECT * FROM unnest($1::bigint[]) WITH ORDINALITY AS r (id, place),
                LATERAL (SELECT series_id, value, quality FROM points
                         WHERE run_id = r.id AND ($2::bigint[] = '{{}}' OR {} = ANY ($2)) OFFSET 0) p
              LIMIT $3) found
        GROUP BY series_id) grouped
      JOIN series ON series.id = series_id)",
                                 series.size() > kMostSeriesSought ? "series_id + 0" : "series_id"),
                     {SqlValue::Array(ids), SqlValue::Array(series), max_figures + 1}));
  int64_t count = 0;
  for (const SqlRow& row : rows) {
    std::vector<RunFigure>& figures =
        history.series[{row.Text(0), row.Text(1), EnumOfWord<v1::Source>(row.Text(2))}];
    for (const std::string_view figure : Split(row.Text(3), ',')) {
      const std::vector<std::string_view> parts = Split(figure, ' ');
      figures.push_back(
          {static_cast<size_t>(ParseInt(parts.at(0)).value_or(0)),
           ParseDouble(parts.at(1)).value_or(0),
           parts.size() > 2 ? EnumOfWord<v1::Quality>(std::string(parts[2])) : v1::QUALITY_GOOD});
    }
    std::ranges::sort(figures, {}, &RunFigure::run);
    count += std::ssize(figures);
  }
  if (count <= max_figures) return history;
  return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
              "these runs have too many figures for one answer; ask for fewer runs, or name a test "
              "or a subject");
}

absl::StatusOr<std::vector<std::string>> SelectBranches(Database& database, int64_t project,
                                                        const std::string& test) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      SELECT branch FROM (
        (SELECT branch, run_order FROM runs WHERE project_id = $1 AND test = $2
         ORDER BY run_order DESC LIMIT 1000)
        UNION ALL
        SELECT usual, 0 FROM unnest('{main,master}'::text[]) usual
        WHERE (SELECT branch FROM runs WHERE project_id = $1 AND test = $2 AND branch >= usual
               ORDER BY branch LIMIT 1) = usual) recent
      GROUP BY branch 
      ORDER BY branch != 'main', branch != 'master',
               (branch = '') != (2 * count(*) > sum(count(*)) OVER () AND branch = ''),
               branch != '', min(run_order))",
                                                      {project, test}));
  std::vector<std::string> branches;
  for (const SqlRow& row : rows) branches.push_back(row.Text(0));
  return branches;
}

}  // namespace fabscope
