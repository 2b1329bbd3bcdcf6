#include "server/analysis/diff/build_changes.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "server/analysis/builds/findings.h"
#include "server/analysis/builds/join.h"
#include "server/analysis/diff/loop_changes.h"
#include "server/analysis/diff/phrases.h"
#include "server/catalog/build.h"
#include "server/catalog/catalog.h"

namespace fabscope::diff {
namespace {

constexpr size_t kMaxFindingsOfKind = 4;

// By the allowance of the gate, in either direction.
bool IsBeyondAllowance(const Change& change, std::string_view metric) {
  const catalog::Allowance allowance =
      catalog::KindOfMetric(metric, v1::SOURCE_REPORTED).allowance.value_or(catalog::Allowance());
  return change.is_known() && change.Exceeds(1 + allowance.share, allowance.amount);
}

// Over all units of the kernel. NaN unless the run is joined to its build.
double MeasuredMs(const build::Join& join, const std::string& kernel) {
  double total = 0;
  double calls = 0;
  for (const build::MeasuredUnit& unit : join.units) {
    if (unit.kernel != kernel) continue;
    total += unit.mean_ms * unit.calls;
    calls += unit.calls;
  }
  return calls > 0 && !join.is_timed_by_host ? total / calls : NAN;
}

class BuildComparer {
 public:
  BuildComparer(const DiffPlan& plan, const Both<Tables>& traced)
      : plan_(plan),
        base_(plan.profile(kBase).build()),
        candidate_(plan.profile(kCandidate).build()),
        joins_{build::JoinToRun(plan.profile(kBase), traced[kBase]),
               build::JoinToRun(plan.profile(kCandidate), traced[kCandidate])} {}

  BuildChanges Compare() && {
    if (plan_.profile(kBase).has_build() && plan_.profile(kCandidate).has_build()) {
      AddTiming();
      AddLoweredClock();
      AddLatencies();
      LoopChanges loops = CompareLoops(base_, candidate_);
      changes_.loops = std::move(loops.table);
      AddGreatest(std::move(loops.findings), "loops");
      AddArea();
      AddDoubt();
    }
    AddWiring();
    return std::move(changes_);
  }

 private:
  void Add(std::string_view topic, std::string_view subject, v1::Effect effect, std::string text) {
    changes_.findings.push_back(MakeFinding(topic, subject, effect, std::move(text)));
  }

  void AddGreatest(std::vector<WeighedFinding> found, std::string_view others) {
    std::ranges::stable_sort(found, std::greater(), &WeighedFinding::weight);
    const size_t shown = std::min(found.size(), kMaxFindingsOfKind);
    if (shown < found.size())
      found[shown - 1].finding.mutable_text()->append(
          fmt::format(" The table has {} more {}.", found.size() - shown, others));
    for (WeighedFinding& each : std::span(found).first(shown))
      changes_.findings.push_back(std::move(each.finding));
  }

  bool AreOfLikeStages(std::string_view topic, const build::Origin& base,
                       const build::Origin& candidate) {
    if (build::ComparableStage(base.stage()) == build::ComparableStage(candidate.stage()))
      return true;
    Add(topic == "timing" ? topic : "area", "", v1::EFFECT_NEUTRAL,
        fmt::format("The {} is not compared: the base's report is {}, and the candidate's {}.",
                    topic, build::StageText(base.stage()), build::StageText(candidate.stage())));
    return false;
  }

  void AddTiming() {
    const build::Timing& before = base_.timing();
    const build::Timing& after = candidate_.timing();
    if (!base_.has_timing() || !candidate_.has_timing() ||
        !AreOfLikeStages("timing", before.origin(), after.origin()))
      return;
    const Both<bool> fails = {build::Fails(before.slack(), before.origin().stage()),
                              build::Fails(after.slack(), after.origin().stage())};
    if (before.slack().has_setup() != after.slack().has_setup()) {
      return Add("timing", "", v1::EFFECT_NEUTRAL,
                 fmt::format("The {} has no timing constraints, so its timing is unknown.",
                             NameOf(before.slack().has_setup() ? kCandidate : kBase)));
    }
    const Change slack{{before.slack().setup(), after.slack().setup()}};
    if (fails[kBase] == fails[kCandidate] && slack.difference() == 0) return;
    const Both<const build::ClockTiming*> clocks = {build::WorstClock(before),
                                                    build::WorstClock(after)};
    const bool is_one_period = clocks[kBase] != nullptr && clocks[kCandidate] != nullptr &&
                               clocks[kBase]->period_ns() == clocks[kCandidate]->period_ns();
    v1::Effect effect = v1::EFFECT_NEUTRAL;
    if (fails[kBase] != fails[kCandidate]) {
      effect = fails[kCandidate] ? v1::EFFECT_REGRESSION : v1::EFFECT_IMPROVEMENT;
    } else if (fails[kBase] && is_one_period && slack.Exceeds(kUnsupportedRatio)) {
      effect = slack.difference() < 0 ? v1::EFFECT_REGRESSION : v1::EFFECT_IMPROVEMENT;
    }
    const std::string_view outcome = fails[kCandidate]
                                         ? (fails[kBase] ? "is still not met" : "is no longer met")
                                         : (fails[kBase] ? "is now met" : "is still met");
    Add("timing", "", effect,
        fmt::format("Timing {}: the base has {}, and the candidate {}.{}", outcome,
                    build::SlackText(before), build::SlackText(after),
                    after.slack().hold() < 0 && after.slack().setup() >= 0 && fails[kCandidate]
                        ? " Hold fails."
                        : ""));
  }

  void AddLoweredClock() {
    const Both<const v1::DesignClock*> lowered = {build::MostLoweredClock(base_),
                                                  build::MostLoweredClock(candidate_)};
    if (base_.clocks().empty() && lowered[kCandidate] != nullptr)
      Add("timing", lowered[kCandidate]->name(), v1::EFFECT_REGRESSION,
          fmt::format("The linker lowered {}; the base's reports show no such thing.",
                      build::LoweringText(*lowered[kCandidate])));
    if (candidate_.clocks().empty() && lowered[kBase] != nullptr)
      Add("timing", lowered[kBase]->name(), v1::EFFECT_NEUTRAL,
          fmt::format(
              "In the base the linker lowered {}; the candidate's reports show no such thing.",
              build::LoweringText(*lowered[kBase])));
    for (const v1::DesignClock& after : candidate_.clocks()) {
      const auto before = std::ranges::find(base_.clocks(), after.name(), &v1::DesignClock::name);
      if (before == base_.clocks().end() || before->achieved_mhz() == after.achieved_mhz())
        continue;
      const Change mhz{{before->achieved_mhz(), after.achieved_mhz()}};
      const Change lowering{{build::LoweringPct(*before), build::LoweringPct(after)}};
      const bool is_scatter = before->requested_mhz() == after.requested_mhz() &&
                              std::ranges::min(lowering.values) > 0 &&
                              !IsBeyondAllowance(lowering, metric_id::kClockLoweredPct);
      Add("timing", after.name(),
          is_scatter             ? v1::EFFECT_UNCHANGED
          : mhz.difference() < 0 ? v1::EFFECT_REGRESSION
                                 : v1::EFFECT_IMPROVEMENT,
          fmt::format("The clock {} went from {:g} to {:g} MHz, for requests of {:g} and {:g}{}.",
                      after.name(), before->achieved_mhz(), after.achieved_mhz(),
                      before->requested_mhz(), after.requested_mhz(),
                      is_scatter ? ", which is within the scatter of place and route" : ""));
    }
  }

  // Calls `visit` with each top function that both builds have.
  template <typename Visit>
  void ForEachTop(const Visit& visit) const {
    for (const build::Synthesis& after : candidate_.syntheses()) {
      const std::string name = plan_.vocabulary.Common(kCandidate, after.modules(0).name());
      for (const build::Synthesis& before : base_.syntheses()) {
        if (!before.is_disputed() && !after.is_disputed() &&
            plan_.vocabulary.Common(kBase, before.modules(0).name()) == name)
          visit(before.modules(0), after.modules(0));
      }
    }
  }

  void AddLatencies() {
    std::vector<WeighedFinding> found;
    ForEachTop([&](const build::Module& before, const build::Module& after) {
      const Change cycles{{FABSCOPE_FIELD(before, latency_max).value_or(NAN),
                           FABSCOPE_FIELD(after, latency_max).value_or(NAN)}};
      if (before.has_latency_max() && !after.has_latency_max()) {
        found.push_back(
            {MakeFinding("latency", after.name(), v1::EFFECT_NEUTRAL,
                         fmt::format("HLS no longer knows the latency of {}.", after.name()))});
      }
      if (!IsBeyondAllowance(cycles, metric_id::kHlsLatencyMaxCycles)) return;
      std::string text = fmt::format("HLS's worst-case latency of {} went {}.", after.name(),
                                     CountFromTo(cycles, " cycles"));
      v1::Effect effect = EffectOfTime(cycles);
      if (std::abs(before.clock_target_ns() - after.clock_target_ns()) > 0.02 &&
          before.has_clock_target_ns() && after.has_clock_target_ns()) {
        text += fmt::format(" Its target period went from {:.3g} to {:.3g} ns.",
                            before.clock_target_ns(), after.clock_target_ns());
        effect = v1::EFFECT_NEUTRAL;
      }
      const Change measured{{1e6 * MeasuredMs(joins_[kBase], before.name()),
                             1e6 * MeasuredMs(joins_[kCandidate], after.name())}};
      if (measured.is_known()) {
        text += fmt::format(" A measured call went {} ({:+.0f} %).", FromTo(measured),
                            100 * measured.difference() / measured.values[kBase]);
        // A call may do more of the work now, which only the totals can tell.
        if (CallsOf(kBase, before.name()) != CallsOf(kCandidate, after.name())) {
          text += " The number of calls changed too.";
          effect = v1::EFFECT_NEUTRAL;
        }
      }
      found.push_back(
          {MakeFinding("latency", after.name(), effect, text), std::abs(cycles.difference())});
    });
    AddGreatest(std::move(found), "functions");
  }

  double CallsOf(Side side, const std::string& kernel) const {
    double calls = 0;
    for (const build::MeasuredUnit& unit : joins_[side].units)
      calls += unit.kernel == kernel ? unit.calls : 0;
    return calls;
  }

  static void NoteResources(const std::string& subject, std::string_view prefix,
                            const v1::Resources& before, const v1::Resources& after,
                            std::vector<WeighedFinding>& found) {
    std::vector<std::string> parts;
    std::set<v1::Effect> effects;
    for (const ResourceKind& kind : kResourceKinds) {
      const Change count{{kind.Of(before).value_or(NAN), kind.Of(after).value_or(NAN)}};
      const bool is_halves = prefix == "hls" && kind.id == "bram";
      if (!IsBeyondAllowance(count, fmt::format("{}.{}", prefix, is_halves ? "bram_18k" : kind.id)))
        continue;
      parts.push_back(
          fmt::format("{} {}", is_halves ? "BRAM_18K" : kind.title, CountFromTo(count)));
      effects.insert(EffectOfTime(count));
    }
    if (parts.empty()) return;
    found.push_back(
        {MakeFinding("area", subject, effects.size() == 1 ? *effects.begin() : v1::EFFECT_NEUTRAL,
                     fmt::format("{} of {} changed: {}.",
                                 prefix == "hls" ? "HLS's estimate of the area" : "The area",
                                 subject.empty() ? "the design" : subject, fmt::join(parts, ", "))),
         subject.empty() ? HUGE_VAL : std::abs(after.lut() - before.lut())});
  }

  void AddArea() {
    std::vector<WeighedFinding> found;
    if (base_.has_area() && candidate_.has_area() &&
        AreOfLikeStages("area", base_.area().origin(), candidate_.area().origin()))
      NoteResources("", "area", base_.area().used(), candidate_.area().used(), found);
    if (base_.has_kernels() && candidate_.has_kernels() &&
        AreOfLikeStages("area by kernel", base_.kernels().origin(),
                        candidate_.kernels().origin())) {
      for (const build::Part& after : candidate_.kernels().parts()) {
        const auto before =
            std::ranges::find(base_.kernels().parts(), after.name(), &build::Part::name);
        if (after.depth() == 0 && before != base_.kernels().parts().end())
          NoteResources(after.name(), "kernel_area", before->used(), after.used(), found);
      }
    } else {
      ForEachTop([&](const build::Module& before, const build::Module& after) {
        NoteResources(after.name(), "hls", before.resources(), after.resources(), found);
      });
    }
    AddGreatest(std::move(found), "kernels");
  }

  // So that nobody takes a change of the build for the cause of a change of the run.
  void AddDoubt() {
    if (changes_.findings.empty()) return;
    for (const Side side : kSides) {
      const v1::BuildJoin join = joins_[side].outcome;
      if (join != v1::BUILD_JOIN_OTHER && join != v1::BUILD_JOIN_UNKNOWN) continue;
      Add("comparability", "", v1::EFFECT_NEUTRAL,
          fmt::format("The {}'s reports {} of the build that it ran, so they {} explain its times.",
                      NameOf(side), join == v1::BUILD_JOIN_OTHER ? "are not" : "may not be",
                      join == v1::BUILD_JOIN_OTHER ? "do not" : "may not"));
    }
  }

  void AddWiring() {
    Both<std::map<std::string, std::string>> memories;
    for (const Side side : kSides) {
      for (const v1::Design& design : plan_.profile(side).designs()) {
        for (const v1::ComputeUnit& unit : design.compute_units()) {
          for (const v1::KernelArgument& argument : unit.arguments()) {
            const std::set<std::string> banks(argument.memories().begin(),
                                              argument.memories().end());
            if (!banks.empty())
              memories[side][unit.name() + "." + argument.name()] =
                  fmt::format("{}", fmt::join(banks, "+"));
          }
        }
      }
    }
    std::vector<std::string> moves;
    for (const auto& [argument, banks] : memories[kCandidate]) {
      const auto before = memories[kBase].find(argument);
      if (before != memories[kBase].end() && before->second != banks)
        moves.push_back(fmt::format("{} from {} to {}", argument, before->second, banks));
    }
    if (moves.empty()) return;
    const size_t shown = std::min(moves.size(), kMaxFindingsOfKind);
    Add("wiring", "", v1::EFFECT_NEUTRAL,
        fmt::format(
            "Memory was rewired: {}{}.", fmt::join(std::span(moves).first(shown), ", "),
            shown < moves.size() ? fmt::format(", and {} more", moves.size() - shown) : ""));
  }

  const DiffPlan& plan_;
  const build::BuildFacts& base_;
  const build::BuildFacts& candidate_;
  Both<build::Join> joins_;
  BuildChanges changes_;
};

}  // namespace

BuildChanges CompareBuilds(const DiffPlan& plan, const Both<Tables>& traced) {
  return BuildComparer(plan, traced).Compare();
}

}  // namespace fabscope::diff
