// Answers one SELECT statement about one run. docs/reference/sql.md has the tables and the limits.
#pragma once

#include <functional>

#include "fabscope/v1/metric.pb.h"
#include "fabscope/v1/query.pb.h"
#include "present/table.h"
#include "server/model/cancellation.h"
#include "server/model/limits.h"
#include "server/model/trace.h"

namespace fabscope::sql {

// Each is called only if the query needs it.
struct RunFigures {
  std::function<absl::StatusOr<Tables>()> summary;
  std::function<absl::StatusOr<std::vector<v1::Metric>>()> metrics;
};

// The answer lacks the run's name.
absl::StatusOr<v1::QueryResult> AnswerQuery(const TraceReader& reader, const RunFigures& figures,
                                            const std::string& text, const Limits& limits,
                                            const Cancellation& cancellation);

}  // namespace fabscope::sql
