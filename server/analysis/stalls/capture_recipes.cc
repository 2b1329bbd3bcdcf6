#include "server/analysis/stalls/capture_recipes.h"

#include <bit>

#include <fmt/format.h>

#include "present/figures.h"
#include "server/catalog/capture_advice.h"

namespace fabscope::stalls {
namespace {

constexpr int64_t kDefaultBufferBytes = 8 << 20;
constexpr int64_t kMaxBufferBytes = int64_t{1} << 40;

v1::CaptureRecipe& AddRecipe(v1::TriggerKind kind, int64_t value, std::string_view place,
                             const std::vector<std::string>& lines, v1::CapturePlan& plan) {
  v1::CaptureRecipe& recipe = *plan.add_recipes();
  recipe.mutable_delay()->set_kind(kind);
  recipe.mutable_delay()->set_value(value);
  if (kind == v1::TRIGGER_KIND_TIME) recipe.mutable_delay()->set_unit(v1::TIME_UNIT_CYCLES);
  recipe.set_place(std::string(place));
  recipe.mutable_lines()->Add(lines.begin(), lines.end());
  recipe.set_text(fmt::format("To capture iteration {}, start {}.", plan.target_iteration(),
                              value == 0 ? "at once" : TriggerText(recipe.delay())));
  return recipe;
}

void AddRecipesOfXrt(const Profile& profile, int64_t start_cycles, int64_t bytes,
                     v1::CapturePlan& plan) {
  plan.add_notes(
      "Put these lines into the sections that xrt.ini has already: XRT ignores a whole file in "
      "which a section or key stands twice.");
  const std::optional<XrtRelease> release = RuntimeRelease(profile.environment());
  AddRecipe(v1::TRIGGER_KIND_TIME, start_cycles, "xrt.ini",
            IniLines(DelayedTraceSettings("time", start_cycles, bytes, release)), plan)
      .add_needs(
          "No rebuild. The time is in cycles of each core's own running, and holds as long as the "
          "input arrives as it did in this run.");
  const std::vector<std::string> lines =
      IniLines(DelayedTraceSettings("iteration", plan.target_iteration(), bytes, release));
  if (lines.empty()) return;
  v1::CaptureRecipe& by_iteration =
      AddRecipe(v1::TRIGGER_KIND_ITERATION, plan.target_iteration(), "xrt.ini", lines, plan);
  if (!profile.array().counts_iterations())
    by_iteration.add_needs(
        "Recompile the graph with --graph-iterator-event, repackage, and write a new SD card "
        "image.");
  by_iteration.add_needs(
      "A tile has only one event0(), which this counts: take any out of the kernels.");
  if (profile.array().counts_iterations()) plan.mutable_recipes()->SwapElements(0, 1);
}

// The design sets its trace up itself, and xrt.ini has no say.
void AddRecipesOfMlirAie(int64_t start_cycles, int64_t bytes, v1::CapturePlan& plan) {
  if (plan.has_iterations_in_buffer()) {
    const auto buffers = std::bit_ceil(
        static_cast<uint64_t>(plan.target_iteration() / plan.iterations_in_buffer() + 1));
    constexpr double kLargestHandyBytes = 1 << 30;
    if (const double whole = static_cast<double>(buffers) * static_cast<double>(bytes);
        buffers > 1 && whole <= kLargestHandyBytes) {
      plan.add_notes(fmt::format(
          "The simplest is to trace from the start: a trace_size of {:.0f} in the design's "
          "enable_trace or configure_packet_tracing_aie2, and on the host, reaches iteration {}.",
          whole, plan.target_iteration()));
    }
  }
  const auto lines = [bytes](std::string_view event) {
    return std::vector{fmt::format("aie.trace.start event=<\"{}\">", event),
                       fmt::format("aie.trace.host_config {{buffer_size = {} : i32}}", bytes)};
  };
  constexpr const char* kWhere =
      "The first line goes into the core's aie.trace, and the second into the runtime sequence. "
      "Releases before March 2026 take the event in the register Trace_Control0. Rebuild.";
  v1::CaptureRecipe& by_time =
      AddRecipe(v1::TRIGGER_KIND_TIME, start_cycles, "the design", lines("PERF_CNT_0"), plan);
  by_time.add_needs(fmt::format(
      "In the runtime sequence, clear the core's performance counter 0, set its event value to {}, "
      "and start it.",
      start_cycles));
  by_time.add_needs(kWhere);
  v1::CaptureRecipe& by_kernel = AddRecipe(v1::TRIGGER_KIND_ITERATION, plan.target_iteration(),
                                           "the design", lines("INSTR_EVENT_0"), plan);
  by_kernel.add_needs(
      fmt::format("Count the calls in the kernel, and call event0() only from call {} on.",
                  plan.target_iteration()));
  by_kernel.add_needs(kWhere);
}

}  // namespace

void AddRecipes(const Profile& profile, int64_t start_cycles, int64_t buffer_factor,
                v1::CapturePlan& plan) {
  const stored::v1::Array& array = profile.array();
  const int64_t known_bytes = std::max(array.total_buffer_bytes(), array.buffer_bytes());
  const int64_t present =
      std::min(known_bytes > 0 ? known_bytes : kDefaultBufferBytes, kMaxBufferBytes);
  const int64_t bytes = std::min(present * buffer_factor, kMaxBufferBytes);
  if (FlowOf(profile) == Flow::kMlirAie) return AddRecipesOfMlirAie(start_cycles, bytes, plan);
  AddRecipesOfXrt(profile, start_cycles, bytes, plan);
}

}  // namespace fabscope::stalls
