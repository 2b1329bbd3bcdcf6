#include "base/status.h"
#include "server/analysis/diff/diff.h"

namespace fabscope::diff {
namespace {

// Which steps of the alignments a request wants.
class PairFilter {
 public:
  static absl::StatusOr<PairFilter> Of(const DiffPlan& plan,
                                       const v1::ListSpanPairsRequest& request) {
    PairFilter filter(request);
    for (const int kind : request.kinds()) {
      if (kind == 0 || !v1::PairKind_IsValid(kind))
        return Fail(v1::ERROR_REASON_BAD_REQUEST, "a pair is matched, added or removed");
    }
    if (request.has_match() &&
        (request.match() < 0 || request.match() >= std::ssize(plan.groups))) {
      return Fail(v1::ERROR_REASON_NOT_FOUND,
                  "the diff has no track match {}; give a position in its track_matches, from 0",
                  request.match());
    }
    if (request.has_base_span() || request.has_candidate_span()) {
      filter.side_ = request.has_base_span() ? kBase : kCandidate;
      filter.span_ = request.has_base_span() ? request.base_span() : request.candidate_span();
      RETURN_IF_ERROR(ReadSpan(*plan.traces[filter.side_], *filter.span_).status());
      filter.track_ = TrackOfSpan(plan.profile(filter.side_), *filter.span_).id();
    }
    for (const Side side : kSides) {
      if (side == kBase ? !request.has_base_view() : !request.has_candidate_view()) continue;
      ASSIGN_OR_RETURN(
          filter.views_[side],
          Selection::Of(plan.profile(side),
                        side == kBase ? request.base_view() : request.candidate_view(), {}));
    }
    return filter;
  }

  bool WantsGroup(int64_t index, const TrackGroup& group) const {
    return request_->has_match() ? index == request_->match()
                                 : !span_ || std::ranges::count(group.tracks[side_], track_) > 0;
  }

  bool WantsStep(const Alignment& alignment, const Match& step) const {
    const auto span_on = [&](Side side) {
      return PositionOn(side, step) == Alignment::kAbsent
                 ? nullptr
                 : &alignment.lanes[side][PositionOn(side, step)];
    };
    const auto is_in_view = [&](Side side) {
      return views_[side] && span_on(side) != nullptr &&
             views_[side]->Touches(span_on(side)->start, span_on(side)->end());
    };
    return (request_->kinds().empty() ||
            std::ranges::count(request_->kinds(), KindOfStep(step)) > 0) &&
           (!span_ || (span_on(side_) != nullptr && span_on(side_)->id == *span_)) &&
           ((!views_[kBase] && !views_[kCandidate]) || std::ranges::any_of(kSides, is_in_view));
  }

 private:
  explicit PairFilter(const v1::ListSpanPairsRequest& request) : request_(&request) {}

  const v1::ListSpanPairsRequest* request_;
  // The one span asked for, if any.
  std::optional<SpanId> span_;
  Side side_ = kBase;
  TrackId track_ = 0;
  Both<std::optional<Selection>> views_;
};

// A pair that differs comes before an edit, and that before a pair that is alike.
std::pair<int, int64_t> SizeOfStep(const Alignment& alignment, const Match& step) {
  if (KindOfStep(step) != v1::PAIR_KIND_MATCHED) return {1, 0};
  const int64_t difference = std::abs(alignment.lanes[kCandidate][step.candidate].duration -
                                      alignment.lanes[kBase][step.base].duration);
  return {difference > 0 ? 2 : 0, difference};
}

absl::StatusOr<PairPage> FindGreatestPair(const DiffPlan& plan, const v1::NameRow& row) {
  PairPage page;
  std::pair<int, int64_t> greatest = {-1, 0};
  for (size_t index = 0; index < plan.groups.size(); ++index) {
    const TrackGroup& group = plan.groups[index];
    if (group.kind != row.kind() || (!group.fixed_name.empty() && group.fixed_name != row.name()))
      continue;
    ASSIGN_OR_RETURN(const Alignment alignment, plan.Align(group));
    std::optional<Match> best;
    alignment.ForEachStep([&](const Match& step) {
      const Side side = step.base == Alignment::kAbsent ? kCandidate : kBase;
      const int32_t symbol = alignment.lanes[side][PositionOn(side, step)].symbol;
      const bool is_named =
          !group.fixed_name.empty() || plan.vocabulary.TextOf(symbol) == row.name();
      if (is_named && SizeOfStep(alignment, step) > greatest) {
        greatest = SizeOfStep(alignment, step);
        best = step;
      }
      return true;
    });
    if (!best) continue;
    page.response.clear_pairs();
    *page.response.add_pairs() = plan.DescribeStep(index, alignment, *best);
  }
  return page;
}

}  // namespace

absl::StatusOr<PairPage> ListPairs(const DiffPlan& plan, const v1::ListSpanPairsRequest& request,
                                   PairPosition from, int32_t limit, AlignedGroup& last) {
  if (!plan.has_traces)
    return Fail(v1::ERROR_REASON_NO_DATA,
                "there are no pairs of spans unless both runs have a trace; `fabscope diff` "
                "compares their summaries");
  if (request.has_greatest_of()) return FindGreatestPair(plan, request.greatest_of());
  ASSIGN_OR_RETURN(const PairFilter filter, PairFilter::Of(plan, request));
  PairPage page;
  page.response.set_mixes_units(std::ranges::any_of(plan.groups, [&](const TrackGroup& group) {
    return UnitOf(group.axis) != UnitOf(plan.groups.front().axis);
  }));
  for (int64_t group = std::max<int64_t>(from.group, 0);
       group < std::ssize(plan.groups) && !page.next; ++group) {
    if (!filter.WantsGroup(group, plan.groups[group])) continue;
    if (last.group != group) {
      last = {};
      ASSIGN_OR_RETURN(last.alignment, plan.Align(plan.groups[group]));
      last.group = group;
    }
    const Alignment& alignment = last.alignment;
    Match passed = group == from.group ? from.passed : Match();
    const auto take = [&](const Match& step) {
      if (filter.WantsStep(alignment, step)) {
        if (page.response.pairs_size() == limit) {
          page.next = {group, passed};
          return false;
        }
        *page.response.add_pairs() = plan.DescribeStep(group, alignment, step);
      }
      if (step.base != Alignment::kAbsent) passed.base = step.base + 1;
      if (step.candidate != Alignment::kAbsent) passed.candidate = step.candidate + 1;
      return true;
    };
    alignment.ForEachStep(take, passed);
  }
  return page;
}

}  // namespace fabscope::diff
