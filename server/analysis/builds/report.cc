#include "server/analysis/builds/report.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "server/analysis/builds/findings.h"
#include "server/catalog/build.h"

namespace fabscope::build {
namespace {

using enum v1::BuildTone;

class VerdictWriter {
 public:
  VerdictWriter(const BuildFacts& build, v1::BuildReport& report)
      : build_(build), report_(report) {}

  void Add(std::string_view topic, v1::BuildTone tone, std::string text) {
    v1::BuildVerdict& verdict = *report_.add_verdicts();
    verdict.set_topic(std::string(topic));
    verdict.set_tone(tone);
    verdict.set_text(std::move(text));
  }

  void AddSteps() {
    const auto step = std::ranges::find_if(
        build_.steps(), [](const auto& each) { return each.state() != "passed"; });
    if (step == build_.steps().end()) return;
    const bool has_failed = step->state() == "failed";
    Add("steps", has_failed ? BUILD_TONE_BAD : BUILD_TONE_DOUBTFUL,
        fmt::format("The step {} {}, says {}.", step->name(),
                    has_failed ? "failed" : "has not passed: it failed, was stopped or still runs",
                    step->file()));
  }

  void AddTiming() {
    const Timing& timing = build_.timing();
    switch (report_.timing()) {
      case v1::TIMING_OUTCOME_MET:
        return Add(
            "timing",
            IsFinal() && timing.unclocked_pins() == 0 ? BUILD_TONE_GOOD : BUILD_TONE_DOUBTFUL,
            fmt::format("Timing is met, with {}.{}", SlackText(timing), Reservations()));
      case v1::TIMING_OUTCOME_MISSED:
        return Add("timing", BUILD_TONE_BAD,
                   fmt::format("Timing is not met: {}.{}", Violations(), Reservations()));
      case v1::TIMING_OUTCOME_CLOCK_LOWERED:
        return Add("timing", BUILD_TONE_BAD, LoweredClocks());
      case v1::TIMING_OUTCOME_UNCONSTRAINED:
        return Add("timing", BUILD_TONE_DOUBTFUL,
                   "Timing is unknown: no path has a constraint, so Vivado checked none. Give the "
                   "design a clock with create_clock.");
      default:
        return Add("timing", BUILD_TONE_UNSPECIFIED, WhyTimingIsUnknown());
    }
  }

  void AddResources() {
    const std::vector<ResourceUse> uses = ResourceUses(build_);
    const auto whole = std::ranges::find(uses, "", &ResourceUse::die);
    if (whole == uses.end()) return AddEstimatedResources();
    std::string text =
        fmt::format("The fullest resource is {}, at {:.1f} % of the device ({}).",
                    whole->kind->title, whole->pct, StageText(build_.area().origin().stage()));
    const auto die =
        std::ranges::find_if(uses, [](const ResourceUse& use) { return !use.die.empty(); });
    if (die != uses.end())
      text += fmt::format(" The fullest die is {}, with {:.1f} % of its {}.", die->die, die->pct,
                          die->kind->title);
    if (whole->pct > 100) text += " The design does not fit.";
    Add("resources", whole->pct > 100 ? BUILD_TONE_BAD : BUILD_TONE_UNSPECIFIED, text);
  }

  void AddLoops() {
    constexpr ptrdiff_t kNamed = 3;
    const std::vector<PlacedPipeline> all = PipelinesOf(build_);
    const ptrdiff_t missed = std::ranges::count_if(
        all, [](const PlacedPipeline& each) { return MissesItsIi(*each.pipeline); });
    const bool knows_all = std::ranges::all_of(build_.syntheses(), &Synthesis::has_all_modules);
    const std::string_view gap =
        knows_all ? "" : " The reports of some modules are missing, so there may be more.";
    if (missed == 0) {
      // The XML has the II, but neither its target nor a mark.
      const auto unsure = std::ranges::count_if(all, [](const PlacedPipeline& each) {
        return each.pipeline->ii() > 1 && !each.pipeline->has_target_ii();
      });
      if (build_.syntheses().empty()) return;
      if (all.empty() && !knows_all)
        return Add(
            "loops", BUILD_TONE_UNSPECIFIED,
            "Whether a loop missed its II is unknown: the reports of the modules are missing.");
      if (all.empty()) return Add("loops", BUILD_TONE_UNSPECIFIED, "No loop is pipelined.");
      return Add(
          "loops", knows_all && unsure == 0 ? BUILD_TONE_GOOD : BUILD_TONE_UNSPECIFIED,
          fmt::format(
              "No pipeline is reported to miss its II{}.{}",
              unsure > 0
                  ? fmt::format("; for {} with an II above 1, no report gives the target", unsure)
                  : "",
              gap));
    }
    std::vector<std::string> named;
    for (const auto& [name, pipeline, trips] : std::span(all).first(std::min(missed, kNamed))) {
      const std::string cause = CauseText(*pipeline);
      named.push_back(fmt::format("{} has {:g}{}{}", name, pipeline->ii(),
                                  pipeline->has_target_ii()
                                      ? fmt::format(" for a target of {:g}", pipeline->target_ii())
                                      : "",
                                  cause.empty() ? "" : " (" + cause + ")"));
    }
    if (missed > kNamed) named.push_back(fmt::format("and {} more", missed - kNamed));
    Add("loops", BUILD_TONE_DOUBTFUL,
        fmt::format("{} of {} missed the II: {}.{}", missed, Counted(std::ssize(all), "pipeline"),
                    fmt::join(named, "; "), gap));
  }

  void AddCosimulations() {
    for (const stored::v1::Cosimulation& result : build_.cosimulations()) {
      const std::string subject = result.function().empty()
                                      ? "The co-simulation"
                                      : "The co-simulation of " + result.function();
      const Synthesis* synthesis = FindSynthesis(build_, result.function());
      if (result.is_stale()) {
        Add("cosimulation", BUILD_TONE_DOUBTFUL,
            fmt::format("{} is unknown: its report, which says that it {}, is older than this "
                        "synthesis.",
                        subject, result.passed() ? "passed" : "failed"));
      } else if (!result.passed()) {
        Add("cosimulation", BUILD_TONE_BAD,
            subject + (result.has_is_stale()
                           ? " failed."
                           : " failed. No dates show whether its report is of this synthesis."));
      } else if (synthesis != nullptr && result.has_latency_max() &&
                 2 * result.latency_max() < synthesis->modules(0).latency_min()) {
        Add("cosimulation", BUILD_TONE_DOUBTFUL,
            fmt::format("{} took {:.0f} cycles, where HLS expects at least {:.0f}. It is of an "
                        "earlier synthesis, or its data needs fewer trips than a pragma says.",
                        subject, result.latency_max(), synthesis->modules(0).latency_min()));
      }
    }
  }

  void AddStacks() {
    for (const stored::v1::CoreSize& core : build_.cores()) {
      if (!core.has_stack_reserved() || core.stack_needed() <= core.stack_reserved()) continue;
      return Add("stack", BUILD_TONE_BAD,
                 fmt::format("Core {} needs {:.0f} bytes of stack, and has {:.0f}.", core.core(),
                             core.stack_needed(), core.stack_reserved()));
    }
    const auto largest =
        std::ranges::max_element(build_.cores(), {}, &stored::v1::CoreSize::program);
    if (largest == build_.cores().end() || !largest->has_program()) return;
    Add("stack", BUILD_TONE_UNSPECIFIED,
        fmt::format("The largest program of {} is that of {}, with {:.0f} bytes.",
                    Counted(build_.cores_size(), "AI Engine core"), largest->core(),
                    largest->program()));
  }

 private:
  bool IsFinal() const { return build_.timing().origin().stage() >= stored::v1::STAGE_ROUTED; }

  std::string Reservations() const {
    const Timing& timing = build_.timing();
    std::string text;
    if (timing.origin().stage() == stored::v1::STAGE_UNSPECIFIED) {
      text += " The report does not say whether the design was routed.";
    } else if (!IsFinal()) {
      text += fmt::format(" The design was only {}, so this is an estimate.",
                          StageText(timing.origin().stage()));
    }
    if (timing.origin().is_kernel_alone()) text += " This is the kernel alone, without a platform.";
    if (timing.unclocked_pins() > 0)
      text +=
          fmt::format(" Vivado found no clock for {:.0f} register pins, and did not check them.",
                      timing.unclocked_pins());
    return text;
  }

  std::string Violations() const {
    const Slack& slack = build_.timing().slack();
    std::vector<std::string> parts;
    if (slack.setup() < 0 || slack.failing_setup_endpoints() > 0) {
      parts.push_back(
          fmt::format("{}, and {} in all", SlackText(build_.timing()),
                      Counted(std::llround(slack.failing_setup_endpoints()), "failing endpoint")));
    }
    Slack hold;
    hold.set_hold(slack.hold());
    if (Fails(hold, build_.timing().origin().stage()))
      parts.push_back(fmt::format("a hold slack of {:.3f} ns", slack.hold()));
    if (slack.pulse_width() < 0)
      parts.push_back(fmt::format("a pulse-width slack of {:.3f} ns", slack.pulse_width()));
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  std::string LoweredClocks() const {
    std::vector<std::string> parts;
    for (const v1::DesignClock& clock : build_.clocks()) {
      if (LoweringPct(clock) > 0)
        parts.push_back(fmt::format("{} ({:.1f} % less)", LoweringText(clock), LoweringPct(clock)));
    }
    return fmt::format(
        "Timing is not met at the requested clock: the linker lowered {}. The xclbin works, but "
        "more slowly.",
        fmt::join(parts, " and "));
  }

  std::string WhyTimingIsUnknown() const {
    std::string text = "Timing is unknown: no timing summary of Vivado was read.";
    if (!build_.clocks().empty()) return text + " The linker lowered no clock.";
    for (const Synthesis& synthesis : build_.syntheses()) {
      const Module& top = synthesis.modules(0);
      if (!top.has_clock_target_ns() || top.clock_estimate_ns() <= top.clock_target_ns()) continue;
      return text + fmt::format(" HLS expects {} to need {:g} ns, more than its target of {:g} ns.",
                                top.name(), top.clock_estimate_ns(), top.clock_target_ns());
    }
    return text;
  }

  void AddEstimatedResources() {
    ResourceUse fullest;
    std::string kernel;
    for (const Synthesis& synthesis : build_.syntheses()) {
      for (const ResourceKind& kind : kResourceKinds) {
        const std::optional<double> used = kind.Of(synthesis.modules(0).resources());
        const std::optional<double> available = kind.Of(synthesis.available());
        if (synthesis.is_disputed() || !used || !(available > 0) ||
            100 * *used / *available <= fullest.pct)
          continue;
        fullest = {&kind, "", 100 * *used / *available};
        kernel = synthesis.modules(0).name();
      }
    }
    if (fullest.kind == nullptr) return;
    Add("resources", fullest.pct > 100 ? BUILD_TONE_DOUBTFUL : BUILD_TONE_UNSPECIFIED,
        fmt::format("By HLS's estimate, one unit of {} takes {:.1f} % of the device's {}. The "
                    "routed design can differ by a factor of three.",
                    kernel, fullest.pct, fullest.kind->title));
  }

  const BuildFacts& build_;
  v1::BuildReport& report_;
};

}  // namespace

v1::BuildReport MakeBuildReport(const Profile& profile, const Tables& traced) {
  const BuildFacts& build = profile.build();
  const Join join = JoinToRun(profile, traced);
  v1::BuildReport report;
  report.set_timing(TimingOutcomeOf(build));
  report.set_join(join.outcome);
  VerdictWriter writer(build, report);
  writer.AddSteps();
  const bool is_only_for_array = !build.cores().empty() && build.syntheses().empty() &&
                                 !build.has_area() && report.timing() == v1::TIMING_OUTCOME_UNKNOWN;
  if (!is_only_for_array) writer.AddTiming();
  writer.AddResources();
  writer.AddLoops();
  writer.AddCosimulations();
  writer.AddStacks();
  if (join.outcome != v1::BUILD_JOIN_UNSPECIFIED)
    writer.Add("join", join.outcome == v1::BUILD_JOIN_SAME ? BUILD_TONE_GOOD : BUILD_TONE_DOUBTFUL,
               join.text);
  *report.mutable_tables() = MakeBuildTables(build, join);
  for (const v1::Diagnostic& found : profile.diagnostics()) {
    const auto file = std::ranges::find(profile.files(), found.file(), &v1::RunFile::path);
    const bool is_of_report =
        file != profile.files().end() && catalog::IsBuildFormat(file->format());
    if (is_of_report && found.severity() != v1::SEVERITY_INFO)
      report.add_warnings(fmt::format("{}: {}", found.file(), found.message()));
  }
  return report;
}

}  // namespace fabscope::build
