// In a pipeline, every stage but the slowest spends time waiting for a neighbour.
#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"
#include "server/analysis/stalls/diagnosis.h"
#include "server/analysis/stalls/pace_text.h"

namespace fabscope::stalls {
namespace {

constexpr double kClearLeadPct = 10;

// A last wait of so many rounds is not just one more of the usual.
constexpr double kRoundsOfLastingWait = 10;

struct WorkingCore {
  TileKey tile;
  CoreWork work;
  double waiting_pct = 0;
};

class PaceJudge {
 public:
  // `cores` are by their waiting, the least first.
  PaceJudge(const stored::v1::Array& array, WaitFinder& finder, std::vector<WorkingCore> cores,
            v1::Diagnosis& diagnosis)
      : array_(array), finder_(finder), cores_(std::move(cores)), diagnosis_(diagnosis) {
    for (const WorkingCore& core : cores_) works_[core.tile] = &core.work;
  }

  void Judge() {
    DoubtIfOutputIsLeft();
    const WorkingCore& busiest = cores_.front();
    if (busiest.waiting_pct > kRarelyWaitsPct) {
      BlameOutside(busiest);
    } else if (!BlameSlowestStage()) {
      DescribeBusyCores();
    }
    const auto paused = std::ranges::max_element(
        cores_, {}, [](const WorkingCore& core) { return core.work.paused_cycles; });
    if (!paused->work.pauses.empty()) DescribePauses(*paused);
    diagnosis_.add_inferred(
        "Shares are of each core's steady state, without start-up, pauses and the end.");
  }

 private:
  void Say(const std::string& sentence) { diagnosis_.set_text(diagnosis_.text() + " " + sentence); }
  std::string NameOf(const WorkingCore& core) const { return finder_.NameOf(core.tile); }

  std::string KernelOf(const WorkingCore& core) const {
    return (finder_.NodesOn(core.tile).empty() ? "the kernel of " : "") + NameOf(core);
  }

  // Cores loop on after their last data and then wait for more, which is harmless. But room runs
  // out only if a reader has stopped.
  void DoubtIfOutputIsLeft() {
    for (const WorkingCore& core : cores_) {
      for (const auto& [port, waits] : core.work.waits) {
        const auto cycles = static_cast<double>(waits.end);
        if (port == kUnknownPort || !finder_.routes().graph().ports(port).output() ||
            !core.work.round_cycles || cycles <= kRoundsOfLastingWait * *core.work.round_cycles)
          continue;
        diagnosis_.set_verdict(v1::VERDICT_UNKNOWN);
        diagnosis_.set_text(fmt::format(
            "After its last iteration, {} waits {} for {}. If more output was due, the run hangs "
            "because it is not read; the files cannot tell.",
            NameOf(core), CyclesText(cycles, array_), FifoWaitText(finder_.routes(), port)));
        return;
      }
    }
  }

  // Names the FIFO in the fix, and draws the way to its far end.
  void FollowMainWait(const WorkingCore& core) {
    if (core.work.MainPort() == kUnknownPort) return;
    if (diagnosis_.fix().empty())
      diagnosis_.set_fix(FixOfMainWait(finder_.routes(), core.work, works_));
    stored::v1::CoreState state;
    state.mutable_tile()->set_column(core.tile.first);
    state.mutable_tile()->set_row(core.tile.second);
    state.set_stall(v1::STALL_KIND_LOCK);
    state.set_port(core.work.MainPort());
    const std::vector<WaitEdge> edges = finder_.WaitsOf(state, /*even_in_passing=*/true);
    if (!edges.empty()) *diagnosis_.add_stalled_path() = edges.front().wait;
    diagnosis_.add_inferred(
        "A stall shows only the first FIFO that was missing; the next may be as late.");
  }

  void BlameOutside(const WorkingCore& busiest) {
    const std::string wait = MainWaitText(finder_.routes(), busiest.work);
    Say(fmt::format(
        "{} waits {} of its steady state{}.{}",
        cores_.size() > 1 ? fmt::format("Even the busiest traced core, {},", NameOf(busiest))
                          : "While it works, " + NameOf(busiest),
        ShareText(busiest.waiting_pct), wait,
        wait.empty() ? " So something else sets the pace: the data's source or sink, or a "
                       "core that is not traced."
                     : ""));
    FollowMainWait(busiest);
  }

  // Without a graph, cores whose kernels take equally long are taken to work side by side. A
  // stream's stalls lie within the kernel, and would make any two look equal.
  static bool AreEquals(const CoreWork& a, const CoreWork& b) {
    const std::optional<double> first = a.iterations.KernelCycles();
    const std::optional<double> second = b.iterations.KernelCycles();
    return first && second && std::abs(*first - *second) < *first / 10 &&
           2 * b.StalledPct(v1::STALL_KIND_LOCK).value_or(0) > b.WaitingPct();
  }

  // By core: whether it can be waiting for `stage`.
  std::vector<bool> HeldUpBy(const WorkingCore& stage) const {
    const GraphRoutes& routes = finder_.routes();
    const std::vector<int> own_nodes = finder_.NodesOn(stage.tile);
    std::vector<bool> joined(routes.graph().nodes_size());
    for (const int node : own_nodes)
      std::transform(joined.begin(), joined.end(), routes.JoinedTo(node).begin(), joined.begin(),
                     std::logical_or());
    const auto is_host = [&](const FarEnd& end) {
      return routes.NodeOf(end.port).kind() == v1::NODE_KIND_INTERFACE;
    };
    std::vector<bool> held_up;
    for (const WorkingCore& core : cores_) {
      const int port = core.work.MainPort();
      const bool may_wait = finder_.has_graph() && !own_nodes.empty()
                                ? std::ranges::any_of(finder_.NodesOn(core.tile),
                                                      [&](int node) { return joined[node]; })
                                : !AreEquals(stage.work, core.work);
      const bool waits_within =
          port == kUnknownPort || !std::ranges::all_of(routes.FarEnds(port), is_host);
      const bool is_slowed_by_sibling =
          std::ranges::count(own_nodes, SlowerSibling(routes, core.work, works_).value_or(-1)) > 0;
      held_up.push_back(((may_wait && waits_within) || is_slowed_by_sibling) &&
                        core.waiting_pct > stage.waiting_pct + kClearLeadPct);
    }
    return held_up;
  }

  bool BlameSlowestStage() {
    const WorkingCore& stage = cores_.front();
    const std::vector<bool> held_up = HeldUpBy(stage);
    const auto most = std::ranges::find(held_up.rbegin(), held_up.rend(), true);
    if (most == held_up.rend()) return false;
    const WorkingCore& victim = cores_[held_up.rend() - most - 1];
    diagnosis_.set_bottleneck(NameOf(stage));
    Say(fmt::format(
        "The others {}wait for {}, which waits {} of its steady state where they wait up to {}.",
        finder_.has_graph() ? "" : "probably ", NameOf(stage), ShareText(stage.waiting_pct),
        ShareText(victim.waiting_pct)));
    AdviseOnKernel(stage, KernelOf(stage));
    FollowMainWait(victim);
    diagnosis_.add_inferred("The bottleneck is taken to be the core that waits least.");
    return true;
  }

  void AdviseOnKernel(const WorkingCore& core, const std::string& name) {
    const std::string scalar = NoVectorText(core.work);
    const FunctionTime* function = MainScalarFunction(core.work);
    if (!scalar.empty()) Say(fmt::format("The kernel {}.", scalar));
    if (diagnosis_.fix().empty())
      diagnosis_.set_fix(fmt::format("{} {}, or spread the work over more tiles.",
                                     scalar.empty() ? "Speed up" : "Vectorise",
                                     function == nullptr ? name : function->name));
  }

  // Whether other cores of the graph run the same functions.
  bool HasEquals(const WorkingCore& core) const {
    const auto& nodes = finder_.routes().graph().nodes();
    return std::ranges::any_of(finder_.NodesOn(core.tile), [&](int node) {
      return !nodes[node].function().empty() &&
             std::ranges::count(nodes, nodes[node].function(), &v1::GraphNode::function) > 1;
    });
  }

  // No core is known to wait for another.
  void DescribeBusyCores() {
    const WorkingCore& idlest = cores_.back();
    if (idlest.waiting_pct > kClearLeadPct) {
      Say(fmt::format(
          "{} waits {} of its steady state{}.",
          cores_.size() > 1
              ? fmt::format("No traced core is seen to hold up another. {} waits most: it",
                            NameOf(idlest))
              : fmt::format("Its own work takes most of the time of {}, but it", NameOf(idlest)),
          ShareText(idlest.waiting_pct), MainWaitText(finder_.routes(), idlest.work)));
      FollowMainWait(idlest);
      if (!diagnosis_.fix().empty() && idlest.waiting_pct <= kRarelyWaitsPct) {
        diagnosis_.set_fix(
            fmt::format("{} That can win at most {}; the rest is the kernel's own work.",
                        diagnosis_.fix(), ShareText(idlest.waiting_pct)));
      }
      return;
    }
    if (cores_.size() > 1) {
      Say(fmt::format(
          "The cores' own work sets the pace: none waits more than {} of its steady state.",
          ShareText(idlest.waiting_pct)));
      return AdviseOnKernel(idlest, "their kernels");
    }
    const bool has_equals = HasEquals(idlest);
    if (!has_equals) diagnosis_.set_bottleneck(NameOf(idlest));
    Say(fmt::format("The work of {} sets {} pace: it waits only {} of its steady state.",
                    NameOf(idlest), has_equals ? "its" : "the", ShareText(idlest.waiting_pct)));
    AdviseOnKernel(idlest, KernelOf(idlest));
  }

  void DescribePauses(const WorkingCore& core) {
    const CoreWork& work = core.work;
    const int port = work.pauses.front().port;
    const bool is_one = work.pauses.size() == 1;
    Say(fmt::format(
        "That leaves out {} of {}, {} of the time{}. {} may lie between launches; if not, {} worth "
        "a look.",
        is_one ? "a pause" : Counted(std::ssize(work.pauses), "pause"),
        CyclesText(static_cast<double>(work.paused_cycles), array_),
        ShareText(100 * static_cast<double>(work.paused_cycles) /
                  static_cast<double>(work.steady_cycles())),
        is_one && port != kUnknownPort ? ", waiting for " + FifoWaitText(finder_.routes(), port)
                                       : "",
        is_one ? "It" : "They", is_one ? "it is" : "they are"));
  }

  const stored::v1::Array& array_;
  WaitFinder& finder_;
  std::vector<WorkingCore> cores_;
  WorkByTile works_;
  v1::Diagnosis& diagnosis_;
};

// It was never active, or only for a moment and without a wait, as when a graph runs no iteration.
bool HardlyRan(const Core& core, const CoreWork& work) {
  const v1::Track* active = core.TrackOf(v1::ACTIVITY_ACTIVE);
  if (active == nullptr || !work.iterations.starts.empty()) return false;
  return active->span_count() == 0 ||
         (work.WaitingPct() == 0 && work.steady_cycles() < work.startup_cycles + work.end_cycles);
}

// One short call shows no pace, and a core whose locks are not traced may be waiting on those.
bool ShowsItsPace(const Core& core, const CoreWork& work) {
  const bool is_one_short_call = work.iterations.starts.size() == 1 &&
                                 work.steady_cycles() < work.startup_cycles + work.end_cycles;
  const bool may_hide_waits =
      core.TrackOf(v1::ACTIVITY_LOCK_STALL) == nullptr && work.WaitingPct() <= kRarelyWaitsPct;
  return work.WaitingPct() && !is_one_short_call && !may_hide_waits && !HardlyRan(core, work);
}

}  // namespace

absl::Status AddBottleneck(const TraceReader& reader, const ArrayState& state, WaitFinder& finder,
                           v1::Diagnosis& diagnosis) {
  std::vector<WorkingCore> cores;
  for (const auto& [tile, core] : state.cores()) {
    ASSIGN_OR_RETURN(CoreWork work, WorkOf(reader, core));
    if (!ShowsItsPace(core, work)) {
      if (const std::string scalar = NoVectorText(work); !scalar.empty())
        diagnosis.add_observed(fmt::format("The kernel of tile {} {}.", TextOf(tile), scalar));
      continue;
    }
    const double waiting_pct = *work.WaitingPct();
    cores.push_back({tile, std::move(work), waiting_pct});
  }
  std::ranges::stable_sort(cores, {}, &WorkingCore::waiting_pct);
  if (!cores.empty())
    PaceJudge(reader.profile().array(), finder, std::move(cores), diagnosis).Judge();
  return absl::OkStatus();
}

}  // namespace fabscope::stalls
