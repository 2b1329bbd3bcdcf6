#include "server/analysis/stalls/capture_plan.h"

#include <bit>
#include <cmath>

#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/trace/cores.h"
#include "server/analysis/trace/trigger.h"
#include "server/catalog/capture_advice.h"

namespace fabscope::stalls {
namespace {

constexpr int64_t kMaxIteration = 1'000'000'000;
constexpr int64_t kDefaultBufferBytes = 8 << 20;
constexpr int64_t kMaxBufferBytes = int64_t{1} << 40;
constexpr double kSteadyTolerance = 0.1;

// The index of the first start from which the periods stay near that of the later half, but for a
// few.
size_t FirstSteady(const std::vector<int64_t>& starts) {
  const double period =
      *Iterations{{starts.begin() + (std::ssize(starts) - 1) / 2, starts.end()}}.Period();
  size_t first = starts.size() - 2;
  size_t outliers = 0;
  for (size_t i = starts.size() - 1; i-- > 0;) {
    const bool is_near = std::abs(static_cast<double>(starts[i + 1] - starts[i]) - period) <=
                         kSteadyTolerance * period;
    outliers += static_cast<size_t>(!is_near);
    if (is_near && 10 * outliers <= starts.size() - 1 - i) first = i;
  }
  return first;
}

void AddRecipes(const Profile& profile, int64_t start_cycles, int64_t buffer_factor,
                v1::CapturePlan& plan) {
  const stored::v1::Array& array = profile.array();
  const int64_t known_bytes = std::max(array.total_buffer_bytes(), array.buffer_bytes());
  const int64_t bytes =
      std::min(std::min(known_bytes > 0 ? known_bytes : kDefaultBufferBytes, kMaxBufferBytes) *
                   buffer_factor,
               kMaxBufferBytes);
  if (FlowOf(profile) == Flow::kMlirAie)
    plan.add_notes(
        "This trace is not XRT's, and xrt.ini does not steer one that the design sets up itself: "
        "there, give the buffer the size below, or start the trace from the kernel.");
  plan.add_notes(
      "Put these lines into the sections that xrt.ini has already: XRT ignores a whole file in "
      "which a section or key stands twice.");
  const std::optional<XrtRelease> release = RuntimeRelease(profile.environment());
  const auto add = [&](v1::TriggerKind kind, int64_t value,
                       std::string_view type) -> v1::CaptureRecipe& {
    v1::CaptureRecipe& recipe = *plan.add_recipes();
    recipe.mutable_delay()->set_kind(kind);
    recipe.mutable_delay()->set_value(value);
    for (std::string& line : IniLines(DelayedTraceSettings(type, value, bytes, release)))
      recipe.add_lines(std::move(line));
    return recipe;
  };
  v1::CaptureRecipe& by_time = add(v1::TRIGGER_KIND_TIME, start_cycles, "time");
  by_time.mutable_delay()->set_unit(v1::TIME_UNIT_CYCLES);
  by_time.add_needs(
      "No rebuild. The time is in cycles of each core's own running, and holds as long as the "
      "input arrives as it did in this run.");
  v1::CaptureRecipe& by_iteration =
      add(v1::TRIGGER_KIND_ITERATION, plan.target_iteration(), "iteration");
  if (!array.counts_iterations() && FlowOf(profile) != Flow::kMlirAie)
    by_iteration.add_needs(
        "Recompile the graph with --graph-iterator-event, repackage, and write a new SD card "
        "image.");
  by_iteration.add_needs(
      "A tile has only one event0(), which this counts: take any out of the kernels.");
  if (by_iteration.lines().empty()) {
    plan.mutable_recipes()->RemoveLast();
  } else if (array.counts_iterations()) {
    plan.mutable_recipes()->SwapElements(0, 1);
  }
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
  Iterations iterations;
  int64_t origin = 0;
  for (const auto& [tile, core] : CoresOf(profile)) {
    ASSIGN_OR_RETURN(Iterations found, IterationsOf(reader, core));
    if (found.starts.size() <= iterations.starts.size()) continue;
    iterations = std::move(found);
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
  const size_t steady = FirstSteady(starts);
  const double period = static_cast<double>(starts.back() - starts[steady]) /
                        static_cast<double>(starts.size() - 1 - steady);
  ASSIGN_OR_RETURN(const Skipped before, SkippedByDelay(reader));
  if (!before.iterations || !before.cycles) return UnknownDelay();
  const int64_t skipped = *before.iterations;
  if (profile.environment().has_delay())
    plan.add_notes(
        "This capture was itself delayed, so what came before it is estimated from its period.");
  if (iterations.from_calls)
    plan.add_notes("The kernel has no event0(), so its iterations are inferred from calls.");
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
  const int64_t nearest = std::clamp<int64_t>(index, 0, std::ssize(starts) - 1);
  const double start = static_cast<double>(*before.cycles + starts[nearest] - origin) +
                       static_cast<double>(index - nearest - lead) * period;
  AddRecipes(profile, std::llround(std::clamp(start, 0.0, 1e18)), buffer_factor, plan);
  for (v1::CaptureRecipe& recipe : *plan.mutable_recipes()) {
    recipe.set_text(
        fmt::format("To capture iteration {}, start {}.", plan.target_iteration(),
                    recipe.delay().value() == 0 ? "at once" : TriggerText(recipe.delay())));
  }
  return plan;
}

}  // namespace fabscope::stalls
