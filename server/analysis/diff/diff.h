// Compares two runs.
#pragma once

#include "fabscope/v1/metric.pb.h"
#include "present/table.h"
#include "server/analysis/diff/plan.h"

namespace fabscope::diff {

// What was worked out for a whole run at its import.
struct RunFigures {
  Tables traced;
  // Of every source.
  std::vector<v1::Metric> metrics;
};

// The answer lacks the runs' names.
absl::StatusOr<v1::Diff> Compare(const DiffPlan& plan, Both<RunFigures> figures,
                                 const v1::CompareRunsRequest& request);

// Where a list of pairs goes on: a track group, and how many spans of each side to pass over.
struct PairPosition {
  int64_t group = 0;
  Match passed;
};

// The alignment in which a page ended.
struct AlignedGroup {
  int64_t group = -1;
  Alignment alignment;
};

struct PairPage {
  // Without a page token.
  v1::ListSpanPairsResponse response;
  std::optional<PairPosition> next;
};

// Uses `last` if it is of the right group, and leaves its own there.
absl::StatusOr<PairPage> ListPairs(const DiffPlan& plan, const v1::ListSpanPairsRequest& request,
                                   PairPosition from, int32_t limit, AlignedGroup& last);

}  // namespace fabscope::diff
