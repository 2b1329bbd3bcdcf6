// Rules on the cores of an AI Engine. Where there is a trace, they go by its steady state.
#include <fmt/format.h>

#include "base/enum_words.h"
#include "server/analysis/guidance/rule.h"
#include "server/analysis/stalls/pace_text.h"
#include "server/catalog/aie.h"

namespace fabscope::guidance {
namespace {

std::string KernelOrIt(const std::string& kernel) { return kernel.empty() ? "it" : kernel; }

std::optional<double> MsOfCycles(const Facts& facts, double cycles) {
  const double mhz = facts.profile.array().clock_mhz();
  return mhz > 0 ? std::optional(cycles / mhz / 1000) : std::nullopt;
}

Observation OfStalls(const Facts& facts, const std::string& kernel, v1::StallKind kind, double pct,
                     double cycles) {
  Observation seen{.actual = pct,
                   .detail = fmt::format("{} stalls on {} for {}", KernelOrIt(kernel), WordOf(kind),
                                         stalls::CyclesText(cycles, facts.profile.array())),
                   .max_gain_ms = MsOfCycles(facts, cycles)};
  if (facts.diagnosis && facts.diagnosis->hung())
    seen.excuse = "the run hangs, which AIE_HANG reports";
  if (kind == v1::STALL_KIND_MEMORY)
    seen.fix = "Put the buffers that the kernel uses together into different banks.";
  return seen;
}

// Counters have no times, and so no steady state.
Observations ObserveCountedStalls(const Facts& facts) {
  Observations all;
  for (const RowView& row : RowsOf(facts.profile.reported_tables(), table_id::kTiles)) {
    Observation seen;
    for (const auto& [kind, activity] : kStallKinds) {
      const std::optional<double> share = row.Number(WordOf(kind) + "_stall_pct");
      if (share > seen.actual)
        seen = OfStalls(facts, row.Text(column_id::kKernel), kind, *share,
                        row.Number(WordOf(kind) + "_stall_cycles").value_or(0));
    }
    seen.subject = row.Text(column_id::kTile);
    if (seen.actual) all.push_back(std::move(seen));
  }
  return all;
}

Observations ObserveTileStalls(const Facts& facts) {
  if (facts.cores.empty()) return ObserveCountedStalls(facts);
  const GraphRoutes routes(facts.profile.array().graph());
  stalls::WorkByTile traced;
  for (const auto& [core, work] : facts.cores) traced[KeyOf(core.longest->tile())] = &work;
  Observations all;
  for (const auto& [core, work] : facts.cores) {
    Observation seen{.detail = "It never got to work, so it has no steady state."};
    for (const auto& [kind, activity] : kStallKinds) {
      if (!(work.StalledPct(kind) > seen.actual)) continue;
      seen = OfStalls(facts, core.longest->kernel(), kind, *work.StalledPct(kind),
                      static_cast<double>(work.unpaused_cycles.at(kind)));
      seen.detail += " of its steady state";
      seen.spot = facts.SpotOf({work.steady_start, work.steady_end}, core.TrackOf(activity)->id());
      if (kind != v1::STALL_KIND_LOCK) continue;
      seen.detail += stalls::MainWaitText(routes, work);
      seen.fix = stalls::FixOfMainWait(routes, work, traced);
    }
    if (seen.fix.empty() && facts.diagnosis && facts.diagnosis->bottleneck().empty())
      seen.fix = "Find what it waits for: `fabscope stalls` says what the trace shows of that.";
    seen.subject = TextOf(KeyOf(core.longest->tile()));
    if (!work.stalled_cycles.empty()) all.push_back(std::move(seen));
  }
  return all;
}

Observations ObserveVectorUse(const Facts& facts) {
  Observations all;
  for (const auto& [core, work] : facts.cores) {
    if (!work.vector_pct) continue;
    const std::string none = stalls::NoVectorText(work);
    Observation& seen = all.emplace_back(Observation{
        .subject = TextOf(KeyOf(core.longest->tile())),
        .actual = none.empty() ? *work.vector_pct : 0,
        .detail = fmt::format(
            "{} takes {}{}", core.longest->kernel().empty() ? "its kernel" : core.longest->kernel(),
            stalls::CyclesText(*work.iterations.KernelCycles(), facts.profile.array()),
            none.empty() ? "" : " and " + none),
        .max_gain_ms = MsOfCycles(facts, static_cast<double>(work.kernel_cycles))});
    if (4 * work.kernel_cycles < work.working_cycles())
      seen.excuse = "the kernel takes under a quarter of the core's steady state";
    const KernelCall& call = work.iterations.calls.front();
    seen.spot = facts.SpotOf({call.start, call.end}, core.TrackOf("INSTR_VECTOR")->id());
  }
  return all;
}

Observations ObserveHang(const Facts& facts) {
  if (!facts.diagnosis || facts.diagnosis->verdict() == v1::VERDICT_UNKNOWN) return {};
  const v1::Diagnosis& diagnosis = *facts.diagnosis;
  Observation seen{"", diagnosis.hung() ? 1 : 0, diagnosis.text()};
  if (!diagnosis.fix().empty()) seen.detail += " " + diagnosis.fix();
  if (!diagnosis.stalled_path().empty()) {
    seen.spot = facts.LongestSpan([&](const v1::Track& track) {
      return track.has_tile() && KeyOf(track.tile()) == KeyOf(diagnosis.stalled_path(0).tile());
    });
  }
  return {seen};
}

}  // namespace

std::span<const Rule> ArrayRules() {
  using enum v1::Operator;
  static constexpr Rule kRules[] = {
      {.id = "AIE_HANG",
       .title = "Hang of the AI Engine",
       .met_if = OPERATOR_AT_MOST,
       .threshold = 0,
       .fix = "`fabscope stalls` shows who waits for whom.",
       .lacking = "The run has no AI Engine trace or status that could tell.",
       .observe = ObserveHang},
      {.id = "TILE_STALLS",
       .title = "A core's greatest kind of stall",
       .unit = "%",
       .met_if = OPERATOR_BELOW,
       .threshold = 20,
       .fix =
           "Speed up the bottleneck that `fabscope stalls` names, or deepen the FIFOs and buffers "
           "between.",
       .lacking = "No core's stalls are known.",
       .needs = Capture::kCoreStalls,
       .observe = ObserveTileStalls},
      {.id = "VECTOR_USE",
       .title = "A kernel's share of vector arithmetic",
       .unit = "%",
       .met_if = OPERATOR_AT_LEAST,
       .threshold = 10,
       .fix = "Compute on vectors with the AIE API, and let the compiler pipeline the inner loop.",
       .lacking =
           "This needs a trace of INSTR_VECTOR, and a kernel that calls event0() and event1().",
       .observe = ObserveVectorUse},
  };
  return kRules;
}

}  // namespace fabscope::guidance
