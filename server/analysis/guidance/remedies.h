// What a fix is about, and what it can win in this run.
#pragma once

#include <map>

#include "server/analysis/guidance/rule.h"

namespace fabscope::guidance {

class Remedies {
 public:
  // The facts must outlive this.
  explicit Remedies(const Facts& facts) : facts_(facts) {}

  // The title of the item that the result belongs to. Empty if it is one by itself.
  std::string CauseOf(Remedy remedy, const Observation& seen) const;

  // The rule's own bound, narrowed by a replay without what the fix removes. Nothing if there is no
  // such bound or no replay that can be trusted.
  std::optional<double> ReplayedGainMs(Remedy remedy, const Observation& seen);

 private:
  std::string KernelOf(const Observation& seen) const;
  // Shortens the kernel or the transfers, and returns the most time that this takes from them.
  double Shorten(Remedy remedy, const Observation& seen, path::Change& change) const;

  const Facts& facts_;
  std::map<path::Change, double> gains_ms_;
};

}  // namespace fabscope::guidance
