#include "server/analysis/history/baseline_counts.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace fabscope::history {
namespace {

constexpr size_t kRecentCounts = 10;
// Fewer cannot show that a count is steady.
constexpr size_t kFewestSteadyCounts = 3;
constexpr double kNearCount = 0.1;

bool VaryByNature(const std::vector<double>& counts) {
  const std::set<double> values(counts.begin(), counts.end());
  if (values.size() < 2) return false;
  if (counts.size() < kFewestSteadyCounts) return *values.rbegin() <= 2 * *values.begin();
  size_t steps = 0;
  for (size_t i = 1; i < counts.size(); ++i)
    steps += static_cast<size_t>(counts[i] != counts[i - 1]);
  // One odd run makes two steps, but only one more value.
  return 2 * steps >= counts.size() - 1 && std::max(steps, values.size()) >= 3;
}

}  // namespace

BaselineCounts::BaselineCounts(const std::vector<RunCount>& counts, size_t accepted) {
  for (auto run = counts.begin(); run != counts.end(); ++run) {
    if (run->place >= accepted) recent_.push_back(run->count);
    const auto next = std::find_if(run, counts.end(),
                                   [&](const RunCount& later) { return later.place > run->place; });
    const bool is_accepted = accepted > 0 && run->place == accepted;
    const bool holds = is_accepted || (next != counts.end() && next->count == run->count);
    if (holds && (held_.empty() || usual() != run->count)) held_[run->place] = run->count;
  }
  if (held_.empty()) held_[0] = counts.back().count;
  if (recent_.size() > kRecentCounts) recent_.erase(recent_.begin(), recent_.end() - kRecentCounts);
  varies_ = VaryByNature(recent_);
}

bool BaselineCounts::IsFarBelow(double count) const {
  constexpr double kFarRatio = 10;
  return std::ranges::all_of(recent_, [count](double seen) { return kFarRatio * count <= seen; });
}

bool BaselineCounts::Holds(const RunCount& run) const {
  const auto later = held_.upper_bound(run.place);
  return (later == held_.begin() ? later : std::prev(later))->second == run.count;
}

bool BaselineCounts::Tolerates(double count) const {
  const bool is_news =
      recent_.size() >= kFewestSteadyCounts && std::ranges::count(recent_, count) == 0;
  return count == usual() || (!is_news && std::abs(count - usual()) <= kNearCount * usual());
}

}  // namespace fabscope::history
