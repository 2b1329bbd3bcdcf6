#pragma once

#include <sqlite3.h>

namespace fabscope::sql {

// The aggregates percentile(X, P) and median(X), exact and by nearest rank, as in the summary.
void AddPercentiles(sqlite3* database);

}  // namespace fabscope::sql
