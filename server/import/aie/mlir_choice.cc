// A folder holds a design at several levels, and often several builds. One of them gives the graph.
#include <algorithm>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/status.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/mlir_graph.h"
#include "server/import/aie/slots.h"

namespace fabscope::aie {
namespace {

// A design for a trace, or without a trace all those of a file.
struct DesignCandidate {
  // It sets the traced tiles up, it is placed, its level, and its nearness. The greatest wins.
  std::tuple<bool, bool, int, int64_t> merit;
  std::string path;
  v1::Graph graph;
  std::vector<stored::v1::CoreProgram> programs;
  int32_t shift = 0;
  // Why it cannot be the trace's, if it cannot.
  std::string doubt;
  decltype(SlotConfig::slots) slots;
};

// Builds that differ only in their sizes have the same outline.
std::string OutlineOf(const DesignCandidate& design) {
  std::string outline;
  for (const v1::GraphNode& node : design.graph.nodes())
    outline += node.name() + node.function() + '\n';
  for (const v1::GraphPort& port : design.graph.ports()) outline += port.name() + '\n';
  for (const v1::GraphNet& net : design.graph.nets())
    outline += fmt::format("{} {}\n", net.source(), net.target());
  for (const stored::v1::CoreProgram& program : design.programs) {
    for (const stored::v1::CoreStep& step : program.steps()) {
      if (step.kind() != stored::v1::STEP_KIND_UNSPECIFIED)
        outline += fmt::format("{} {}\n", static_cast<int>(step.kind()), step.port());
    }
  }
  return outline;
}

// Either build may be the one that ran. Both have the same outline.
void ForgetSizesThatDiffer(const v1::Graph& other, v1::Graph& graph) {
  for (int i = 0; i < graph.nets_size(); ++i) {
    v1::GraphNet& net = *graph.mutable_nets(i);
    if (net.depth() != other.nets(i).depth()) net.clear_depth();
    if (net.object_type() == other.nets(i).object_type()) continue;
    net.clear_object_type();
    net.clear_object_bytes();
  }
}

int LevelOf(const MlirDesign& design) {
  if (!design.fifos.empty()) return 2;
  return design.flows.empty() ? 0 : 1;
}

bool IsPlaced(const MlirDesign& design) {
  return std::ranges::all_of(design.tiles,
                             [](const DesignTile& tile) { return tile.place.has_value(); });
}

class DesignChooser {
 public:
  explicit DesignChooser(Import& import) : import_(import), array_(import.profile().array()) {
    for (const v1::Track& track : import.profile().tracks()) {
      if (track.has_tile() && track.path(1) == "Core")
        traced_.insert({track.tile().column(), track.tile().row(), Module::kCore});
    }
    for (const InputFile& file : import.set().files) {
      if (file.verdict == Verdict::kRead && file.Is(FileRole::kTrace))
        trace_folder_ = FolderOf(file.path);
    }
  }

  absl::Status Consider(size_t index) {
    const std::string& path = import_.file(index).path;
    ASSIGN_OR_RETURN(const std::string text, import_.ReadWhole(index));
    const MlirFile file = ParseMlir(text, import_.limits().nesting);
    if (!file.is_whole) {
      import_.diagnostics().Count(kBadPart, {path},
                                  "its brackets do not close, so it is cut short or damaged, and "
                                  "gives no graph");
      return absl::OkStatus();
    }
    std::vector<std::pair<const MlirOp*, MlirDesign>> devices;
    for (const MlirOp* device : file.Devices()) {
      MlirDesign design(*device);
      if (!design.tiles.empty()) devices.emplace_back(device, std::move(design));
    }
    DesignCandidate all{.path = path};
    for (const auto& [device, design] : devices) {
      if (!traced_.empty()) {
        Offer(ForTrace(path, design, SlotsOfDevice(*device)));
        continue;
      }
      all.merit = {true, IsPlaced(design), LevelOf(design), 0};
      AddDesignToGraph(design, devices.size() > 1 ? design.name + "/" : "", array_.column_shift(),
                       all.graph);
    }
    Offer(std::move(all));
    return absl::OkStatus();
  }

  // False if no file holds a design.
  bool Finish() {
    if (!best_) return false;
    if (!rival_.empty() && traced_.empty()) {
      import_.diagnostics().Count(kSeveralDesigns, {best_->path},
                                  "the graph is this file's, but {} holds another design; choose "
                                  "one with --trace-config",
                                  rival_);
    } else if (!rival_.empty() && best_->doubt.empty()) {
      best_->doubt = fmt::format("{} holds another design that fits the trace as well", rival_);
    }
    if (rival_has_other_slots_ && array_.trace_bytes() > 0) {
      import_.diagnostics().Count(kDoubtfulEvents, {best_->path},
                                  "this file names the trace's events, but another that fits as "
                                  "well traces other events; choose one with --trace-config");
    }
    stored::v1::Array& array = *import_.profile().mutable_array();
    *array.mutable_graph() = std::move(best_->graph);
    if (!traced_.empty()) array.set_column_shift(best_->shift);
    if (best_->doubt.empty()) {
      array.mutable_programs()->Add(best_->programs.begin(), best_->programs.end());
      return true;
    }
    // Its kernels must not be taken for the traced ones.
    for (v1::GraphNode& node : *array.mutable_graph()->mutable_nodes()) node.clear_tile();
    import_.diagnostics().Count(
        kStaleDesign, {best_->path},
        "it may not be of the trace's build, so no kernel or FIFO is named: "
        "{}. Upload the MLIR that was built, or choose it with "
        "--trace-config",
        best_->doubt);
    return true;
  }

 private:
  void Offer(DesignCandidate candidate) {
    if (candidate.graph.nodes().empty() || (best_ && candidate.merit < best_->merit)) return;
    if (!best_ || candidate.merit > best_->merit) {
      best_ = std::move(candidate);
      rival_.clear();
      rival_has_other_slots_ = false;
      return;
    }
    rival_has_other_slots_ = rival_has_other_slots_ || candidate.slots != best_->slots;
    if (OutlineOf(candidate) == OutlineOf(*best_)) {
      ForgetSizesThatDiffer(candidate.graph, best_->graph);
    } else {
      rival_ = candidate.path;
    }
  }

  // The shifts with which every traced core is one of the design's.
  std::vector<int32_t> ShiftsOntoCores(const std::map<Source, TileIndex>& cores) const {
    std::vector<int32_t> shifts;
    for (const auto& [core, index] : cores) {
      const int32_t shift = traced_.begin()->column - core.column;
      const auto is_core = [&](const Source& source) {
        return cores.contains({source.column - shift, source.row, Module::kCore});
      };
      if (core.row == traced_.begin()->row && std::ranges::all_of(traced_, is_core))
        shifts.push_back(shift);
    }
    return shifts;
  }

  DesignCandidate ForTrace(const std::string& path, const MlirDesign& design,
                           const SlotConfig& config) const {
    std::map<Source, TileIndex> cores;
    for (TileIndex i = 0; i < design.tiles.size(); ++i) {
      if (const DesignTile& tile = design.tiles[i]; tile.core != nullptr && tile.place)
        cores[{tile.place->first, tile.place->second, Module::kCore}] = i;
    }
    const std::vector<int32_t> shifts = ShiftsOntoCores(cores);
    const bool sets_trace_up = !config.slots.empty();
    const bool is_told = import_.options().has_column_shift();
    DesignCandidate candidate{.path = path, .slots = config.slots};
    if (is_told) {
      candidate.shift = import_.options().column_shift();
    } else if (sets_trace_up) {
      candidate.shift =
          array_.has_column_shift() ? array_.column_shift() : ShiftOf(config, traced_);
    } else if (!shifts.empty()) {
      candidate.shift = shifts.front();
    }
    if (!IsPlaced(design)) {
      candidate.doubt = "its tiles are not placed, as they are in input_with_addresses.mlir";
    } else if (std::ranges::count(shifts, candidate.shift) == 0) {
      candidate.doubt = "it has no core on a tile that is traced";
    } else if (!sets_trace_up && !is_told && shifts.size() > 1) {
      candidate.doubt = "it sets up no trace, so only --column-shift could place it";
    }
    candidate.merit = {sets_trace_up && candidate.doubt.empty(), candidate.doubt.empty(),
                       LevelOf(design),
                       -static_cast<int64_t>(FolderDistance(trace_folder_, FolderOf(path)))};
    const DesignPorts ports = AddDesignToGraph(design, "", candidate.shift, candidate.graph);
    for (const Source& source : traced_) {
      const Source own{source.column - candidate.shift, source.row, Module::kCore};
      if (!cores.contains(own)) continue;
      stored::v1::CoreProgram& program =
          candidate.programs.emplace_back(ProgramOf(design, cores.at(own), ports));
      *program.mutable_tile() = TileAt(source.column, source.row);
      if (!config.monitors.contains(own)) continue;
      for (const auto& [number, monitor] : config.monitors.at(own)) {
        const auto port = ports.of_channels.find({cores.at(own), monitor.sends, monitor.channel});
        if (port != ports.of_channels.end())
          (*program.mutable_watched_ports())[fmt::format("PORT_RUNNING_{}", number)] = port->second;
      }
    }
    return candidate;
  }

  Import& import_;
  const stored::v1::Array& array_;
  std::set<Source> traced_;
  std::string trace_folder_;
  std::optional<DesignCandidate> best_;
  // A file with another design that is as good as the best.
  std::string rival_;
  bool rival_has_other_slots_ = false;
};

}  // namespace

absl::Status ReadMlirDesign(Import& import) {
  const stored::v1::Array& array = import.profile().array();
  // XRT traces a graph of the Vitis compiler, whatever MLIR lies beside it.
  if (array.has_graph() || array.total_buffer_bytes() > 0) return absl::OkStatus();
  DesignChooser chooser(import);
  std::string_view alone;
  for (size_t i = 0; i < import.set().files.size(); ++i) {
    const InputFile& file = import.file(i);
    if (file.format != &kMlir || file.verdict != Verdict::kRead) continue;
    if (file.Is(FileRole::kCompanion)) alone = file.path;
    RETURN_IF_ERROR(chooser.Consider(i));
  }
  if (chooser.Finish() || alone.empty()) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_NO_PROFILING_FILES,
              "{} holds no whole design with a core, a FIFO or a flow; upload the MLIR that was "
              "generated for the build",
              alone);
}

}  // namespace fabscope::aie
