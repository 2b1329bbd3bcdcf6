#include "server/analysis/stalls/capture_plan.h"

#include <bit>
#include <cmath>

#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/stalls/capture_recipes.h"
#include "server/analysis/trace/core_work.h"
#include "server/analysis/trace/rounds.h"
#include "server/analysis/trace/trigger.h"
#include "server/catalog/capture_advice.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::stalls {
namespace {

constexpr int64_t kMaxIteration = 1'000'000'000;
constexpr double kSteadyTolerance = 0.1;

// The index of the first start from which the rounds stay near those of the later half, but for a
// few.
size_t FirstSteady(const std::vector<int64_t>& starts, size_t round_length) {
  const std::vector<int64_t> rounds = Differences(starts, round_length);
  const double usual = *MiddleOf({rounds.begin() + std::ssize(rounds) / 2, rounds.end()});
  size_t first = rounds.size() - 1;
  size_t outliers = 0;
  for (size_t i = rounds.size(); i-- > 0;) {
    const bool is_near =
        std::abs(static_cast<double>(rounds[i]) - usual) <= kSteadyTolerance * usual;
    outliers += static_cast<size_t>(!is_near);
    if (is_near && 10 * outliers <= rounds.size() - i) first = i;
  }
  return first;
}

std::string_view HowToGetIterations(const stored::v1::Array& array, size_t seen) {
  if (seen > 0) return "capture more with a larger buffer";
  // None of XRT's metric sets traces event0().
  if (array.total_buffer_bytes() > 0)
    return "delay the capture by hand, with a start time in xrt.ini";
  return "add event0() to a kernel, and trace that event";
}

}  // namespace

absl::StatusOr<v1::CapturePlan> PlanNextCapture(const TraceReader& reader,
                                                const v1::PlanCaptureRequest& request) {
  if (std::min(request.iteration(), request.iteration_count()) < 0 ||
      std::max(request.iteration(), request.iteration_count()) > kMaxIteration) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "iterations count from 1 to {}", kMaxIteration);
  }
  const Profile& profile = reader.profile();
  v1::CapturePlan plan;
  CoreWork work;
  const Iterations& iterations = work.iterations;
  int64_t origin = 0;
  for (const auto& [tile, core] : CoresOf(profile)) {
    ASSIGN_OR_RETURN(CoreWork found, WorkOf(reader, core));
    if (found.iterations.starts.size() <= iterations.starts.size()) continue;
    work = std::move(found);
    *plan.mutable_tile() = core.longest->tile();
    ASSIGN_OR_RETURN(origin, StartOf(reader, core));
  }
  const std::vector<int64_t>& starts = iterations.starts;
  if (CoresOf(profile).empty()) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "a plan needs a trace of a core, and this run has none. {}",
                AdviceOnCapture(profile, Capture::kCoreStalls));
  }
  if (starts.size() < 3) {
    return Fail(v1::ERROR_REASON_NO_DATA,
                "a plan needs a trace of at least three iterations, marked by event0() or by "
                "calls, and this has {}; {}",
                starts.size(), HowToGetIterations(profile.array(), starts.size()));
  }
  const std::vector<int64_t> unpaused = UnpausedStarts(work);
  const size_t steady = FirstSteady(unpaused, work.round_length);
  // Over whole rounds only.
  const size_t measured = (starts.size() - 1 - steady) / work.round_length * work.round_length;
  const double period = static_cast<double>(unpaused[steady + measured] - unpaused[steady]) /
                        static_cast<double>(measured);
  ASSIGN_OR_RETURN(const Skipped before, SkippedByDelay(reader));
  if (!before.iterations || !before.cycles) return UnknownDelay();
  const int64_t skipped = *before.iterations;
  if (profile.environment().has_delay())
    plan.add_notes(
        "This capture was itself delayed, so what came before it is estimated from its period.");
  if (iterations.from_calls)
    plan.add_notes("The kernel has no event0(), so its iterations are inferred from calls.");
  if (work.round_length > 1) {
    plan.add_notes(fmt::format(
        "Its iterations differ, and repeat in rounds of {} that take {}.", work.round_length,
        DurationText(period * static_cast<double>(work.round_length), v1::TIME_UNIT_CYCLES)));
  }
  if (!work.pauses.empty()) {
    plan.add_notes(fmt::format(
        "The mean leaves out {} of pauses. If those recur, later iterations start later.",
        DurationText(static_cast<double>(work.paused_cycles), v1::TIME_UNIT_CYCLES)));
  }
  if (FindDiagnostic(profile, kLostEvents) != nullptr)
    plan.add_notes("The trace lost events, so its counts and times may be too low.");
  plan.set_round_iterations(static_cast<int64_t>(work.round_length));
  plan.set_iterations_seen(std::ssize(starts));
  plan.set_period_cycles(period);
  plan.set_steady_from_iteration(skipped + static_cast<int64_t>(steady) + 1);
  plan.set_target_iteration(request.iteration() > 0 ? request.iteration()
                                                    : plan.steady_from_iteration());

  const stored::v1::Array& array = profile.array();
  const int64_t wanted = std::max<int64_t>(request.iteration_count(), 1);
  int64_t buffer_factor = 1;
  int64_t lead = 1;
  if (array.buffer_bytes() > 0 && array.trace_bytes() > 0) {
    const double fill = array.buffer_full() ? 1
                                            : static_cast<double>(array.trace_bytes()) /
                                                  static_cast<double>(array.buffer_bytes());
    const int64_t holds =
        std::max<int64_t>(static_cast<int64_t>(static_cast<double>(starts.size() - 1) / fill), 1);
    plan.set_iterations_in_buffer(holds);
    buffer_factor = static_cast<int64_t>(std::min<uint64_t>(
        std::bit_ceil(static_cast<uint64_t>((wanted + 1) / holds + 1)), 1 << 16));
    // The period is only an estimate, so the wanted iterations go in the middle of the buffer.
    lead = request.iteration() > 0 ? std::max<int64_t>((holds * buffer_factor - wanted) / 2, 1) : 0;
  } else {
    plan.add_notes("The files do not show how many iterations a trace buffer holds.");
  }
  const int64_t index = plan.target_iteration() - 1 - skipped;
  // From the nearest traced iteration that has the same place in its round.
  const auto round = static_cast<int64_t>(work.round_length);
  const int64_t last = std::ssize(starts) - 1;
  const int64_t nearest = index > last ? index - (index - last + round - 1) / round * round
                                       : std::max<int64_t>(index, 0);
  const double target =
      static_cast<double>(starts[nearest]) + static_cast<double>(index - nearest) * period;
  const auto whole = [](double cycles) { return std::llround(std::clamp(cycles, 0.0, 1e18)); };
  plan.set_target_start_cycle(whole(target));
  AddRecipes(profile,
             whole(target + static_cast<double>(*before.cycles - origin) -
                   static_cast<double>(lead) * period),
             buffer_factor, plan);
  return plan;
}

}  // namespace fabscope::stalls
