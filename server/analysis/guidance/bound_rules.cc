// Rules on the critical path: what bounds the run.
#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"
#include "present/figures.h"
#include "server/analysis/builds/findings.h"
#include "server/analysis/builds/join.h"
#include "server/analysis/guidance/rule.h"
#include "server/model/clock.h"

namespace fabscope::guidance {
namespace {

constexpr std::string_view kLacksPath = "This needs a trace of kernel runs or transfers.";

using ObservePath = Observations (*)(const Facts&, const CriticalPath&);

// A share of a path that cannot be trusted is no figure.
template <ObservePath kObserve>
Observations OnPath(const Facts& facts) {
  if (ReasonOf(facts.critical.status()) == v1::ERROR_REASON_LIMIT_EXCEEDED)
    return {{.detail = "No path is known: " + MessageOf(facts.critical.status()) + "."}};
  if (!facts.critical.ok()) return {};
  if (facts.critical->verdict.bound == v1::BOUND_UNKNOWN)
    return {{.detail = facts.critical->verdict.text}};
  return kObserve(facts, *facts.critical);
}

std::string Ns(int64_t ns) { return DurationText(static_cast<double>(ns)); }

Observation OfPart(const CriticalPath& critical, int64_t ns) {
  return {.actual = path::ShareOf(critical.chain, ns),
          .detail = fmt::format("{} of {}", Ns(ns), Ns(critical.chain.length)),
          .max_gain_ms = static_cast<double>(ns) / kNsPerMs};
}

std::optional<Spot> SpotOfLongest(const Facts& facts, v1::PathPartKind kind,
                                  std::optional<path::Index> subject = std::nullopt) {
  const path::Step* longest = nullptr;
  const auto& steps = facts.critical->longest_steps;
  for (auto each = steps.lower_bound({kind, subject.value_or(path::kNone)});
       each != steps.end() && each->first <= std::pair(kind, subject.value_or(INT32_MAX)); ++each) {
    if (longest == nullptr || each->second.length() > longest->length()) longest = &each->second;
  }
  if (longest == nullptr) return std::nullopt;
  return facts.SpotOf({longest->start, longest->end}, longest->track);
}

// What the reports of the kernel's build say of its loops. Empty if there are none, or of another
// build.
std::string LoopsOf(const Facts& facts, const std::string& kernel) {
  constexpr size_t kNamedLoops = 2;
  const build::Synthesis* synthesis = build::FindSynthesis(facts.profile.build(), kernel);
  if (synthesis == nullptr) return "";
  const v1::BuildJoin join = build::JoinToRun(facts.profile, facts.traced).outcome;
  if (join == v1::BUILD_JOIN_OTHER) return "";
  build::BuildFacts own;
  *own.add_syntheses() = *synthesis;
  const std::vector<build::PlacedPipeline> pipelines = build::PipelinesOf(own);
  std::vector<std::string> missed;
  for (const build::PlacedPipeline& each : pipelines) {
    if (!build::MissesItsIi(*each.pipeline) || missed.size() == kNamedLoops) break;
    const std::string cause = build::CauseText(*each.pipeline);
    missed.push_back(fmt::format("{} has an II of {}{}", each.name, each.pipeline->ii(),
                                 cause.empty() ? "" : " (" + cause + ")"));
  }
  if (missed.empty() && (pipelines.empty() || !synthesis->has_all_modules())) return "";
  return fmt::format("; {}, {}",
                     join == v1::BUILD_JOIN_UNKNOWN
                         ? "by the reports, which may be of another build"
                         : "by its build's reports",
                     missed.empty() ? "no pipelined loop misses its II"
                                    : fmt::format("{}", fmt::join(missed, " and ")));
}

// Calls `observe` with each kernel and its place among the resources.
template <typename Observe>
Observations ForEachKernel(const CriticalPath& critical, const Observe& observe) {
  Observations all;
  for (path::Index i = 0; i < std::ssize(critical.program.resources); ++i) {
    const path::Resource& kernel = critical.program.resources[i];
    if (!kernel.is_kernel()) continue;
    Observation& seen = all.emplace_back(observe(kernel, i));
    seen.subject = kernel.name;
    seen.kernel = kernel.name;
  }
  return all;
}

Observations ObserveKernelShares(const Facts& facts, const CriticalPath& critical) {
  Observations all = ForEachKernel(critical, [&](const path::Resource& kernel, path::Index place) {
    Observation seen =
        OfPart(critical, critical.chain.TimeOf(v1::PATH_PART_KIND_KERNEL, kernel.name));
    if (seen.actual > 1) seen.detail += LoopsOf(facts, kernel.name);
    seen.spot = SpotOfLongest(facts, v1::PATH_PART_KIND_KERNEL, place);
    if (kernel.name.starts_with('('))
      seen.fix = "Make it faster. `fabscope what-if` shows how much a speed-up would win.";
    return seen;
  });
  // Kernels that share the time can bound the run although none of them does.
  const int64_t together = critical.chain.TimeOf(v1::PATH_PART_KIND_KERNEL);
  const path::Part* longest = critical.chain.Longest(v1::PATH_PART_KIND_KERNEL);
  if (longest != nullptr && 3 * longest->ns < 2 * together) {
    Observation& seen = all.emplace_back(OfPart(critical, together));
    seen.subject = "all kernels";
    seen.detail += fmt::format(", led by {} with {}", longest->subject, Ns(longest->ns));
    seen.fix =
        "Speed up the longest first, or let them work at once on successive data. "
        "`fabscope critical-path` lists them.";
  }
  return all;
}

Observations ObserveTransferShare(const Facts& facts, const CriticalPath& critical) {
  Observation seen = OfPart(critical, critical.chain.TimeOf(v1::PATH_PART_KIND_TRANSFER));
  seen.spot = SpotOfLongest(facts, v1::PATH_PART_KIND_TRANSFER);
  return {seen};
}

Observations ObserveHostShare(const Facts& facts, const CriticalPath& critical) {
  if (critical.program.calls.empty()) return {{.detail = "The host's calls are not traced."}};
  if (!path::CanBeTrusted(critical.program))
    return {{.detail = "The host starts a kernel or graph whose end the trace does not show, and "
                       "may be waiting for that."}};
  const int64_t calls = critical.chain.TimeOf(v1::PATH_PART_KIND_HOST_CALL);
  const int64_t untraced = critical.chain.TimeOf(v1::PATH_PART_KIND_UNTRACED_HOST_WORK);
  const int64_t launches = critical.chain.TimeOf(v1::PATH_PART_KIND_LAUNCH_OVERHEAD);
  Observation seen = OfPart(critical, calls + untraced + launches);
  seen.detail += fmt::format(": {} in calls, {} outside any, and {} of launch overhead", Ns(calls),
                             Ns(untraced), Ns(launches));
  if (launches > calls + untraced) {
    seen.fix = "Give the device fewer and larger commands, or give the next before the last ends.";
  } else if (untraced > 4 * calls) {
    seen.fix =
        "See what the host does outside its calls, and do that before the device's work or "
        "beside it. A user range around it shows it on the timeline.";
  }
  seen.spot = SpotOfLongest(facts, calls > untraced ? v1::PATH_PART_KIND_HOST_CALL
                                                    : v1::PATH_PART_KIND_UNTRACED_HOST_WORK);
  return {seen};
}

Observations ObserveLaunchOverhead(const Facts& facts, const CriticalPath& critical) {
  return ForEachKernel(
      critical, [&](const path::Resource& kernel, path::Index place) -> Observation {
        if (!kernel.is_timed_by_device && !kernel.counted_overhead)
          return {.detail =
                      "Without a device trace or counters, the overhead cannot be told from the "
                      "kernel's own time."};
        const int64_t ns = critical.chain.TimeOf(v1::PATH_PART_KIND_LAUNCH_OVERHEAD, kernel.name);
        Observation seen = OfPart(critical, ns);
        seen.detail += fmt::format(", which is about {} for each of {}", Ns(ns / kernel.commands),
                                   Counted(kernel.commands, "run"));
        if (kernel.commands == 1) seen.excuse = "a single run cannot be merged";
        seen.spot = SpotOfLongest(facts, v1::PATH_PART_KIND_LAUNCH_OVERHEAD, place);
        return seen;
      });
}

Observations ObserveQueuedRuns(const Facts& /*facts*/, const CriticalPath& critical) {
  std::vector<int64_t> queued(critical.program.resources.size());
  for (const path::Command& command : critical.program.commands)
    queued[command.resource] += command.submit < command.server_free ? 1 : 0;
  return ForEachKernel(
      critical, [&](const path::Resource& kernel, path::Index place) -> Observation {
        if (kernel.name.starts_with('('))
          return {.detail = "The trace does not name the kernel, so its units are unknown."};
        return {
            .actual =
                100 * static_cast<double>(queued[place]) / static_cast<double>(kernel.commands),
            .detail = fmt::format("{} of {} waited, with {}", Grouped(queued[place]),
                                  Counted(kernel.commands, "run"), Counted(kernel.servers, "unit")),
            .excuse = 10 * critical.chain.TimeOf(v1::PATH_PART_KIND_KERNEL, kernel.name) <
                              critical.chain.length
                          ? "the kernel is under a tenth of the critical path"
                          : "",
            .max_gain_ms = static_cast<double>(critical.chain.length) / kNsPerMs};
      });
}

}  // namespace

std::span<const Rule> BoundRules() {
  using enum v1::Operator;
  static constexpr Rule kRules[] = {
      {.id = "KERNEL_BOUND",
       .title = "A kernel's share of the critical path",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 20,
       .fix =
           "Make the kernel faster: see that its main loop is pipelined with an II of 1, then do "
           "more in each cycle. "
           "`fabscope what-if` shows what a speed-up would win.",
       .lacking = kLacksPath,
       .needs = Capture::kHostCalls,
       .observe = OnPath<ObserveKernelShares>,
       .remedy = Remedy::kFasterKernel},
      {.id = "TRANSFER_BOUND",
       .title = "The transfers' share of the critical path",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 30,
       .fix =
           "Move less data, keep it on the device between runs, or move it while the kernels work.",
       .lacking = kLacksPath,
       .needs = Capture::kHostCalls,
       .observe = OnPath<ObserveTransferShare>,
       .remedy = Remedy::kFasterTransfers},
      {.id = "HOST_BOUND",
       .title = "The host's share of the critical path",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 30,
       .fix = "Make fewer calls, and do the host's own work before the device's or beside it. "
              "`fabscope critical-path` lists the calls.",
       .lacking = kLacksPath,
       .needs = Capture::kHostCalls,
       .observe = OnPath<ObserveHostShare>,
       .remedy = Remedy::kFasterHost},
      {.id = "LAUNCH_OVERHEAD",
       .title = "Launch overhead's share of the critical path",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 10,
       .fix = "Do more work in each run, or start the next run before waiting for the last.",
       .lacking = kLacksPath,
       .needs = Capture::kHostCalls,
       .observe = OnPath<ObserveLaunchOverhead>,
       .remedy = Remedy::kFewerLaunches},
      {.id = "QUEUED_ENQUEUES",
       .title = "Runs that wait for a compute unit",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 50,
       .fix = "Link a further unit with `v++ --connectivity.nk`, and give it memory of its own: "
              "units that contend for one may win nothing.",
       .lacking = kLacksPath,
       .needs = Capture::kHostCalls,
       .observe = OnPath<ObserveQueuedRuns>,
       .remedy = Remedy::kFurtherUnit},
  };
  return kRules;
}

}  // namespace fabscope::guidance
