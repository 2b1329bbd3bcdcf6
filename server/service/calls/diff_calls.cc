#include "server/service/calls/diff_calls.h"

#include "base/status.h"
#include "server/analysis/diff/diff.h"
#include "server/analysis/diff/span_marks.h"
#include "server/analysis/history/traits.h"
#include "server/analysis/summary/metrics.h"
#include "server/model/revisions.h"
#include "server/service/bookmarks.h"
#include "server/service/cohorts.h"
#include "server/service/open_run.h"
#include "server/service/request_checks.h"
#include "server/store/points.h"

namespace fabscope {
namespace {

using diff::Both;
using diff::DiffPlan;
using diff::RunFigures;
using enum diff::Side;

constexpr int32_t kMaxPairsPerPage = 10'000;

// With two runs in one analysis, an error must name its run where it arises.
class NamedTrace : public TraceReader {
 public:
  NamedTrace(const Call& call, const OpenedRun& run) : run_(run), trace_(run.Trace(call)) {}

  const Profile& profile() const override { return trace_.profile(); }
  absl::StatusOr<SpanColumns> ReadChunk(ChunkKind kind, int32_t number) const override {
    return run_.Blame(trace_.ReadChunk(kind, number));
  }

 private:
  const OpenedRun& run_;
  StoredTrace trace_;
};

struct PairsBookmark {
  size_t bytes() const {
    const Both<diff::Lane>& lanes = last.alignment.lanes;
    return (lanes[kBase].size() + lanes[kCandidate].size()) * sizeof(diff::LaneSpan) +
           last.alignment.matches.size() * sizeof(diff::Match) + plan_bytes;
  }

  // The plan points into them, and the cache may have dropped them since.
  Both<std::weak_ptr<const Profile>> profiles;
  DiffPlan plan;
  size_t plan_bytes = 0;
  diff::AlignedGroup last;
};

absl::StatusOr<Both<OpenedRun>> OpenBoth(const Call& call, const v1::Comparison& comparison) {
  RETURN_IF_ERROR(CheckComparison(comparison, call.limits()));
  Both<OpenedRun> runs;
  ASSIGN_OR_RETURN(runs[kBase], OpenRun(call, comparison.base()));
  ASSIGN_OR_RETURN(runs[kCandidate], OpenRun(call, comparison.candidate()));
  return runs;
}

absl::StatusOr<RunFigures> ReadFigures(const Call& call, const OpenedRun& run) {
  RunFigures figures;
  ASSIGN_OR_RETURN(figures.traced, run.TracedTables(call));
  // All but the uploader's own follow from the import, more quickly than the database finds them.
  ASSIGN_OR_RETURN(figures.metrics,
                   SelectPoints(call.database(), run.stored.id, v1::SOURCE_USER, 0, INT32_MAX));
  if (!figures.metrics.empty()) {
    ASSIGN_OR_RETURN(const OpenedProject project, OpenProjectOfRun(call, run.name()));
    for (v1::Metric& metric : figures.metrics) history::DescribeMetric(project.policy, metric);
  }
  std::ranges::move(DeriveMetrics(run.profile(), figures.traced),
                    std::back_inserter(figures.metrics));
  return figures;
}

}  // namespace

absl::StatusOr<v1::Diff> CompareRuns(const Call& call, const v1::CompareRunsRequest& request) {
  ASSIGN_OR_RETURN(const Both<OpenedRun> runs, OpenBoth(call, request.comparison()));
  const NamedTrace base(call, runs[kBase]);
  const NamedTrace candidate(call, runs[kCandidate]);
  ASSIGN_OR_RETURN(const DiffPlan plan,
                   DiffPlan::Make({&base, &candidate}, request.comparison(), call.limits()));
  Both<RunFigures> figures;
  for (const diff::Side side : diff::kSides) {
    ASSIGN_OR_RETURN(figures[side], ReadFigures(call, runs[side]));
  }
  ASSIGN_OR_RETURN(v1::Diff answer, Compare(plan, std::move(figures), request));
  const std::vector<size_t> readings =
      ReadingsOf(std::array{&runs[kBase].stored.run, &runs[kCandidate].stored.run});
  if (readings[kBase] != readings[kCandidate]) {
    answer.add_warnings(
        "Different revisions of the importers read the two runs, so a difference may be a "
        "correction and no change in the design; see `fabscope refresh-status`.");
  }
  answer.set_base(runs[kBase].name());
  answer.set_candidate(runs[kCandidate].name());
  return answer;
}

absl::StatusOr<v1::ListSpanPairsResponse> ListSpanPairs(const Call& call,
                                                        const v1::ListSpanPairsRequest& request) {
  ASSIGN_OR_RETURN(const Both<OpenedRun> runs, OpenBoth(call, request.comparison()));
  ASSIGN_OR_RETURN(
      const Page page,
      Page::Of(request, {runs[kBase].import(), runs[kCandidate].import()}, kMaxPairsPerPage));
  const NamedTrace base(call, runs[kBase]);
  const NamedTrace candidate(call, runs[kCandidate]);
  const auto bookmark = TakeBookmark<PairsBookmark>(call, page);
  const auto is_planned = [&](diff::Side side) {
    return bookmark->profiles[side].lock() == runs[side].shared_profile;
  };
  if (!std::ranges::all_of(diff::kSides, is_planned)) {
    bookmark->profiles = {runs[kBase].shared_profile, runs[kCandidate].shared_profile};
    ASSIGN_OR_RETURN(bookmark->plan,
                     DiffPlan::Make({&base, &candidate}, request.comparison(), call.limits()));
    bookmark->plan_bytes = bookmark->plan.Bytes();
  }
  bookmark->plan.traces = {&base, &candidate};
  const auto passed_on = [&](diff::Side side) {
    return static_cast<int32_t>(std::clamp<int64_t>(page.number(1 + side), 0, INT32_MAX));
  };
  const diff::PairPosition from{page.number(0), {passed_on(kBase), passed_on(kCandidate)}};
  ASSIGN_OR_RETURN(diff::PairPage pairs,
                   ListPairs(bookmark->plan, request, from, page.size(), bookmark->last));
  if (const std::optional<diff::PairPosition>& next = pairs.next) {
    pairs.response.set_next_page_token(
        page.NextToken({next->group, next->passed.base, next->passed.candidate}));
  }
  LeaveBookmark(call, page, pairs.response.next_page_token(), bookmark, bookmark->bytes());
  return std::move(pairs.response);
}

absl::StatusOr<v1::SpanMarks> GetSpanMarks(const Call& call,
                                           const v1::GetSpanMarksRequest& request) {
  v1::SpanFilter filter;
  *filter.mutable_names() = request.names();
  RETURN_IF_ERROR(CheckSpanFilter(filter, call.limits()));
  ASSIGN_OR_RETURN(const Both<OpenedRun> runs, OpenBoth(call, request.comparison()));
  const NamedTrace base(call, runs[kBase]);
  const NamedTrace candidate(call, runs[kCandidate]);
  ASSIGN_OR_RETURN(const DiffPlan plan,
                   DiffPlan::Make({&base, &candidate}, request.comparison(), call.limits()));
  return MarkSpans(plan, request);
}

}  // namespace fabscope
