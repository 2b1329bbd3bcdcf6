#include "server/analysis/sql/percentile.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace fabscope::sql {
namespace {

// SQLite makes it, filled with zeros, and counts the values' memory.
struct Sample {
  double* values;
  size_t count;
  size_t room;
  double percent;
};

bool IsNumber(sqlite3_value* value) {
  const int type = sqlite3_value_numeric_type(value);
  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

void TakeValue(sqlite3_context* context, int count, sqlite3_value** arguments) {
  auto* sample = static_cast<Sample*>(sqlite3_aggregate_context(context, sizeof(Sample)));
  if (sample == nullptr) return sqlite3_result_error_nomem(context);
  const double percent = count == 1 ? 50 : sqlite3_value_double(arguments[1]);
  if ((count > 1 && !IsNumber(arguments[1])) || percent < 0 || percent > 100 ||
      (sample->count > 0 && percent != sample->percent))
    return sqlite3_result_error(context, "percentile(X, P) takes one P from 0 to 100, such as 95",
                                -1);
  if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) return;
  if (!IsNumber(arguments[0]))
    return sqlite3_result_error(context, "a percentile is of numbers", -1);
  if (sample->count == sample->room) {
    const size_t room = 64 + sample->room + sample->room / 2;
    void* larger = sqlite3_realloc64(sample->values, room * sizeof(double));
    if (larger == nullptr) return sqlite3_result_error_nomem(context);
    sample->values = static_cast<double*>(larger);
    sample->room = room;
  }
  sample->values[sample->count++] = sqlite3_value_double(arguments[0]);
  sample->percent = percent;
}

void GiveRank(sqlite3_context* context) {
  auto* sample = static_cast<Sample*>(sqlite3_aggregate_context(context, 0));
  if (sample == nullptr || sample->count == 0) return;
  const std::span values(sample->values, sample->count);
  // The small term keeps 99.9 % of 1000 from rounding up to the next rank.
  const double rank = std::ceil(sample->percent * static_cast<double>(values.size()) / 100 - 1e-9);
  const auto chosen = values.begin() + std::max<ptrdiff_t>(static_cast<ptrdiff_t>(rank) - 1, 0);
  std::ranges::nth_element(values, chosen);
  sqlite3_result_double(context, *chosen);
  sqlite3_free(sample->values);
}

}  // namespace

void AddPercentiles(sqlite3* database) {
  for (const auto& [name, arguments] : {std::pair("percentile", 2), {"median", 1}})
    sqlite3_create_function(database, name, arguments, SQLITE_UTF8, nullptr, nullptr, TakeValue,
                            GiveRank);
}

}  // namespace fabscope::sql
