// An enqueue includes its wait for a compute unit, so the unit's own time leads wherever it is
// known.
#include <fmt/core.h>

#include "base/figures.h"
#include "server/analysis/diff/findings.h"
#include "server/model/clock.h"

namespace fabscope::diff {
namespace {

// A kernel's runs as one source measured them. Times are in nanoseconds.
struct KernelRuns {
  bool is_in_both() const { return count.values[kBase] > 0 && count.values[kCandidate] > 0; }

  Change count;
  Change each;
  Change total;
  // Only of a trace.
  Change busy;
  bool reported = false;
  bool incomplete = false;
};

// Each list has the better source first.
struct KernelEvidence {
  std::vector<KernelRuns> executions;
  std::vector<KernelRuns> enqueues;
};

std::map<std::string, KernelRuns> ReportedRuns(const DiffPlan& plan, std::string_view table,
                                               std::string_view count_column, double ratio) {
  std::map<std::string, std::pair<Both<double>, Both<double>>> sums;
  for (const Side side : kSides) {
    // Without the table, a run's kernels are unknown rather than absent.
    if (FindTable(plan.profile(side).reported_tables(), table) == nullptr) return {};
    for (const RowView row : RowsOf(plan.profile(side).reported_tables(), table)) {
      if (row.Number(count_column).value_or(0) <= 0) continue;
      auto& [counts, totals] = sums[plan.vocabulary.Common(side, row.Text("kernel"))];
      counts[side] += row.Number(count_column).value_or(0);
      totals[side] += row.Number("total_ms").value_or(NAN) * kNsPerMs;
    }
  }
  std::map<std::string, KernelRuns> runs;
  for (const auto& [kernel, sum] : sums) {
    const auto& [counts, totals] = sum;
    if (std::isnan(totals[kBase] + totals[kCandidate])) continue;
    runs[kernel] = {
        .count = Change::OfCount(counts),
        .each = Change::OfFigure(
            {totals[kBase] / counts[kBase], totals[kCandidate] / counts[kCandidate]}, ratio),
        .total = Change::OfFigure(totals, ratio),
        .reported = true};
  }
  return runs;
}

std::map<std::string, KernelEvidence> GatherKernels(const Evidence& evidence) {
  std::map<std::string, KernelEvidence> kernels;
  for (const NameChange& name : evidence.names) {
    const bool executes = name.group->role == v1::TRACK_ROLE_CU_EXECUTION &&
                          name.group->axis != v1::CLOCK_KIND_CYCLES;
    if (!executes && name.group->kind != kEnqueueKind) continue;
    KernelEvidence& kernel = kernels[name.name];
    (executes ? kernel.executions : kernel.enqueues)
        .push_back({name.count, name.median, name.total, name.busy, false, name.incomplete});
  }
  if (evidence.is_partial) return kernels;
  for (const auto& [kernel, runs] :
       ReportedRuns(evidence.plan, "compute_units", "calls", kSupportedRatio))
    kernels[kernel].executions.push_back(runs);
  for (const auto& [kernel, runs] :
       ReportedRuns(evidence.plan, "kernels", "enqueues", kOverallRatio))
    kernels[kernel].enqueues.push_back(runs);
  return kernels;
}

// The first that both runs have, and whole if any is. Null if there is none.
const KernelRuns* BestRuns(const std::vector<KernelRuns>& sources) {
  const auto best = std::ranges::max_element(sources, {}, [](const KernelRuns& runs) {
    return std::pair(runs.is_in_both(), !runs.incomplete);
  });
  return best != sources.end() && best->is_in_both() ? &*best : nullptr;
}

// Whether the enqueues took another time only because they waited more or less for one another.
bool OnlyQueueingChanged(const KernelRuns& enqueues) {
  const Both<double>& busy = enqueues.busy.values;
  const Both<double>& counts = enqueues.count.values;
  const bool overlap = std::ranges::any_of(
      kSides, [&](Side side) { return enqueues.total.values[side] > kOverallRatio * busy[side]; });
  return overlap &&
         !Change{{busy[kBase] / counts[kBase], busy[kCandidate] / counts[kCandidate]}}.Exceeds(
             kSupportedRatio);
}

WeighedFinding JudgeLoneKernel(const std::string& kernel, const KernelRuns& runs) {
  const Side side = runs.count.values[kBase] > 0 ? kBase : kCandidate;
  return {MakeFinding("kernel", kernel, v1::EFFECT_NEUTRAL,
                      fmt::format("Only the {} shows runs of {}: {}, taking {} in all.",
                                  NameOf(side), kernel, Rounded(runs.count.values[side]),
                                  DurationText(runs.total.values[side]))),
          runs.busy.is_known() ? runs.busy.values[side] : runs.total.values[side]};
}

// `timed` tells how long a run takes, and `counted` how many there are.
WeighedFinding JudgeKernel(const std::string& kernel, const KernelRuns& timed, bool on_unit,
                           const KernelRuns& counted, bool enqueued) {
  const std::string each =
      fmt::format("{} {}", timed.reported ? "reported mean" : "median", FromTo(timed.each));
  const bool recounted = counted.count.changed && !counted.incomplete;
  const std::string how_often =
      fmt::format("{} {}", enqueued ? "is enqueued" : "runs", HowMuchOftener(counted.count));
  const std::string_view topic = on_unit ? "compute_unit" : "kernel";
  const std::string subject = on_unit ? kernel + "'s compute unit" : kernel;
  const double weight = std::abs((timed.busy.is_known() ? timed.busy : timed.total).difference());
  const bool only_queueing = !on_unit && OnlyQueueingChanged(timed);
  if (timed.each.changed && !only_queueing) {
    return {
        MakeFinding(
            topic, kernel, EffectOfTime(timed.each),
            fmt::format("{} takes {} for each {} ({}){}.", subject, HowMuchLonger(timed.each),
                        on_unit ? "run" : "enqueue", each,
                        recounted
                            ? ", and " + (on_unit ? "the kernel " + how_often : how_often)
                            : fmt::format(", over {} {}", Rounded(counted.count.values[kCandidate]),
                                          counted.count.values[kCandidate] == 1 ? "run" : "runs"))),
        weight};
  }
  const std::string same = only_queueing ? "apart from waiting in the queue" : each;
  if (recounted) {
    return {MakeFinding(
                "kernel", kernel, v1::EFFECT_NEUTRAL,
                fmt::format("{} {}, at about the same time each ({}).", kernel, how_often, same)),
            weight};
  }
  if (timed.total.changed && !timed.incomplete && !only_queueing && !timed.count.changed) {
    return {MakeFinding(topic, kernel, EffectOfTime(timed.total),
                        fmt::format("{} takes {} in all ({}), though a typical run takes the same.",
                                    subject, HowMuchLonger(timed.total), FromTo(timed.total))),
            weight};
  }
  return {MakeFinding(topic, kernel, v1::EFFECT_UNCHANGED,
                      fmt::format("No change in the kernel {} ({}).", kernel, same)),
          weight};
}

// Where the enqueues' total moved far more than the kernel's own time, or than their busy time.
std::optional<WeighedFinding> JudgeQueueing(const std::string& kernel, const KernelRuns& enqueues,
                                            const KernelRuns* executions) {
  const Change& work =
      enqueues.busy.is_known() || executions == nullptr ? enqueues.busy : executions->total;
  if (!work.is_known() || !enqueues.each.changed) return std::nullopt;
  const Change waiting{{enqueues.total.values[kBase] - work.values[kBase],
                        enqueues.total.values[kCandidate] - work.values[kCandidate]}};
  if (std::abs(waiting.difference()) <=
      std::max({std::abs(work.difference()), 0.1 * work.values[kBase], kHostJitterNs}))
    return std::nullopt;
  return WeighedFinding{
      MakeFinding("queueing", kernel, v1::EFFECT_NEUTRAL,
                  fmt::format("The enqueues of {} add up to a time that went {}, but most of that "
                              "is overlap and waiting in the queue, not work.",
                              kernel, FromTo(enqueues.total)))};
}

}  // namespace

std::vector<WeighedFinding> JudgeKernels(const Evidence& evidence) {
  std::vector<WeighedFinding> findings;
  std::vector<WeighedFinding> queueing;
  for (const auto& [kernel, sources] : GatherKernels(evidence)) {
    const KernelRuns* executions = BestRuns(sources.executions);
    const KernelRuns* enqueues = BestRuns(sources.enqueues);
    if (executions == nullptr && enqueues == nullptr) {
      findings.push_back(JudgeLoneKernel(
          kernel, (sources.enqueues.empty() ? sources.executions : sources.enqueues).front()));
      continue;
    }
    findings.push_back(
        JudgeKernel(kernel, *(executions != nullptr ? executions : enqueues), executions != nullptr,
                    *(enqueues != nullptr ? enqueues : executions), enqueues != nullptr));
    if (enqueues == nullptr) continue;
    if (std::optional<WeighedFinding> waits = JudgeQueueing(kernel, *enqueues, executions))
      queueing.push_back(*std::move(waits));
  }
  std::ranges::stable_sort(findings, std::greater(), [](const WeighedFinding& found) {
    return std::pair(found.finding.effect() != v1::EFFECT_UNCHANGED, found.weight);
  });
  findings.insert(findings.end(), queueing.begin(), queueing.end());
  return findings;
}

}  // namespace fabscope::diff
