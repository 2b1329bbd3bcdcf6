// The tables beside `spans`. They are declared empty, and only those that a query reads are filled.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "present/table.h"
#include "server/analysis/sql/connection.h"
#include "server/analysis/sql/query.h"
#include "server/analysis/sql/span_source.h"

namespace fabscope::sql {

class PlainTables {
 public:
  // All three must outlive this.
  PlainTables(const Connection& connection, SpanSource& source, const RunFigures& figures)
      : connection_(connection), source_(source), figures_(figures) {}

  // `tracks`, `dependencies`, `metrics`, and the views.
  absl::Status DeclareOwn();
  // The summary's, and `summary_tables`, which lists them.
  absl::Status DeclareSummary();

  // Passes over other names. The tables' caveats go to `answer`.
  absl::Status Fill(const std::set<std::string>& names, v1::Table& answer);

 private:
  absl::Status Declare(const std::string& name, v1::Table table);
  absl::Status Insert(const std::string& name, const v1::Table& table);
  absl::Status FillDependencies();
  absl::StatusOr<v1::Table> MetricTable() const;
  v1::Table TrackTable() const;

  const Connection& connection_;
  SpanSource& source_;
  const RunFigures& figures_;
  std::map<std::string, v1::Table> summary_;
};

// Adds a suffix if `taken` has the name in any letter case, and adds the result to that.
std::string UniqueName(const std::string& name, std::set<std::string>& taken);

}  // namespace fabscope::sql
