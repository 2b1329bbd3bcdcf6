// In a pipeline, every stage but the slowest spends time waiting for a neighbour.
#include "base/status.h"
#include "server/analysis/stalls/diagnosis.h"

namespace fabscope::stalls {
namespace {

constexpr double kRarelyWaitsPct = 25;
constexpr double kClearLeadPct = 10;

// Of the time in which it ran, leaving out a last wait for work that never came. Nothing if not
// traced.
absl::StatusOr<std::optional<double>> WaitingPct(const TraceReader& reader, const Core& core) {
  int64_t running = TracedCycles(*core.longest, {});
  if (const v1::Track* active = core.TrackOf(v1::ACTIVITY_ACTIVE)) {
    ASSIGN_OR_RETURN(const EventFigures figures, FiguresOf(reader, *active));
    running = figures.cycles;
  }
  std::optional<int64_t> waiting;
  for (const auto& [kind, activity] : kStallKinds) {
    if (kind == v1::STALL_KIND_MEMORY || core.TrackOf(activity) == nullptr) continue;
    ASSIGN_OR_RETURN(const EventFigures figures, FiguresOf(reader, *core.TrackOf(activity)));
    waiting = waiting.value_or(0) + figures.cycles - figures.unfinished;
    running -= figures.unfinished;
  }
  if (!waiting || running <= 0) return std::nullopt;
  return 100 * static_cast<double>(*waiting) / static_cast<double>(running);
}

}  // namespace

absl::Status AddBottleneck(const TraceReader& reader, const ArrayState& state,
                           const WaitFinder& finder, v1::Diagnosis& diagnosis) {
  std::vector<std::pair<double, TileKey>> shares;
  for (const auto& [tile, core] : state.cores()) {
    ASSIGN_OR_RETURN(const std::optional<double> share, WaitingPct(reader, core));
    if (share) shares.emplace_back(*share, tile);
  }
  if (shares.empty()) return absl::OkStatus();
  const auto [least, most] = std::ranges::minmax(shares);
  if (least.first > kRarelyWaitsPct) {
    diagnosis.set_text(fmt::format(
        "{} Even the busiest traced core waits {:.0f} % of its running time, so something else "
        "sets the pace: the data's source or sink, or a core that is not traced.",
        diagnosis.text(), least.first));
  } else if (most.first > least.first + kClearLeadPct) {
    diagnosis.set_bottleneck(finder.NameOf(least.second));
    diagnosis.set_text(
        fmt::format("{} The others wait for {}, which waits {:.0f} % of its running time where "
                    "they wait up to {:.0f} %.",
                    diagnosis.text(), diagnosis.bottleneck(), least.first, most.first));
    if (diagnosis.fix().empty())
      diagnosis.set_fix(
          fmt::format("Speed up {}, or spread its work over more tiles.", diagnosis.bottleneck()));
    diagnosis.add_inferred("The bottleneck is taken to be the core that waits least.");
  }
  return absl::OkStatus();
}

}  // namespace fabscope::stalls
