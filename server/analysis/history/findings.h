// Tells a new finding from one that was told before. One step first fails a check, then fails the
// next, and later shows as a change, whose place further runs can still move.
#pragma once

#include "fabscope/stored/v1/watch.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

class KnownFindings {
 public:
  // `runs` are the cohort's, oldest first. `watch` must outlive this.
  KnownFindings(const std::vector<v1::Run>& runs, stored::v1::CohortWatch& watch);

  // Keeps the finding and returns true, unless it is known.
  bool Add(const stored::v1::Finding& finding);

 private:
  // The first and the last commit that it may lie just before.
  std::pair<int64_t, int64_t> PlacesOf(const stored::v1::Finding& finding) const;
  bool AreOne(const stored::v1::Finding& known, const stored::v1::Finding& found) const;

  std::map<int64_t, int64_t> places_by_order_;
  stored::v1::CohortWatch& watch_;
};

}  // namespace fabscope::history
