#include "server/store/points.h"

#include <array>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/status.h"

namespace fabscope {
namespace {

// A literal of type text[].
class TextArray {
 public:
  void Add(std::string_view text) {
    elements_ += elements_.empty() ? "\"" : ",\"";
    for (const char c : text) {
      if (c == '"' || c == '\\') elements_ += '\\';
      elements_ += c;
    }
    elements_ += '"';
  }

  SqlValue Value() const { return "{" + elements_ + "}"; }

 private:
  std::string elements_;
};

}  // namespace

absl::Status InsertPoints(Transaction& transaction, int64_t run,
                          const std::vector<v1::Metric>& metrics) {
  std::array<TextArray, 6> columns;
  for (const v1::Metric& metric : metrics) {
    columns[0].Add(metric.name());
    columns[1].Add(metric.subject());
    columns[2].Add(WordOf(metric.source()));
    columns[3].Add(fmt::to_string(metric.value()));
    columns[4].Add(WordOf(metric.quality()));
    columns[5].Add(metric.caveat());
  }
  SqlValues values = {run};
  for (const TextArray& column : columns) values.push_back(column.Value());
  // The statement does not see the series that it adds, so each figure is found in one of the two.
  return transaction.Run(fmt::format(R"(
      WITH figures AS MATERIALIZED (
        SELECT f.*, project_id, test, platform, target, {} AS digest
        FROM runs, unnest($2::text[], $3::text[], $4::text[], $5::float8[], $6::text[], $7::text[])
                   AS f (metric, subject, source, value, quality, caveat)
        WHERE runs.id = $1),
      known AS MATERIALIZED (
        SELECT f.*, (SELECT id FROM series s WHERE s.project_id = f.project_id AND s.digest = f.digest) AS id
        FROM figures f),
      added AS (
        INSERT INTO series (project_id, test, platform, target, metric, subject, source, digest)
        SELECT project_id, test, platform, target, metric, subject, source, digest FROM known WHERE id IS NULL
        RETURNING id, digest)
      INSERT INTO points
      SELECT $1, coalesce(known.id, added.id), value, quality, caveat FROM known FULL JOIN added USING (digest))",
                                     kSeriesDigest),
                         values);
}

absl::Status DeletePoints(Transaction& transaction, int64_t run) {
  return transaction.Run(R"(
      WITH removed AS (DELETE FROM points WHERE run_id = $1 RETURNING series_id)
      DELETE FROM series WHERE id IN (SELECT series_id FROM removed)
        AND NOT EXISTS (SELECT FROM points WHERE series_id = series.id AND run_id != $1))",
                         {run});
}

absl::StatusOr<std::vector<v1::Metric>> SelectPoints(Database& database, int64_t run,
                                                     v1::Source source, int64_t offset,
                                                     int32_t limit) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      SELECT DISTINCT ON (metric, subject) metric, subject, value, source, quality, caveat
      FROM points JOIN series ON series.id = series_id
      WHERE run_id = $1 AND $2 IN ('', source)
      ORDER BY metric, subject, quality = 'wrong', array_position('{user,reported,trace}', source)
      OFFSET $3 LIMIT $4)",
                                                      {run, WordOf(source), offset, limit}));
  return MetricsOfRows(rows);
}

std::vector<v1::Metric> MetricsOfRows(const SqlRows& rows) {
  std::vector<v1::Metric> metrics;
  for (const SqlRow& row : rows) {
    v1::Metric& metric = metrics.emplace_back();
    metric.set_name(row.Text(0));
    metric.set_subject(row.Text(1));
    metric.set_value(row.Real(2));
    metric.set_source(EnumOfWord<v1::Source>(row.Text(3)));
    metric.set_quality(EnumOfWord<v1::Quality>(row.Text(4)));
    metric.set_caveat(row.Text(5));
  }
  return metrics;
}

}  // namespace fabscope
