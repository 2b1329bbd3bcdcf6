#include "server/analysis/history/work.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "present/figures.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {
namespace {

using catalog::Work;

// Batching saves some time, but a call must grow with the calls that it replaces. A first call that
// is merely cold does not.
bool LooksBatched(const v1::CallCounts& work) {
  constexpr double kLeastGrowth = 1.5;
  const double ratio = work.baseline_calls() / work.calls();
  const double growth =
      std::max({kLeastGrowth, std::sqrt(ratio), work.calls() == 1 ? ratio / 4 : 0});
  return work.calls() > 0 && work.per_call() >= growth * work.baseline_per_call();
}

// A time that the tools measure is 0 only if nothing ran.
bool MeasuredNothing(const Probe& probe, const v1::CheckResult& result) {
  return probe.key.source != v1::SOURCE_USER && result.value() == 0 && result.baseline() > 0 &&
         catalog::KindOfMetric(probe.key.metric, probe.key.source).gated;
}

v1::CallCounts DescribeCalls(const ProbeCalls& calls, const v1::CheckResult& result) {
  const bool has_totals = calls.work != Work::kMeanOfCalls || calls.differ();
  const auto each = [&](double value, double count) {
    return has_totals && count > 0 ? value / count : value;
  };
  v1::CallCounts work;
  work.set_baseline_calls(calls.baseline);
  work.set_calls(calls.candidate);
  work.set_baseline_per_call(each(result.baseline(), calls.baseline));
  work.set_per_call(each(result.value(), calls.candidate));
  return work;
}

// Says why, if the verdict on the total does not stand.
std::string JudgeOtherCalls(const ProbeCalls& calls, v1::CheckResult& result) {
  if (result.outcome() == v1::CHECK_OUTCOME_FAILED || calls.candidate > calls.baseline) return "";
  result.set_outcome(v1::CHECK_OUTCOME_PASSED);
  // The kernels' own figures say whether fewer enqueues are sound.
  if (calls.work == Work::kEnqueues) return "";
  if (LooksBatched(result.work())) return "taken as batched: ";
  result.set_outcome(v1::CHECK_OUTCOME_FAILED);
  result.clear_limit();
  return "the work changed: ";
}

// The total was judged, but the metric is the time of one call.
void ShowAsMean(v1::CheckResult& result) {
  const v1::CallCounts& work = result.work();
  if (result.has_limit()) result.set_limit(result.limit() / std::max(work.calls(), 1.0));
  result.set_baseline(work.baseline_per_call());
  result.set_value(work.per_call());
  result.clear_change_pct();
}

}  // namespace

void JudgeWork(const Probe& probe, v1::CheckResult& result) {
  if (MeasuredNothing(probe, result)) {
    result.set_outcome(v1::CHECK_OUTCOME_FAILED);
    result.clear_limit();
    return result.set_detail("it is 0, so nothing ran or nothing was measured");
  }
  if (!probe.calls) return;
  const ProbeCalls& calls = *probe.calls;
  const v1::CallCounts& work = *result.mutable_work() = DescribeCalls(calls, result);
  const std::string_view noun = calls.work == Work::kEnqueues ? "enqueue" : "call";
  const std::string each =
      fmt::format("each {} to {}", Rounded(work.baseline_per_call()), Rounded(work.per_call()));
  if (!calls.differ()) {
    if (calls.candidate > 1) {
      result.set_detail(
          fmt::format("{} {}s, {}; {}", Rounded(calls.candidate), noun, each, result.detail()));
    }
    return;
  }
  const std::string reason = JudgeOtherCalls(calls, result);
  result.set_detail(fmt::format("{}{}s {} to {}, {}, in all {} to {}; {}", reason, noun,
                                Rounded(calls.baseline), Rounded(calls.candidate), each,
                                Rounded(result.baseline()), Rounded(result.value()),
                                result.detail()));
  if (calls.work == Work::kMeanOfCalls) ShowAsMean(result);
}

}  // namespace fabscope::history
