// Tells a new finding from one that was told before. One step first fails a check, then fails the
// next, and later shows as a change, whose place further runs can still move.
#pragma once

#include <map>
#include <vector>

#include "fabscope/stored/v1/watch.pb.h"

namespace fabscope::history {

using Finding = stored::v1::Finding;

// Those of one cohort.
class KnownFindings {
 public:
  // `places` counts the cohort's commits, by the ids of their runs. The findings of other runs are
  // passed over.
  KnownFindings(std::map<int64_t, int64_t> places, const stored::v1::TestWatch& told);

  // Whether it is news. Its run must be the cohort's.
  bool Add(const Finding& finding);

  const std::vector<Finding>& all() const { return findings_; }

 private:
  // The first and the last commit that it may lie just before.
  std::pair<int64_t, int64_t> PlacesOf(const Finding& finding) const;
  bool Covers(const Finding& known, const Finding& found) const;

  std::map<int64_t, int64_t> places_;
  std::vector<Finding> findings_;
};

}  // namespace fabscope::history
