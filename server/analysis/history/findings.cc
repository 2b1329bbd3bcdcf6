#include "server/analysis/history/findings.h"

#include <algorithm>

#include "server/analysis/history/points.h"

namespace fabscope::history {

KnownFindings::KnownFindings(const std::vector<v1::Run>& runs, stored::v1::CohortWatch& watch)
    : watch_(watch) {
  const Commits commits(runs);
  for (size_t i = 0; i < runs.size(); ++i)
    places_by_order_[runs[i].order()] = static_cast<int64_t>(commits.PlaceOf(i));
}

std::pair<int64_t, int64_t> KnownFindings::PlacesOf(const stored::v1::Finding& finding) const {
  // A run that is gone stands where the one before it does.
  const auto place_of = [&](int64_t order) -> int64_t {
    const auto later = places_by_order_.upper_bound(order);
    return later == places_by_order_.begin() ? -1 : std::prev(later)->second;
  };
  const int64_t last = place_of(finding.order());
  return {std::min(place_of(finding.previous_order()) + 1, last), last};
}

bool KnownFindings::AreOne(const stored::v1::Finding& known,
                           const stored::v1::Finding& found) const {
  // A drift is long, and other things happen in its course.
  if ((known.is_drift() || found.is_drift()) &&
      (known.metric() != found.metric() || known.is_improvement() != found.is_improvement()))
    return false;
  const auto [known_first, known_last] = PlacesOf(known);
  const auto [first, last] = PlacesOf(found);
  const bool are_both_checks = known.metric().empty() && found.metric().empty();
  // Noise can make the check fail a commit late.
  const int64_t slack = are_both_checks || known.is_improvement() != found.is_improvement()
                            ? 0
                            : 1 + known.uncertainty() + found.uncertainty();
  return first <= known_last + slack && known_first <= last + slack;
}

bool KnownFindings::Add(const stored::v1::Finding& finding) {
  constexpr int kMostKept = 300;
  auto& findings = *watch_.mutable_findings();
  const auto known =
      std::ranges::find_if(findings, [&](const auto& one) { return AreOne(one, finding); });
  if (known != findings.end()) {
    if (known->is_drift() && finding.is_drift()) known->set_order(finding.order());
    return false;
  }
  if (findings.size() == kMostKept) findings.erase(findings.begin());
  *findings.Add() = finding;
  return true;
}

}  // namespace fabscope::history
