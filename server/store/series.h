// Reading metrics across runs.
#pragma once

#include <optional>
#include <span>

#include "fabscope/v1/history.pb.h"
#include "server/model/history.h"
#include "server/store/runs.h"

namespace fabscope {

// By test, platform and target. An empty `test` is any.
absl::StatusOr<std::vector<v1::TestSummary>> SelectTests(Database& database, int64_t project,
                                                         const std::string& test);

// What is empty or absent matches all.
struct SeriesQuery {
  int64_t project = 0;
  std::string test;
  std::string metric;
  std::string metric_prefix;
  std::optional<std::string> subject;
  v1::Source source = v1::SOURCE_UNSPECIFIED;
  int64_t offset = 0;
  int64_t limit = 0;
};

struct StoredSeries {
  int64_t id = 0;
  v1::Series series;
};

// By metric, test and subject.
absl::StatusOr<std::vector<StoredSeries>> SelectSeries(Database& database,
                                                       const SeriesQuery& query);

// The figures of `runs`, which come oldest first, in these series or else in all. More than
// `max_figures` is an error.
absl::StatusOr<RunHistory> SelectHistory(Database& database, std::span<const StoredRun> runs,
                                         const std::vector<int64_t>& series, int64_t max_figures);

// Those of a test's recent runs, the likeliest base branch first: `main` and `master` wherever they
// ever ran, then by their first run. Runs without a branch count as the branch "", which comes last
// unless most runs have it.
absl::StatusOr<std::vector<std::string>> SelectBranches(Database& database, int64_t project,
                                                        const std::string& test);

}  // namespace fabscope
