// The linker's JSON account of a design. Nearly every number in it is a string, and often empty.
#include <algorithm>
#include <array>
#include <set>

#include <absl/strings/numbers.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/xrt/design.h"
#include "server/model/resources.h"

namespace fabscope::xrt {
namespace {

int64_t IdOf(const Json& value) { return ParseInt(value.Word()).value_or(-1); }

std::optional<uint64_t> HexOf(const Json& value) {
  uint64_t number = 0;
  return absl::SimpleHexAtoi(AbslView(value.Text()), &number) ? std::optional(number)
                                                              : std::nullopt;
}

// Fills in those that `resources` lacks.
void ReadResources(const Json& counts, v1::Resources& resources) {
  for (const ResourceKind& kind : kResourceKinds) {
    const std::optional<double> count = counts[kind.title].Number();
    if (count && !kind.Of(resources)) (resources.*kind.set)(*count);
  }
}

// There is one entry for each stage of the build, in no fixed order.
std::optional<Json> LatestStage(const Json& stages) {
  constexpr std::array<std::string_view, 3> kLatestFirst = {"routed", "fully_placed",
                                                            "synthesized"};
  const std::vector<Json> entries = stages.Items();
  const auto latest = std::ranges::min_element(entries, {}, [&](const Json& entry) {
    return std::ranges::find(kLatestFirst, entry["design_state"].Text());
  });
  return latest == entries.end() ? std::nullopt : std::optional(*latest);
}

class MetadataReader {
 public:
  explicit MetadataReader(DesignBuilder& builder) : builder_(builder), design_(builder.design()) {}

  void ReadPlatform(const Json& xsa) {
    design_.set_platform(ToText(xsa["name"].Text()));
    if (const std::string_view board = xsa["board_id"].Text();
        !board.empty() && !Contains(design_.platform(), board))
      design_.set_platform(ToText(fmt::format("{}_{}", board, design_.platform())));
    design_.set_part(ToText(xsa["board"]["part"].Text()));
    for (const Json& intent : xsa["design_intent"].Items())
      design_.set_embedded(design_.embedded() || intent.Text() == "embedded");
    for (const Json& entry : xsa["device_topology"].Items()) ReadMemory(entry);
    for (const Json& entry : xsa["clocks"].Items()) ReadClock(entry);
  }

  void ReadRegion(const Json& region) {
    ReadResources(region["available_resources"], *design_.mutable_available());
    v1::Resources in_slrs;
    for (const Json& slr : region["available_resources"]["by_SLR"].Items()) {
      v1::Resources own;
      ReadResources(slr, own);
      AddResources(own, in_slrs);
    }
    in_slrs.MergeFrom(design_.available());
    *design_.mutable_available() = in_slrs;
    for (const Json& kernel : region["kernels"].Items()) ReadKernel(kernel);
    for (const Json& unit : region["compute_units"].Items()) ReadUnit(unit);
    for (const Json& edge : region["connectivity"].Items()) {
      const bool reversed =
          edge["node1"]["type"].Text() != "compute_unit" ||
          (HasNoPorts(edge["node1"]) && edge["node2"]["type"].Text() == "compute_unit");
      ReadEdge(edge[reversed ? "node2" : "node1"], edge[reversed ? "node1" : "node2"]);
    }
  }

 private:
  void ReadMemory(const Json& entry) {
    const std::string type = Lower(entry["type"].Text());
    if (Contains(type, "stream") || type == "directconnection")
      return builder_.AddStreamMemory(IdOf(entry["id"]));
    if (v1::Memory* known = builder_.AliasMemory(IdOf(entry["id"]), entry["tag"].Text()))
      return known->set_used(known->used() || entry["used"].Text() == "yes");
    const bool is_hex = Lower(entry["sizeKB"].Text()).starts_with("0x");
    const uint64_t size_kib =
        is_hex ? HexOf(entry["sizeKB"]).value_or(0) : std::max<int64_t>(IdOf(entry["sizeKB"]), 0);
    v1::Memory& memory =
        builder_.AddMemory(IdOf(entry["id"]), entry["tag"].Text(), entry["spTag"].Text(), size_kib);
    memory.set_base_address(HexOf(entry["base_address"]).value_or(0));
    memory.set_used(entry["used"].Text() == "yes");
    memory.set_slr(ToText(entry["slr"].Text()));
  }

  void ReadClock(const Json& entry) {
    if (entry["type"].Text() == "RESERVED") return;
    v1::DesignClock& clock = *design_.add_clocks();
    const std::string_view own_name = entry["orig_name"].Text();
    clock.set_name(ToText(own_name.empty() ? entry["name"].Text() : own_name));
    const std::optional<double> requested = entry["requested_frequency"].Number();
    if (requested > 0) clock.set_requested_mhz(*requested);
    // Only a clock that can be scaled has a figure of what was achieved.
    const std::optional<double> achieved =
        entry[entry["type"].Text() == "FIXED" ? "spec_frequency" : "achieved_frequency"].Number();
    if (!(achieved > 0)) return;
    clock.set_achieved_mhz(*achieved);
    clock_mhz_[IdOf(entry["id"])] = *achieved;
  }

  void ReadKernel(const Json& entry) {
    v1::Kernel& kernel = builder_.AddKernel(entry["name"].Text());
    ReadResources(entry["estimated_resources"], *kernel.mutable_estimated());
    for (const Json& port : entry["ports"].Items()) {
      DesignBuilder::AddPort(kernel, port["name"].Text(), port["mode"].Text(),
                             port["port_type"].Text(), port["data_width"].Number());
    }
    for (const Json& read : entry["arguments"].Items()) {
      v1::KernelArgument& argument = *kernel.add_arguments();
      argument.set_index(static_cast<int32_t>(IdOf(read["id"])));
      argument.set_name(ToText(read["name"].Text()));
      argument.set_type(ToText(read["type"].Text()));
      argument.set_port(ToText(read["port"].Text()));
    }
  }

  void ReadUnit(const Json& entry) {
    v1::ComputeUnit& unit =
        builder_.AddUnit(IdOf(entry["id"]), entry["kernel_name"].Text(), entry["cu_name"].Text());
    if (const std::optional<uint64_t> address = HexOf(entry["base_address"]))
      unit.set_base_address(*address);
    if (const std::optional<Json> stage = LatestStage(entry["actual_resources"])) {
      ReadResources(*stage, *unit.mutable_resources());
      unit.set_resource_stage(ToText((*stage)["design_state"].Text()));
    }
    for (const Json& slr : entry["slr_resources"].Items()) {
      if (std::ranges::any_of(slr["resource_utilization"].Items(),
                              [](const Json& use) { return use["used"].Number() > 0; }))
        unit.add_slrs(ToText(slr["slr_name"].Text()));
    }
    const std::vector<Json> clocks = entry["clocks"].Items();
    if (clocks.empty()) return;
    const auto shared = clock_mhz_.find(IdOf(clocks[0]["id"]));
    for (const std::optional<double> mhz :
         {clocks[0]["achieved_frequency"].Number(),
          shared == clock_mhz_.end() ? std::nullopt : std::optional(shared->second),
          clocks[0]["requested_frequency"].Number()}) {
      if (mhz > 0 && !unit.has_clock_mhz()) unit.set_clock_mhz(*mhz);
    }
  }

  // The AI Engine array is a unit without a kernel, so only the edges name its ports.
  bool HasNoPorts(const Json& node) {
    const v1::ComputeUnit* unit = builder_.FindUnit(IdOf(node["id"]));
    return unit != nullptr && unit->ports().empty();
  }

  // The stream port that one end of an edge names, by its argument or by itself.
  std::string StreamPortOf(const Json& node) {
    const v1::ComputeUnit* unit = builder_.FindUnit(IdOf(node["id"]));
    if (unit == nullptr || unit->ports().empty()) return "";
    std::string name = builder_.PortOf(IdOf(node["id"]), IdOf(node["kernel_argument_id"]));
    if (name.empty()) name = node["port_name"].Text();
    for (const v1::KernelPort& port : unit->ports()) {
      const bool streams = port.kind() == v1::KERNEL_PORT_KIND_STREAM_IN ||
                           port.kind() == v1::KERNEL_PORT_KIND_STREAM_OUT;
      if (streams && EqualsIgnoringCase(port.name(), name)) return port.name();
    }
    return "";
  }

  // From 2022.2, most edges are plumbing: clocks, resets, interconnects and monitors.
  void ReadEdge(const Json& own, const Json& other) {
    if (own["type"].Text() != "compute_unit") return;
    if (other["type"].Text() == "memory")
      return builder_.Connect(IdOf(own["id"]), IdOf(own["kernel_argument_id"]), IdOf(other["id"]));
    const std::string port = StreamPortOf(own);
    const v1::ComputeUnit* unit = builder_.FindUnit(IdOf(own["id"]));
    if (port.empty() || Lower(other["port_name"].Text()).starts_with("mon_")) return;
    const v1::ComputeUnit* peer =
        other["type"].Text() == "compute_unit" ? builder_.FindUnit(IdOf(other["id"])) : nullptr;
    std::string peer_port = peer != nullptr ? StreamPortOf(other) : "";
    if (peer != nullptr && peer->ports().empty()) peer_port = ToText(other["arg_name"].Text());
    if (peer_port.empty()) peer_port = ToText(other["port_name"].Text());
    // One stream can be there twice: between its arguments, and between its ports.
    if (!streamed_.emplace(unit, port).second) return;
    if (peer != nullptr) streamed_.emplace(peer, peer_port);
    builder_.AddStream(unit, port, peer != nullptr ? peer->name() : ToText(other["name"].Text()),
                       peer_port);
  }

  DesignBuilder& builder_;
  v1::Design& design_;
  std::map<int64_t, double> clock_mhz_;
  std::set<std::pair<const v1::ComputeUnit*, std::string>> streamed_;
};

}  // namespace

absl::StatusOr<std::optional<v1::Design>> ReadSystemMetadata(std::string_view json,
                                                             std::string_view path,
                                                             Import& import) {
  if (json.empty()) return std::nullopt;
  simdjson::dom::parser parser;
  const absl::StatusOr<Json> root = Json::Parse(parser, json);
  if (!root.ok()) {
    import.diagnostics().Count(kBadPart, {path}, "the system diagram was passed over: {}",
                               MessageOf(root.status()));
    return std::nullopt;
  }
  const Json metadata = (*root)["system_diagram_metadata"];
  if (metadata.Members().empty()) return std::nullopt;
  SetIfEmpty(*import.environment().mutable_xsa(), metadata["xsa"]["name"].Text());
  const Json linker = metadata["xclbin"]["generated_by"];
  v1::Build& build = import.Build(linker["xclbin_name"].Text());
  // In spite of its name, this is not the xclbin's UUID.
  const std::string_view link_id = linker["uuid"].Text();
  SetIfEmpty(*build.mutable_link_id(), link_id);
  SetIfEmpty(*build.mutable_package_id(), linker["package_uuid"].Text());
  SetIfEmpty(*build.mutable_tool_version(), linker["version"].Text());
  SetIfEmpty(*build.mutable_command_line(), linker["options"].Text());

  DesignBuilder builder;
  v1::Design& design = builder.design();
  design.set_xclbin(build.xclbin());
  design.set_link_id(ToText(link_id));
  MetadataReader reader(builder);
  reader.ReadPlatform(metadata["xsa"]);
  for (const Json& region : metadata["xclbin"]["user_regions"].Items()) reader.ReadRegion(region);
  ReadResources(metadata["xsa"]["available_resources"], *design.mutable_available());
  if (const std::optional<Json> stage = LatestStage(metadata["xclbin"]["platform"]["dynamic_used"]))
    ReadResources(*stage, *design.mutable_used_by_platform());
  if (design.memories().empty() && design.kernels().empty()) return std::nullopt;
  return std::move(builder).Finish(import, path);
}

}  // namespace fabscope::xrt
