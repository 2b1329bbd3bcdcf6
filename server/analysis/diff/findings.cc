#include "server/analysis/diff/findings.h"

#include <fmt/format.h>

#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/diff/binaries.h"
#include "server/analysis/diff/function_changes.h"
#include "server/analysis/diff/kernel_findings.h"
#include "server/analysis/diff/layer_changes.h"
#include "server/analysis/diff/phrases.h"
#include "server/analysis/diff/summary_changes.h"
#include "server/analysis/diff/tile_changes.h"
#include "server/analysis/diff/warnings.h"

namespace fabscope::diff {
namespace {

constexpr size_t kMaxKernelFindings = 3;
constexpr size_t kMaxNameFindings = 2;

const PhaseChange& GreatestOf(const std::vector<PhaseChange>& phases, double sign) {
  return *std::ranges::max_element(
      phases, {}, [&](const PhaseChange& phase) { return sign * phase.time.difference(); });
}

bool HasChange(const v1::Table& table) {
  return std::ranges::any_of(table.columns(), [&](const v1::Column& column) {
    return column.is_verdict() && std::ranges::any_of(RowsOf(table), [&](const RowView& row) {
             return row.Text(column.id()) == "changed";
           });
  });
}

class FindingWriter {
 public:
  FindingWriter(const Evidence& evidence, v1::Diff& diff)
      : evidence_(evidence), unit_(evidence.plan.unit()), diff_(diff) {}

  void Write() {
    const std::string incomparable = WhyIncomparable(evidence_.plan);
    if (!incomparable.empty())
      Add(MakeFinding("comparability", "", v1::EFFECT_NEUTRAL, incomparable));
    if (incomparable.empty()) AddIfUnrelated();
    const std::vector<WeighedFinding> kernels = JudgeKernels(evidence_);
    for (v1::Finding& finding : JudgeTiles(evidence_)) Add(std::move(finding));
    for (v1::Finding& finding : JudgeLayers(evidence_)) Add(std::move(finding));
    AddKernels(kernels);
    if (!evidence_.is_filtered) AddActiveWindow();
    for (const v1::Finding& finding : evidence_.build.findings) Add(finding);
    for (v1::Finding& finding : JudgeFunctions(evidence_)) Add(std::move(finding));
    AddNames();
    AddUserMetrics();
    if (!evidence_.is_filtered) {
      AddTransfers();
      AddTimeOutside();
    }
    const auto queueing = std::ranges::find(
        kernels, "queueing", [](const WeighedFinding& found) { return found.finding.topic(); });
    if (queueing != kernels.end()) Add(queueing->finding);
    AddVerdictIfQuiet();
    if (!evidence_.path_move.empty())
      Add(MakeFinding("critical_path", "", v1::EFFECT_NEUTRAL, evidence_.path_move));
    AddSharedBinary();
    for (v1::Finding& finding : *diff_.mutable_findings()) {
      if (!incomparable.empty()) finding.set_effect(v1::EFFECT_NEUTRAL);
    }
  }

 private:
  void Add(v1::Finding finding) { *diff_.add_findings() = std::move(finding); }

  // Doing more of the same, or tracing more, leaves the smaller run matched.
  void AddIfUnrelated() {
    constexpr int64_t kMinSpans = 20;
    const int64_t smaller =
        diff_.matched_spans() + std::min(diff_.added_spans(), diff_.removed_spans());
    if (smaller < kMinSpans || 4 * diff_.matched_spans() > smaller) return;
    Add(MakeFinding(
        "comparability", "", v1::EFFECT_NEUTRAL,
        fmt::format(
            "The runs have little in common: only {} of the smaller one's {} spans have a partner.",
            Grouped(diff_.matched_spans()), Grouped(smaller))));
  }

  void AddKernels(const std::vector<WeighedFinding>& kernels) {
    std::vector<const v1::Finding*> changed;
    std::vector<const v1::Finding*> unchanged;
    for (const auto& [finding, weight] : kernels) {
      if (finding.topic() != "queueing")
        (finding.effect() == v1::EFFECT_UNCHANGED ? unchanged : changed).push_back(&finding);
    }
    for (size_t i = 0; i < std::min(changed.size(), kMaxKernelFindings); ++i) Add(*changed[i]);
    if (changed.size() > kMaxKernelFindings) {
      Add(MakeFinding(
          "kernel", "", v1::EFFECT_NEUTRAL,
          fmt::format("{} changed too.",
                      Counted(std::ssize(changed) - int64_t{kMaxKernelFindings}, "other kernel"))));
    }
    if (unchanged.size() == 1) Add(*unchanged.front());
    if (unchanged.size() > 1) {
      Add(MakeFinding("kernel", "", v1::EFFECT_UNCHANGED,
                      fmt::format("No change in the {}{}{} kernels.",
                                  evidence_.compares_times ? "" : "counts of the ",
                                  changed.empty() ? "" : "other ", unchanged.size())));
    }
  }

  // The time in which the design works, or in which anything is traced.
  Change WorkingTime() const {
    return evidence_.Phase(evidence_.active_window.empty() ? kSpannedPhase : kActivePhase);
  }

  void AddActiveWindow() {
    const Change time = WorkingTime();
    // How long a tile was traced depends on its buffer.
    if (!time.changed || unit_ == v1::TIME_UNIT_CYCLES) return;
    std::string text = fmt::format(
        "The {} went {}",
        evidence_.active_window.empty() ? "time from the first span to the last" : "active window",
        FromTo(time, unit_));
    Both<double> enqueues{};
    for (const NameChange& name : evidence_.names) {
      for (const Side side : kSides)
        enqueues[side] += name.group->kind == kEnqueueKind ? name.count.values[side] : 0;
    }
    const bool same_work = !Change{enqueues}.Exceeds(kSupportedRatio);
    if (!same_work && enqueues[kBase] > 0 && enqueues[kCandidate] > 0) {
      text += fmt::format(", or {} for each enqueue",
                          FromTo({{time.values[kBase] / enqueues[kBase],
                                   time.values[kCandidate] / enqueues[kCandidate]}}));
    }
    if (!evidence_.active_window.empty()) {
      const PhaseChange& part = GreatestOf(evidence_.active_window, time.difference());
      text += fmt::format("; the largest part of the difference is in '{}' ({})", part.name,
                          Difference(part.time));
    }
    const bool is_by_levels = std::ranges::any_of(evidence_.names, [&time](const NameChange& name) {
      return name.levels && name.busy.difference() / time.difference() > 0.5;
    });
    Add(MakeFinding("active_window", "",
                    same_work && !is_by_levels ? EffectOfTime(time) : v1::EFFECT_NEUTRAL,
                    text + "."));
  }

  // Where there is an active window, host calls mostly wait for the device or lie outside it.
  void AddNames() {
    const Change time = WorkingTime();
    const bool any_role = evidence_.active_window.empty() || evidence_.is_filtered;
    size_t added = 0;
    for (const NameChange& name : evidence_.names) {
      const TrackGroup& group = *name.group;
      if (group.role == v1::TRACK_ROLE_TILE_EVENT && !evidence_.tiles.empty() &&
          !evidence_.is_filtered)
        continue;
      if (group.role == v1::TRACK_ROLE_LAYER || group.role == v1::TRACK_ROLE_INFERENCE) continue;
      if (group.role == v1::TRACK_ROLE_CU_EXECUTION || group.kind == kEnqueueKind ||
          group.axis != evidence_.plan.axis)
        continue;
      const bool matters =
          evidence_.is_filtered || std::abs(name.busy.difference()) >
                                       0.02 * std::min(time.values[kBase], time.values[kCandidate]);
      if (!matters || (!any_role && group.role != v1::TRACK_ROLE_USER) ||
          (!name.total.changed && !name.median.changed))
        continue;
      const bool recounted = name.count.changed && !name.incomplete;
      std::vector<std::string> clauses;
      if (name.median.changed)
        clauses.push_back(fmt::format("takes {} (median {})", HowMuchLonger(name.median),
                                      FromTo(name.median, unit_)));
      if (recounted) clauses.push_back("occurs " + HowMuchOftener(name.count));
      if (clauses.empty() && name.incomplete) continue;
      if (clauses.empty())
        clauses.push_back(fmt::format("takes {} in all", HowMuchLonger(name.total)));
      const std::string doubt = name.levels ? "; but " + LevelsClause(*name.levels, unit_) : "";
      const bool is_in_doubt =
          name.levels || (recounted && !SpeaksForItself(name.median, name.count, name.total));
      const v1::Effect effect = is_in_doubt           ? v1::EFFECT_NEUTRAL
                                : name.median.changed ? EffectOfTime(name.median)
                                : recounted           ? v1::EFFECT_NEUTRAL
                                                      : EffectOfTime(name.total);
      Add(MakeFinding(
          "name", name.name, effect,
          fmt::format("{} ({}) {}: {} in all{}.", name.name, group.kind,
                      fmt::join(clauses, " and "), Difference(name.total, unit_), doubt)));
      if (++added == kMaxNameFindings) return;
    }
  }

  // A range has a finding of its own, and a total over other calls has no direction.
  v1::Effect EffectOfMetric(const MetricChange& metric) const {
    const bool is_recounted =
        std::ranges::any_of(evidence_.metrics, [&](const MetricChange& other) {
          return other.name == metric.kind.calls.count && other.subject == metric.subject &&
                 other.value.changed;
        });
    if (metric.source != v1::SOURCE_USER || metric.kind.better == v1::BETTER_NEITHER ||
        is_recounted)
      return v1::EFFECT_NEUTRAL;
    return (metric.value.difference() > 0) == (metric.kind.better == v1::BETTER_LOWER)
               ? v1::EFFECT_REGRESSION
               : v1::EFFECT_IMPROVEMENT;
  }

  void AddUserMetrics() {
    size_t added = 0;
    for (const MetricChange& metric : evidence_.metrics) {
      if (!metric.kind.is_chosen_by_author || !metric.value.changed || !metric.value.is_known())
        continue;
      Add(MakeFinding("metric", metric.subject, EffectOfMetric(metric),
                      fmt::format("{}{}{} went from {} to {}.", metric.name,
                                  metric.subject.empty() ? "" : " of ", metric.subject,
                                  Rounded(metric.value.values[kBase]),
                                  Rounded(metric.value.values[kCandidate]))));
      if (++added == kMaxNameFindings) return;
    }
  }

  void AddTransfers() {
    Both<double> counts{};
    Both<double> megabytes{};
    for (const TransferChange& transfer : evidence_.transfers) {
      for (const Side side : kSides) {
        counts[side] += transfer.count.values[side];
        megabytes[side] += transfer.megabytes.values[side];
      }
    }
    const Change data = Change::OfFigure(megabytes, kSupportedRatio);
    if (!Change{counts}.Exceeds(kSupportedRatio) && !data.changed) return;
    std::string text = counts[kBase] == counts[kCandidate]
                           ? "The host makes as many transfers"
                           : fmt::format("The host's transfers went from {} to {}",
                                         Rounded(counts[kBase]), Rounded(counts[kCandidate]));
    if (data.changed)
      text += fmt::format(", moving {} MB instead of {} MB", Rounded(megabytes[kCandidate]),
                          Rounded(megabytes[kBase]));
    if (!data.changed && data.is_known()) text += ", for about the same data";
    Add(MakeFinding("transfer", "", v1::EFFECT_NEUTRAL, text + "."));
  }

  // So that nobody takes a quicker xclbin load for a quicker design.
  void AddTimeOutside() {
    if (evidence_.active_window.empty()) return;
    std::vector<PhaseChange> outside = evidence_.wall_time;
    std::erase_if(outside, [](const PhaseChange& phase) { return phase.name == kActivePhase; });
    Change wall{{}};
    for (const PhaseChange& phase : evidence_.wall_time) {
      for (const Side side : kSides) wall.values[side] += phase.time.values[side];
    }
    const PhaseChange& part = GreatestOf(outside, wall.difference());
    if (!wall.Exceeds(kOverallRatio) ||
        std::abs(part.time.difference()) <= std::abs(WorkingTime().difference()))
      return;
    Add(MakeFinding("wall_time", part.name, v1::EFFECT_NEUTRAL,
                    fmt::format("Wall time went {}, but mainly through {} ({}), which lies outside "
                                "the active window and says nothing about the design's speed.",
                                FromTo(wall), part.name, Difference(part.time))));
  }

  void AddVerdictIfQuiet() {
    if (std::ranges::any_of(diff_.findings(), [](const v1::Finding& finding) {
          return finding.effect() != v1::EFFECT_UNCHANGED;
        }))
      return;
    // How often a counter is sampled depends only on how long the run took.
    Both<int64_t> lone{};
    for (int i = 0; i < diff_.track_matches_size(); ++i) {
      const TrackGroup& group = evidence_.plan.groups[i];
      if (group.role == v1::TRACK_ROLE_COUNTER || group.untraced_in) continue;
      lone[kBase] += diff_.track_matches(i).removed_spans();
      lone[kCandidate] += diff_.track_matches(i).added_spans();
    }
    const int64_t edits = lone[kBase] + lone[kCandidate];
    const auto changed = std::ranges::count_if(diff_.tables(), HasChange);
    std::string text = "No difference beyond noise.";
    v1::Effect effect = v1::EFFECT_UNCHANGED;
    if (edits + diff_.matched_spans() == 0 && evidence_.metrics.empty() &&
        evidence_.functions.empty()) {
      text = evidence_.is_partial
                 ? "Nothing matches the window and filter, so there is nothing to compare."
                 : "The runs have no figure in common, so there is nothing to compare.";
      effect = v1::EFFECT_NEUTRAL;
    } else if (edits > 0) {
      text = fmt::format("No time changed by much, but spans were added ({}) and removed ({}).",
                         Grouped(lone[kCandidate]), Grouped(lone[kBase]));
      effect = v1::EFFECT_NEUTRAL;
    } else if (changed > 0) {
      text = "Nothing stands out, though the tables mark some changes.";
      effect = v1::EFFECT_NEUTRAL;
    }
    Add(MakeFinding("overall", "", effect, text));
  }

  void AddSharedBinary() {
    const std::string shared =
        SharedBinary({&evidence_.plan.profile(kBase), &evidence_.plan.profile(kCandidate)});
    if (shared.empty()) return;
    Add(MakeFinding("binary", "", v1::EFFECT_UNCHANGED,
                    fmt::format("Both runs used the same {}, so any difference comes from "
                                "something else, such as the data, the settings or noise.",
                                shared)));
  }

  const Evidence& evidence_;
  v1::TimeUnit unit_;
  v1::Diff& diff_;
};

}  // namespace

void AddFindings(const Evidence& evidence, v1::Diff& diff) {
  FindingWriter(evidence, diff).Write();
}

}  // namespace fabscope::diff
