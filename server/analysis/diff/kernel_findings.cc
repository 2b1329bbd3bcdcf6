// An enqueue includes its wait for a compute unit, so the unit's own time leads wherever it is
// known.
#include "server/analysis/diff/kernel_findings.h"

#include <fmt/core.h>

#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/summary/reported_tables.h"
#include "server/catalog/reported.h"
#include "server/catalog/xrt.h"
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
  // What `each` is.
  std::string_view measure = "median";
  // How many compute units shared the runs, if that changed.
  Both<size_t> units{};
  // `each` is busy time shared out among overlapping runs, which may be queued or parallel.
  bool is_throughput = false;
  bool incomplete = false;
  std::optional<LevelRange> levels;
};

// Each list has the better source first.
struct KernelEvidence {
  std::vector<KernelRuns> executions;
  std::vector<KernelRuns> enqueues;
};

std::map<std::string, KernelRuns> ReportedRuns(const DiffPlan& plan, std::string_view table,
                                               std::string_view count_column, double least_ratio) {
  std::map<std::string, std::pair<Both<double>, Both<double>>> sums;
  for (const Side side : kSides) {
    // Without the table, a run's kernels are unknown rather than absent.
    if (FindTable(plan.profile(side).reported_tables(), table) == nullptr) return {};
    for (const RowView row : RowsToAddUp(plan.profile(side).reported_tables(), table)) {
      if (row.Number(count_column).value_or(0) <= 0) continue;
      auto& [counts, totals] = sums[plan.vocabulary.Common(side, row.Text(column_id::kKernel))];
      counts[side] += row.Number(count_column).value_or(0);
      totals[side] += row.Number(column_id::kTotalMs).value_or(NAN) * kNsPerMs;
    }
  }
  std::map<std::string, KernelRuns> runs;
  for (const auto& [kernel, sum] : sums) {
    const auto& [counts, totals] = sum;
    if (std::isnan(totals[kBase] + totals[kCandidate])) continue;
    const double ratio = std::ranges::min(counts) < kMinVotingPairs ? kOverallRatio : least_ratio;
    runs[kernel] = {.count = Change::OfCount(counts),
                    .each = Change{totals}.Per({counts}, ratio),
                    .total = Change::OfFigure(totals, ratio),
                    .measure = "reported mean"};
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
    const bool by_mean = name.mean.changed && !name.median.changed;
    (executes ? kernel.executions : kernel.enqueues)
        .push_back({.count = name.count,
                    .each = by_mean ? name.mean : name.median,
                    .total = name.total,
                    .busy = name.busy,
                    .measure = by_mean ? "mean" : "median",
                    .units = executes ? Both<size_t>{name.group->tracks[kBase].size(),
                                                     name.group->tracks[kCandidate].size()}
                                      : Both<size_t>{},
                    .incomplete = name.incomplete,
                    .levels = name.levels});
  }
  if (evidence.is_partial && evidence.plan.has_traces) return kernels;
  for (const auto& [kernel, runs] :
       ReportedRuns(evidence.plan, table_id::kComputeUnits, column_id::kCalls, kSupportedRatio))
    kernels[kernel].executions.push_back(runs);
  for (const auto& [kernel, runs] :
       ReportedRuns(evidence.plan, table_id::kKernels, column_id::kEnqueues, kOverallRatio))
    kernels[kernel].enqueues.push_back(runs);
  std::erase_if(kernels, [&](const auto& entry) {
    return !MatchesAny(entry.first, evidence.filter.names());
  });
  return kernels;
}

// The first that both runs have, and whole if any is. Null if there is none.
const KernelRuns* BestRuns(const std::vector<KernelRuns>& sources) {
  const auto best = std::ranges::max_element(sources, {}, [](const KernelRuns& runs) {
    return std::pair(runs.is_in_both(), !runs.incomplete);
  });
  return best != sources.end() && best->is_in_both() ? &*best : nullptr;
}

// The kernel's own time for each piece of work that the host asked for. One of the two may be null.
KernelRuns OwnTime(const KernelRuns* executions, const KernelRuns* enqueues) {
  KernelRuns own = *(executions != nullptr ? executions : enqueues);
  if (executions == nullptr) {
    const bool overlap = std::ranges::any_of(kSides, [&](Side side) {
      return own.total.values[side] > kOverallRatio * own.busy.values[side];
    });
    if (!overlap || !own.each.changed) return own;
    own.each = own.busy.Per(own.count, kOverallRatio);
    own.measure = "overlaps counted once,";
    own.is_throughput = true;
    return own;
  }
  const bool has_work_groups =
      enqueues != nullptr && !own.incomplete && !enqueues->incomplete &&
      std::ranges::any_of(kSides, [&](Side side) {
        return own.count.values[side] > kOverallRatio * enqueues->count.values[side];
      });
  if (has_work_groups) {
    // A unit runs once for each of them.
    own.each = own.total.Per(enqueues->count, kSupportedRatio);
    own.measure = "all work groups together,";
  }
  return own;
}

WeighedFinding JudgeLoneKernel(const std::string& kernel, const KernelRuns& runs) {
  const Side side = runs.count.values[kBase] > 0 ? kBase : kCandidate;
  return {MakeFinding("kernel", kernel, v1::EFFECT_NEUTRAL,
                      fmt::format("Only the {} shows runs of {}: {}, taking {} in all.",
                                  NameOf(side), kernel, Rounded(runs.count.values[side]),
                                  DurationText(runs.total.values[side]))),
          runs.busy.is_known() ? runs.busy.values[side] : runs.total.values[side]};
}

// The native API does not say which kernel it starts. Other counts may then be other kernels of one
// pass, so the total leads, and it has a verdict only if the time for each start agrees.
v1::Finding JudgeUnnamedKernels(const KernelRuns& runs) {
  const Change each = runs.busy.Per(runs.count, kOverallRatio);
  const bool agrees = each.changed && (each.difference() > 0) == (runs.busy.difference() > 0);
  return MakeFinding("kernel", kUnknownKernel,
                     agrees ? EffectOfTime(runs.busy) : v1::EFFECT_NEUTRAL,
                     fmt::format("The time in which any kernel runs went {}, and the starts from "
                                 "{} to {}; the trace does not say which kernel each is of.",
                                 FromTo(runs.busy), Rounded(runs.count.values[kBase]),
                                 Rounded(runs.count.values[kCandidate])));
}

WeighedFinding JudgeKernel(const std::string& kernel, const KernelRuns* executions,
                           const KernelRuns* enqueues) {
  const KernelRuns own = OwnTime(executions, enqueues);
  const KernelRuns& counted = *(enqueues != nullptr ? enqueues : executions);
  const bool recounted = counted.count.changed && !counted.incomplete;
  const std::string how_often = fmt::format("{} {}", enqueues != nullptr ? "is enqueued" : "runs",
                                            HowMuchOftener(counted.count));
  const std::string each = fmt::format("{} {}", own.measure, FromTo(own.each));
  const std::string_view topic = executions != nullptr ? "compute_unit" : "kernel";
  const std::string subject = executions != nullptr ? kernel + "'s compute unit (CU)" : kernel;
  const double weight = std::abs((own.busy.is_known() ? own.busy : own.total).difference());
  if (kernel == kUnknownKernel && recounted && own.busy.Exceeds(kOverallRatio))
    return {JudgeUnnamedKernels(own), weight};
  if (own.each.changed) {
    const double runs = counted.count.values[kCandidate];
    std::string text = own.is_throughput
                           ? fmt::format("{} keeps the device busy for {} per enqueue ({}), ",
                                         subject, HowMuchLonger(own.each), each)
                           : fmt::format("{} takes {} for each run ({}), ", subject,
                                         HowMuchLonger(own.each), each);
    text += recounted ? "and the kernel " + how_often
                      : fmt::format("over {} {}", Rounded(runs), runs == 1 ? "run" : "runs");
    if (own.units[kBase] != own.units[kCandidate]) {
      text += fmt::format(", on {} instead of {}",
                          Counted(static_cast<int64_t>(own.units[kCandidate]), "unit"),
                          own.units[kBase]);
    }
    // Then the runs may do different work, or the same work in other portions.
    const Change& total = own.busy.is_known() ? own.busy : own.total;
    const bool may_differ_in_work = recounted && !SpeaksForItself(own.each, counted.count, total);
    if (may_differ_in_work) {
      text += fmt::format("; in all its time went {}, so the runs may not do the same work",
                          FromTo(total));
    }
    if (own.levels) text += "; but " + LevelsClause(*own.levels);
    const v1::Effect effect =
        may_differ_in_work || own.levels ? v1::EFFECT_NEUTRAL : EffectOfTime(own.each);
    return {MakeFinding(topic, kernel, effect, text + "."), weight};
  }
  if (recounted) {
    return {MakeFinding(
                "kernel", kernel, v1::EFFECT_NEUTRAL,
                fmt::format("{} {}, at about the same time each ({}).", kernel, how_often, each)),
            weight};
  }
  return {MakeFinding(topic, kernel, v1::EFFECT_UNCHANGED,
                      fmt::format("No change in the kernel {} ({}).", kernel, each)),
          weight};
}

// For runs whose times cannot be compared.
WeighedFinding JudgeCount(const std::string& kernel, const KernelEvidence& sources) {
  const std::vector<KernelRuns>& counted =
      sources.enqueues.empty() ? sources.executions : sources.enqueues;
  const KernelRuns* best = BestRuns(counted);
  const Change& count = (best != nullptr ? *best : counted.front()).count;
  const std::string_view verb = sources.enqueues.empty() ? "runs" : "is enqueued";
  if (!count.changed) {
    return {MakeFinding(
        "kernel", kernel, v1::EFFECT_UNCHANGED,
        fmt::format("{} {} as often in both ({}).", kernel, verb, Rounded(count.values[kBase])))};
  }
  return {MakeFinding("kernel", kernel, v1::EFFECT_NEUTRAL,
                      fmt::format("{} {} {}.", kernel, verb, HowMuchOftener(count))),
          std::abs(count.difference())};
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
    if (!evidence.compares_times) {
      findings.push_back(JudgeCount(kernel, sources));
      continue;
    }
    const KernelRuns* executions = BestRuns(sources.executions);
    const KernelRuns* enqueues = BestRuns(sources.enqueues);
    if (executions == nullptr && enqueues == nullptr) {
      findings.push_back(JudgeLoneKernel(
          kernel, (sources.enqueues.empty() ? sources.executions : sources.enqueues).front()));
      continue;
    }
    // A window also catches the enqueues that only wait in it.
    const bool units_alone = executions != nullptr && evidence.plan.selections[kBase].has_window();
    findings.push_back(JudgeKernel(kernel, executions, units_alone ? nullptr : enqueues));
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
