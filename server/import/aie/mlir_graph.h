// The graph of an MLIR design: a kernel for each core, a router for each link, and a net for each
// consumer of a FIFO.
#pragma once

#include "fabscope/stored/v1/array.pb.h"
#include "server/import/aie/mlir_design.h"

namespace fabscope::aie {

// Where the parts of a design have gone in the graph.
struct DesignPorts {
  // The graph's port that a core's lock belongs to, or -1.
  int32_t PortOf(TileIndex core, const LockUse& use) const;

  // By core, key, and for a FIFO whether it produces.
  std::map<std::tuple<TileIndex, std::string, bool>, int32_t> of_locks;
  // Those whose channel is known.
  std::map<Channel, int32_t> of_channels;
};

// Adds to `graph`. `prefix` goes before each name, and `shift` is added to each column.
DesignPorts AddDesignToGraph(const MlirDesign& design, const std::string& prefix, int32_t shift,
                             v1::Graph& graph);

// Those that a core calls, in the order of their first calls.
std::vector<std::string> FunctionsOf(const MlirOp& core);

// In mlir_program.cc. It has no steps if the core has too many.
stored::v1::CoreProgram ProgramOf(const MlirDesign& design, TileIndex core,
                                  const DesignPorts& ports);

}  // namespace fabscope::aie
