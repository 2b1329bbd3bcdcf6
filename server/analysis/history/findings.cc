#include "server/analysis/history/findings.h"

#include <algorithm>
#include <cmath>

namespace fabscope::history {
namespace {

using enum stored::v1::FindingKind;

// Beside a known finding, a move is news only from this size on. A lesser one may be its noise.
constexpr double kTellingPct = 10;

bool Lasts(const Finding& finding) {
  return finding.kind() == FINDING_KIND_FAULT || finding.kind() == FINDING_KIND_DRIFT;
}

double SizeOf(const Finding& finding, const std::string& name) {
  return finding.sizes().contains(name) ? std::abs(finding.sizes().at(name)) : 0;
}

// Whether `found` has something that the other does not account for, though they lie together.
bool GoesBeyond(const Finding& known, const Finding& found) {
  if (found.kind() == FINDING_KIND_DRIFT) return !known.sizes().contains(found.name());
  if (known.kind() == FINDING_KIND_DRIFT)
    return !known.sizes().contains(found.name()) || SizeOf(found, found.name()) > kTellingPct;
  // A change has figures that no check gates, so only those that both have can be compared.
  const bool are_both_checks =
      known.kind() == found.kind() && found.kind() == FINDING_KIND_FAILED_FIGURE;
  return std::ranges::any_of(found.sizes(), [&](const auto& size) {
    return (are_both_checks || known.sizes().contains(size.first)) &&
           std::abs(size.second) > 2 * SizeOf(known, size.first) + kTellingPct;
  });
}

}  // namespace

KnownFindings::KnownFindings(std::map<int64_t, int64_t> places, const stored::v1::TestWatch& told)
    : places_(std::move(places)) {
  std::ranges::copy_if(
      told.findings(), std::back_inserter(findings_),
      [this](const Finding& finding) { return places_.contains(finding.run_id()); });
}

std::pair<int64_t, int64_t> KnownFindings::PlacesOf(const Finding& finding) const {
  const int64_t last = places_.at(finding.run_id());
  const auto previous = places_.find(finding.previous_run_id());
  if (previous == places_.end()) return {Lasts(finding) ? 0 : last, last};
  return {std::min(previous->second + 1, last), last};
}

bool KnownFindings::Covers(const Finding& known, const Finding& found) const {
  const auto [known_first, known_last] = PlacesOf(known);
  const auto [first, last] = PlacesOf(found);
  if (found.kind() == FINDING_KIND_FAULT)
    return known.kind() == found.kind() && known.name() == found.name() && known_first <= last &&
           last <= known_last + 1;
  const bool is_same_way = known.is_improvement() == found.is_improvement();
  // A step that broke a budget was told with that.
  if (known.kind() == FINDING_KIND_FAULT)
    return found.kind() == FINDING_KIND_STEP && is_same_way &&
           std::abs(last - known_first) <= found.uncertainty();
  // Noise can make the check fail a commit late.
  const bool is_exact =
      !is_same_way || (known.kind() == found.kind() && found.kind() == FINDING_KIND_FAILED_FIGURE);
  const int64_t slack = is_exact ? 0 : 1 + known.uncertainty() + found.uncertainty();
  if (!is_same_way && (Lasts(known) || Lasts(found))) return false;
  return first <= known_last + slack && known_first <= last + slack && !GoesBeyond(known, found);
}

bool KnownFindings::Add(const Finding& finding) {
  bool is_known = false;
  bool is_kept = false;
  for (Finding& known : findings_) {
    if (!Covers(known, finding)) continue;
    is_known = true;
    if (!Lasts(finding) || known.kind() != finding.kind()) continue;
    is_kept = true;
    if (places_.at(finding.run_id()) > places_.at(known.run_id()))
      known.set_run_id(finding.run_id());
  }
  // A drift that a check has told of is kept too, for the checks that it will still fail.
  if (!is_known || (Lasts(finding) && !is_kept)) findings_.push_back(finding);
  return !is_known;
}

}  // namespace fabscope::history
