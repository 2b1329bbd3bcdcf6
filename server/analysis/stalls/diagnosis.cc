#include "server/analysis/stalls/diagnosis.h"

#include <set>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "server/catalog/capture_advice.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope::stalls {
namespace {

constexpr size_t kMaxObservations = 20;

class Diagnoser {
 public:
  explicit Diagnoser(const TraceReader& reader)
      : reader_(reader),
        array_(reader.profile().array()),
        state_(reader),
        finder_(array_, state_) {}

  absl::StatusOr<v1::Diagnosis> Diagnose() && {
    RETURN_IF_ERROR(Observe());
    if (!ExplainHalt() && !ExplainCycle() && !ExplainChain()) ExplainWithoutCause();
    const v1::Verdict verdict = diagnosis_.verdict();
    // A healthy design waits for the outside most of the time, so one look at it proves nothing.
    const bool may_pass =
        state_.is_snapshot() && !array_.reported_stuck() &&
        (verdict == v1::VERDICT_STARVATION || verdict == v1::VERDICT_BACK_PRESSURE);
    diagnosis_.set_hung(verdict >= v1::VERDICT_DEADLOCK && verdict <= v1::VERDICT_STUCK &&
                        !may_pass);
    NoteWhatTheGraphLacks();
    if (array_.buffer_full() && !state_.is_snapshot())
      diagnosis_.add_inferred(
          "The trace buffer filled up, so this is the end of the trace and not of the run.");
    if (verdict == v1::VERDICT_NO_HANG || verdict == v1::VERDICT_WAITING_AT_END ||
        (verdict == v1::VERDICT_UNKNOWN && !is_any_known_))
      RETURN_IF_ERROR(AddBottleneck(reader_, state_, finder_, diagnosis_));
    RETURN_IF_ERROR(state_.status());
    return std::move(diagnosis_);
  }

 private:
  struct StalledCore {
    std::vector<WaitEdge> edges;
    // It has waited for longer than ever before, so it is not just between two iterations.
    bool is_settled = true;
    // Streams of a hardware trace end at different times, often within an ordinary stall. A VCD or
    // a dump, which names the stall's place, shows all cores at one moment.
    bool is_lasting = true;
    int64_t since = 0;
    int64_t until = kMaxTime;
  };

  void NoteWhatTheGraphLacks() {
    if (FindDiagnostic(reader_.profile(), kStaleDesign) != nullptr) return;
    if (!finder_.has_graph()) return diagnosis_.add_inferred(NoteOnMissingGraph(reader_.profile()));
    std::set<TileKey> strangers;
    for (const auto& [tile, core] : stalled_) strangers.insert(tile);
    for (const v1::GraphNode& node : array_.graph().nodes()) {
      if (node.has_tile()) strangers.erase(KeyOf(node.tile()));
    }
    if (!strangers.empty())
      diagnosis_.add_inferred(fmt::format(
          "The graph has no kernel on the stalled tile {}; it may be from another build.",
          TextOf(*strangers.begin())));
  }

  absl::Status Observe() {
    for (const TileKey& tile : state_.KnownTiles()) {
      const std::optional<stored::v1::CoreState> core = state_.CoreAt(tile);
      is_any_known_ = is_any_known_ || core.has_value();
      if (!core || core->stall() == v1::STALL_KIND_UNSPECIFIED) continue;
      StalledCore& stalled = stalled_[tile] = {finder_.WaitsOf(*core)};
      std::string text =
          fmt::format("Tile {} is in a {} stall{}", TextOf(tile), WordOf(core->stall()),
                      core->place().empty() ? "" : " on " + core->place());
      if (!state_.is_snapshot()) {
        ASSIGN_OR_RETURN(const int64_t cycles, WeighLastStall(state_.cores().at(tile), stalled));
        stalled.is_lasting = stalled.is_settled || !core->place().empty();
        text += fmt::format(" for the last {} cycles", cycles);
      }
      if (core->has_port()) text += ", waiting for " + FifoWaitText(finder_.routes(), core->port());
      if (stalled_.size() <= kMaxObservations) diagnosis_.add_observed(text + ".");
    }
    if (array_.reported_stuck()) diagnosis_.add_observed("The runtime reported stuck cores.");
    return absl::OkStatus();
  }

  // Returns its length.
  absl::StatusOr<int64_t> WeighLastStall(const Core& core, StalledCore& stalled) {
    EventFigures all;
    for (const auto& [kind, activity] : kStallKinds) {
      if (core.TrackOf(activity) == nullptr) continue;
      ASSIGN_OR_RETURN(const EventFigures figures, FiguresOf(reader_, *core.TrackOf(activity)));
      if (figures.unfinished > all.unfinished) {
        all.unfinished = figures.unfinished;
        stalled.until = core.TrackOf(activity)->traced().end();
        stalled.since = stalled.until - figures.unfinished;
      }
      all.longest_finished = std::max(all.longest_finished, figures.longest_finished);
      all.count += figures.count;
    }
    ASSIGN_OR_RETURN(const Iterations iterations, IterationsOf(reader_, core));
    stalled.is_settled = all.unfinished > all.longest_finished;
    const bool has_worked = !iterations.calls.empty() || iterations.starts.size() > 1 ||
                            (iterations.starts.empty() && all.count > 2);
    if (!has_worked) ++cores_that_never_worked_;
    return all.unfinished;
  }

  const StalledCore* Awaited(const WaitEdge& edge) const {
    const auto found =
        edge.awaited->has_tile() ? stalled_.find(KeyOf(edge.awaited->tile())) : stalled_.end();
    return found == stalled_.end() ? nullptr : &found->second;
  }

  // Empty if there is none.
  std::vector<const WaitEdge*> FindCycle(bool only_known_ports) const {
    std::set<const StalledCore*> visited;
    for (const auto& [tile, root] : stalled_) {
      // Each core on the path, and how many of its edges were tried.
      std::vector<std::pair<const StalledCore*, size_t>> path;
      if (visited.insert(&root).second) path.emplace_back(&root, 0);
      while (!path.empty()) {
        auto& [core, tried] = path.back();
        if (tried == core->edges.size()) {
          path.pop_back();
          continue;
        }
        const WaitEdge& edge = core->edges[tried++];
        const StalledCore* next = only_known_ports && !edge.port_is_known ? nullptr : Awaited(edge);
        std::vector<const WaitEdge*> cycle;
        for (auto step = std::ranges::find_if(
                 path, [&](const auto& on_path) { return on_path.first == next; });
             step != path.end(); ++step) {
          cycle.push_back(&step->first->edges[step->second - 1]);
        }
        if (!cycle.empty()) return cycle;
        if (next != nullptr && visited.insert(next).second) path.emplace_back(next, 0);
      }
    }
    return {};
  }

  // `waits` lead from one to the next. Victims are the cores that wait for any of their waiters.
  void Conclude(v1::Verdict verdict, std::string_view title,
                const std::vector<const WaitEdge*>& waits) {
    diagnosis_.set_verdict(verdict);
    std::vector<std::string_view> texts;
    std::set<const StalledCore*> held_up;
    for (const WaitEdge* edge : waits) {
      *(texts.empty() ? diagnosis_.add_stalled_path() : diagnosis_.add_holder_path()) = edge->wait;
      texts.push_back(edge->wait.text());
      held_up.insert(&stalled_.at(KeyOf(edge->wait.tile())));
      if (edge->wait.inferred())
        diagnosis_.add_inferred(
            fmt::format("The files do not show that {} waits on {}; other ports are possible.",
                        edge->wait.waiter(), edge->wait.far_port()));
    }
    diagnosis_.set_text(fmt::format("{}: {}.", title, fmt::join(texts, "; ")));
    diagnosis_.add_inferred("Who waits for whom follows from the graph.");
    for (size_t known = 0; std::exchange(known, held_up.size()) != held_up.size();) {
      for (const auto& [tile, core] : stalled_) {
        const bool waits_too = std::ranges::any_of(
            core.edges, [&](const WaitEdge& edge) { return held_up.contains(Awaited(edge)); });
        if (waits_too && held_up.insert(&core).second) diagnosis_.add_victims(finder_.NameOf(tile));
      }
    }
  }

  bool LastTogether(const std::vector<const WaitEdge*>& waits) const {
    int64_t since = 0;
    int64_t until = kMaxTime;
    for (const WaitEdge* edge : waits) {
      const StalledCore& core = stalled_.at(KeyOf(edge->wait.tile()));
      if (!core.is_lasting) return false;
      since = std::max(since, core.since);
      until = std::min(until, core.until);
    }
    return since < until;
  }

  // Whatever waits for such a core is only its victim.
  bool ExplainHalt() {
    const v1::Diagnostic* halt = FindDiagnostic(reader_.profile(), kHaltedCore);
    if (halt == nullptr) return false;
    diagnosis_.set_verdict(v1::VERDICT_STUCK);
    diagnosis_.set_text(fmt::format("The design cannot finish: {}.", halt->message()));
    diagnosis_.set_fix(
        "Find the error in that core's kernel; aiesimulator checks memory accesses with "
        "--enable-memory-check.");
    return true;
  }

  bool ExplainCycle() {
    std::vector<const WaitEdge*> cycle = FindCycle(/*only_known_ports=*/true);
    if (cycle.empty() || !LastTogether(cycle)) return false;
    const auto write = std::ranges::find_if(cycle, [](const WaitEdge* edge) {
      return edge->writes && edge->wait.kind() == v1::STALL_KIND_STREAM;
    });
    diagnosis_.set_fix(
        "No stream in the cycle is full, so no FIFO helps: give the loop initial data or another "
        "buffer, or reorder the kernels' reads and writes.");
    if (write != cycle.end()) {
      const v1::Wait& wait = (*write)->wait;
      diagnosis_.set_fix(
          fmt::format("A deeper FIFO on {} ({} to {}) breaks the cycle: set its fifo_depth to at "
                      "least the words that {} writes there before {} can read.",
                      array_.graph().nets(wait.net()).name(), wait.port(), wait.far_port(),
                      wait.waiter(), wait.awaited()));
      std::ranges::rotate(cycle, write);
    }
    for (const WaitEdge* edge : cycle) diagnosis_.add_culprits(edge->wait.waiter());
    Conclude(v1::VERDICT_DEADLOCK, "Deadlock", cycle);
    return true;
  }

  template <typename Test>
  const WaitEdge* FindEdge(const Test& test) const {
    for (const auto& [tile, core] : stalled_) {
      const auto found = std::ranges::find_if(
          core.edges, [&](const WaitEdge& edge) { return edge.port_is_known && test(core, edge); });
      if (found != core.edges.end()) return &*found;
    }
    return nullptr;
  }

  const WaitEdge* WaitOnOutside(bool writes) const {
    // The cores of an MLIR design loop on after the host is done, and stop at whichever FIFO.
    if (FlowOf(reader_.profile()) == Flow::kMlirAie) return nullptr;
    return FindEdge([&](const StalledCore& core, const WaitEdge& edge) {
      return core.is_settled && edge.writes == writes &&
             edge.awaited->kind() == v1::NODE_KIND_INTERFACE;
    });
  }

  bool Blame(const WaitEdge* edge, v1::Verdict verdict, std::string_view title,
             std::string_view fix) {
    if (edge == nullptr) return false;
    diagnosis_.add_culprits(edge->wait.awaited());
    diagnosis_.add_victims(edge->wait.waiter());
    diagnosis_.set_fix(fmt::format(fmt::runtime(fix), edge->wait.awaited()));
    Conclude(verdict, title, {edge});
    if (state_.is_snapshot() && !array_.reported_stuck())
      diagnosis_.add_inferred("A dump shows one moment; take another to see that this lasts.");
    return true;
  }

  bool ExplainChain() {
    const WaitEdge* on_finished = FindEdge([&](const StalledCore& core, const WaitEdge& edge) {
      return core.is_lasting && edge.awaited->has_tile() &&
             state_.CoreAt(KeyOf(edge.awaited->tile()))
                 .value_or(stored::v1::CoreState())
                 .finished();
    });
    // Having run out of input is how many runs end; it is a hang only if work is left undone.
    const bool is_work_left =
        state_.is_snapshot() || cores_that_never_worked_ > 0 ||
        FindEdge([](const StalledCore&, const WaitEdge& edge) { return edge.writes; }) != nullptr;
    return Blame(on_finished, v1::VERDICT_RATE_MISMATCH, "Rate mismatch",
                 "{} has finished: make the kernels' iterations, and the data that each moves in "
                 "one, agree.") ||
           Blame(WaitOnOutside(/*writes=*/true), v1::VERDICT_BACK_PRESSURE,
                 "Back-pressure from outside",
                 "Make sure that whatever reads {} is started, and takes all the data.") ||
           (is_work_left &&
            Blame(WaitOnOutside(/*writes=*/false), v1::VERDICT_STARVATION,
                  "Starvation from outside",
                  "Make sure that {} is fed as much data as the graph's iterations need."));
  }

  void ExplainWithoutCause() {
    const auto say = [&](v1::Verdict verdict, std::string text) {
      diagnosis_.set_verdict(verdict);
      diagnosis_.set_text(std::move(text));
    };
    const bool any_settled =
        std::ranges::any_of(stalled_, [](const auto& entry) { return entry.second.is_settled; });
    const std::vector<const WaitEdge*> guessed = FindCycle(/*only_known_ports=*/false);
    if (array_.reported_stuck()) {
      say(v1::VERDICT_STUCK, "The design hangs, but the files do not show why.");
    } else if (state_.KnownTiles().empty() && array_.has_graph() &&
               FlowOf(reader_.profile()) == Flow::kMlirAie) {
      say(v1::VERDICT_UNKNOWN,
          "No core is traced, so nothing is known of stalls. `fabscope graph` lists the design.");
    } else if (!is_any_known_) {
      say(v1::VERDICT_UNKNOWN,
          "No lock or stream stall of a core is traced, so the files cannot tell whether the run "
          "hangs.");
    } else if (!any_settled) {
      say(v1::VERDICT_NO_HANG,
          fmt::format("No hang{}: at the end, {}.",
                      array_.buffer_full() ? " up to where the trace buffer filled" : "",
                      stalled_.empty() ? "the cores have finished or are still working"
                                       : "no core has waited for longer than it did before"));
    } else if (!state_.is_snapshot() && cores_that_never_worked_ == 0 && guessed.empty()) {
      say(v1::VERDICT_WAITING_AT_END,
          "No sign of a hang: the cores did their work, and at the end wait for more. If more was "
          "due, the input ran out.");
      if (const WaitEdge* edge = WaitOnOutside(/*writes=*/false)) {
        *diagnosis_.add_stalled_path() = edge->wait;
        diagnosis_.set_text(fmt::format("{} {}.", diagnosis_.text(), edge->wait.text()));
      }
    } else {
      say(v1::VERDICT_UNKNOWN,
          "Cores are stalled at the end, and the files cannot tell whether for good.");
    }
    if (guessed.empty() || diagnosis_.verdict() == v1::VERDICT_NO_HANG) return;
    Conclude(diagnosis_.verdict(), "Possibly a deadlock", guessed);
    diagnosis_.set_fix(
        state_.is_snapshot()
            ? "Take a second dump a moment later: if the cores have not moved, they hang."
            : "A status dump or a VCD shows each stall's port, and settles it. " +
                  AdviceOnCapture(reader_.profile(), Capture::kCoreStatus));
  }

  const TraceReader& reader_;
  const stored::v1::Array& array_;
  ArrayState state_;
  WaitFinder finder_;
  std::map<TileKey, StalledCore> stalled_;
  bool is_any_known_ = false;
  int cores_that_never_worked_ = 0;
  v1::Diagnosis diagnosis_;
};

}  // namespace

std::string NoteOnMissingGraph(const Profile& profile) {
  return fmt::format("Without the graph, no port or kernel can be named: {}.",
                     HowToGetGraph(profile));
}

absl::StatusOr<v1::Diagnosis> Diagnose(const TraceReader& reader) {
  const stored::v1::Array& array = reader.profile().array();
  if (!array.deadlock_steps().empty()) return DiagnoseSimulatorDeadlock(array);
  if (FindDiagnostic(reader.profile(), kDoubtfulEvents) == nullptr)
    return Diagnoser(reader).Diagnose();
  v1::Diagnosis diagnosis;
  diagnosis.set_verdict(v1::VERDICT_UNKNOWN);
  diagnosis.set_text(
      "The MLIR that names the trace's events may be of another build, so it is unknown what the "
      "cores wait for.");
  diagnosis.set_fix("Upload the trace with the MLIR that was generated for its build.");
  return diagnosis;
}

absl::StatusOr<bool> ReportHang(const TraceReader& reader, Profile& profile) {
  if (FindDiagnostic(profile, kHang) != nullptr) return true;
  if (!profile.has_array()) return false;
  ASSIGN_OR_RETURN(const v1::Diagnosis diagnosis, Diagnose(reader));
  if (!diagnosis.hung()) return false;
  Diagnostics diagnostics(*profile.mutable_diagnostics());
  diagnostics.Count(kHang, {}, "{} `fabscope stalls` has the details", diagnosis.text());
  diagnostics.Sort();
  return true;
}

}  // namespace fabscope::stalls
