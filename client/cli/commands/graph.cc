#include <fmt/format.h>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/stall.grpc.pb.h"

namespace fabscope::cli {
namespace {

std::string DescribePort(const v1::GraphPort& port) {
  std::string text = port.fifo().empty() ? port.channel() : port.dma_channel();
  for (const v1::GraphBuffer& buffer : port.buffers()) {
    text +=
        fmt::format("{}{} in {}", text.empty() ? "" : "; ", buffer.name(), TileText(buffer.tile()));
    if (!buffer.locks().empty())
      text += fmt::format(" with lock {}", fmt::join(buffer.locks(), "/"));
  }
  return text;
}

absl::Status ShowGraph(Session& session, const v1::GetGraphRequest& request) {
  ASSIGN_OR_RETURN(const v1::Graph graph,
                   session.server().Call(&v1::StallService::Stub::GetGraph, request));
  v1::Table nodes =
      MakeTable("nodes", "Nodes", v1::SOURCE_UNSPECIFIED,
                {{"node", "Node"}, {"kind", "Kind"}, {"function", "Function"}, {"tile", "Tile"}});
  for (const v1::GraphNode& node : graph.nodes())
    AddRow(nodes, {node.name(), WordOf(node.kind()), node.function(),
                   node.has_tile() || node.has_place()
                       ? TileText(node.has_tile() ? node.tile() : node.place())
                       : ""});
  v1::Table nets = MakeTable("nets", "Nets", v1::SOURCE_UNSPECIFIED,
                             {{"net", "Net"},
                              {"source", "Source"},
                              {"source_place", "At"},
                              {"target", "Target"},
                              {"target_place", "At"},
                              {"depth", "Depth"},
                              {"object", "Object"}});
  for (const v1::GraphNet& net : graph.nets()) {
    const v1::GraphPort& source = graph.ports().at(net.source());
    const v1::GraphPort& target = graph.ports().at(net.target());
    AddRow(nets, {net.name(), source.name(), DescribePort(source), target.name(),
                  DescribePort(target), net.depth() > 0 ? Cell(net.depth()) : Cell(),
                  net.object_type().empty() ? Cell() : Cell(net.object_type())});
  }
  nets.set_empty_reason(
      "Only the placement is known; upload Work/reports/compiler_report.json, or for mlir-aie "
      "the MLIR with the object FIFOs, for the nets.");
  session.Print(graph, {.tables = {nodes, nets}});
  return absl::OkStatus();
}

}  // namespace

void AddGraphCommand(Commands& commands) {
  const auto graph = commands.Add("graph", "List an AI Engine graph's kernels and nets",
                                  "radar/latest", ShowGraph);
  AddRunArgument(graph.command, "RUN", *graph.flags.mutable_run());
}

}  // namespace fabscope::cli
