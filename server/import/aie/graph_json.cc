// What aiecompiler says about the graph and the array.
#include <map>

#include "base/paths.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"
#include "server/import/parse/json.h"

namespace fabscope::aie {
namespace {

std::optional<Identity> RecogniseGraph(const FileHead& head) {
  const std::string name = Lower(BaseName(head.path));
  if (!head.title.starts_with('{') ||
      (name != "compiler_report.json" && !Contains(head.start(), "MEGraphSchema")))
    return std::nullopt;
  // The compiler writes the graph at several stages, and only the later ones have the placement.
  const int64_t rank = name == "compiler_report.json" ? 3
                       : Contains(name, "_mapped")    ? 2
                       : Contains(name, "_partition") ? 1
                                                      : 0;
  return Identity{
      .role = FileRole::kCompanion, .stage = ReadStage::kIndex, .slot = "graph", .part = rank};
}

std::optional<Identity> RecogniseControlConfig(const FileHead& head) {
  const std::string_view start = head.start();
  if (!head.title.starts_with('{') || !Contains(start, "\"aie_metadata\"") ||
      !Contains(start, "\"driver_config\""))
    return std::nullopt;
  return Identity{.role = FileRole::kCompanion, .stage = ReadStage::kBuild, .slot = "array"};
}

std::optional<v1::Tile> TileOf(const Json& place) {
  const std::optional<int32_t> column = Coordinate(place["column"].Number());
  const std::optional<int32_t> row = Coordinate(place["row"].Number());
  return column && row ? std::optional(TileAt(*column, *row)) : std::nullopt;
}

void ReadDriverConfig(const Json& config, stored::v1::Array& array) {
  SetGeneration(config["hw_gen"].Number(), array);
  if (array.first_core_row() == 0)
    array.set_first_core_row(Coordinate(config["aie_tile_row_start"].Number()).value_or(0));
}

// Looking a member up takes a walk through its object.
class JsonIndex {
 public:
  explicit JsonIndex(const Json& object) : nothing_(object[""]) {
    for (const auto& [key, value] : object.Members()) members_.emplace(key, value);
  }

  Json operator[](std::string_view key) const {
    return members_.contains(key) ? members_.at(key) : nothing_;
  }

 private:
  Json nothing_;
  std::map<std::string_view, Json> members_;
};

void ReadPortMapping(const Json& mapping, v1::GraphPort& port) {
  if (const std::optional<int32_t> channel = Coordinate(mapping["streamInfo"]["channel"].Number());
      channel && port.kind() != v1::PORT_KIND_CASCADE) {
    port.set_channel(fmt::format("{}{}", port.output() ? "MS" : "SS", *channel));
  }
  for (const Json& described : mapping["bufferInfo"].Items()) {
    v1::GraphBuffer& buffer = *port.add_buffers();
    const std::string_view name = described["generatedName"].Text();
    buffer.set_name(ToText(name.empty() ? described["name"].Text() : name));
    if (const std::optional<v1::Tile> tile = TileOf(described)) *buffer.mutable_tile() = *tile;
    buffer.set_size_bytes(ParseInt(described["size"].Word()).value_or(0));
    for (const Json& lock : described["lock"].Items())
      buffer.add_locks(Coordinate(lock.Number()).value_or(0));
  }
  port.set_dma_channel(ToText(std::string(mapping["dmaInfo"]["direction"].Text()) +
                              mapping["dmaInfo"]["channel"].Word()));
}

v1::PortKind KindOfPort(std::string_view type, std::string_view element) {
  if (Contains(type, "cascade") ||
      (type == "stream" && (element.starts_with("acc") || element.starts_with("cacc"))))
    return v1::PORT_KIND_CASCADE;
  if (Contains(type, "stream")) return v1::PORT_KIND_STREAM;
  return type == "mem" ? v1::PORT_KIND_BUFFER : v1::PORT_KIND_UNSPECIFIED;
}

v1::Graph GraphOf(const Json& root) {
  const JsonIndex types(root["blockTypes"]);
  const Json mapping = root["mapping"];
  const bool is_of_2021 = !mapping["blockInstanceMap"].Members().empty();
  const JsonIndex placements(mapping[is_of_2021 ? "blockInstanceMap" : "blockInstanceMapping"]);
  const JsonIndex port_mappings(mapping[is_of_2021 ? "portInstanceMap" : "portInstanceMapping"]);
  v1::Graph graph;
  std::map<std::string_view, std::pair<int, Json>> nodes;
  for (const auto& [id, instance] : root["blockInstances"].Members()) {
    if (id.starts_with("ps_")) continue;
    const Json type = types[instance["blockType"].Text()];
    nodes.emplace(id, std::pair(graph.nodes_size(), type));
    v1::GraphNode& node = *graph.add_nodes();
    node.set_name(
        ToText(instance["qualifiedName"].Text().empty() ? id : instance["qualifiedName"].Text()));
    const std::string_view kind = type["type"].Text();
    node.set_kind(kind == "function"     ? v1::NODE_KIND_KERNEL
                  : kind.ends_with("io") ? v1::NODE_KIND_INTERFACE
                                         : v1::NODE_KIND_ROUTER);
    node.set_function(ToText(type["function"].Text()));
    const bool is_placed_itself = is_of_2021 && node.kind() == v1::NODE_KIND_KERNEL;
    const Json place = is_placed_itself ? placements[id] : placements[id]["coreInfo"];
    if (const std::optional<v1::Tile> tile = TileOf(place)) *node.mutable_tile() = *tile;
  }
  std::map<std::string_view, int> ports;
  for (const auto& [id, instance] : root["portInstances"].Members()) {
    const auto node = nodes.find(instance["blockInstance"].Text());
    if (node == nodes.end()) continue;
    const Json type = node->second.second["ports"][instance["port"].Text()];
    ports[id] = graph.ports_size();
    v1::GraphPort& port = *graph.add_ports();
    port.set_node(node->second.first);
    port.set_name(
        ToText(instance["qualifiedName"].Text().empty() ? id : instance["qualifiedName"].Text()));
    const std::string_view parameter = type["varName"].Text();
    port.set_title(parameter.empty() ? port.name()
                                     : graph.nodes(port.node()).name() + "/" + ToText(parameter));
    port.set_output(type["direction"].Text() == "out");
    port.set_kind(KindOfPort(type["type"].Text(), type["elementType"].Text()));
    ReadPortMapping(port_mappings[id], port);
  }
  for (const auto& [id, described] : root["nets"].Members()) {
    if (!ports.contains(described["srcPort"].Text()) ||
        !ports.contains(described["dstPort"].Text()))
      continue;
    v1::GraphNet& net = *graph.add_nets();
    net.set_name(ToText(id));
    net.set_source(ports[described["srcPort"].Text()]);
    net.set_target(ports[described["dstPort"].Text()]);
  }
  return graph;
}

absl::Status ReadGraph(Import& import, std::span<const size_t> files) {
  return import.WithJson(files.front(), [&](const Json& root) {
    stored::v1::Array& array = *import.profile().mutable_array();
    *array.mutable_graph() = GraphOf(root);
    ReadDriverConfig(root["aie_driver_config"], array);
  });
}

absl::Status ReadControlConfig(Import& import, std::span<const size_t> files) {
  return import.WithJson(files.front(), [&](const Json& root) {
    const Json metadata = root["aie_metadata"];
    stored::v1::Array& array = *import.profile().mutable_array();
    ReadDriverConfig(metadata["driver_config"], array);
    SetClock(metadata["DeviceData"]["AIEFrequency"].Number(), array);
    if (!metadata["aiecompiler_options"].Members().empty())
      array.set_counts_iterations(metadata["aiecompiler_options"]["graph_iterator_event"].IsTrue());
    if (array.has_graph()) return;
    for (const Json& kernel : metadata["TileMapping"]["AIEKernelToTileMapping"].Items()) {
      v1::GraphNode& node = *array.mutable_graph()->add_nodes();
      node.set_kind(v1::NODE_KIND_KERNEL);
      node.set_name(ToText(kernel["function"].Text()));
      node.set_function(node.name().substr(0, node.name().find('.')));
      if (const std::optional<v1::Tile> tile = TileOf(kernel)) *node.mutable_tile() = *tile;
    }
  });
}

}  // namespace

const Format kGraphJson{
    .id = "aie_graph", .title = "AI Engine graph", .recognise = RecogniseGraph, .read = ReadGraph};
const Format kControlConfig{.id = "aie_metadata",
                            .title = "AI Engine metadata",
                            .recognise = RecogniseControlConfig,
                            .read = ReadControlConfig};

}  // namespace fabscope::aie
