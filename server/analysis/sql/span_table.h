#pragma once

#include <sqlite3.h>

#include "server/analysis/sql/span_source.h"

namespace fabscope::sql {

// Adds the virtual table `spans`. `source` must outlive the database.
void AddSpanTable(sqlite3* database, SpanSource& source);

}  // namespace fabscope::sql
