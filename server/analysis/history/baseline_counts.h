// How often a baseline's runs did something: steadily, or now more and now less.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace fabscope::history {

struct RunCount {
  // That of the run's commit.
  size_t place = 0;
  double count = 0;
};

class BaselineCounts {
 public:
  // At least one, oldest first. Counts before the place `accepted` say nothing about today's.
  BaselineCounts(const std::vector<RunCount>& counts, size_t accepted);

  bool varies() const { return varies_; }

  // Whether it is so far below them all that the run can hardly have done its work.
  bool IsFarBelow(double count) const;

  // The rest is for steady counts. A count holds once two commits in a row have it, or an accepted
  // one, so one broken run does not become the rule.
  double usual() const { return held_.rbegin()->second; }
  // By the place from which each holds.
  const std::map<size_t, double>& held() const { return held_; }
  bool Holds(const RunCount& run) const;
  // Whether it is near the usual count, and the baseline does not show that this is news.
  bool Tolerates(double count) const;

 private:
  std::vector<double> recent_;
  std::map<size_t, double> held_;
  bool varies_ = false;
};

}  // namespace fabscope::history
