// The files that the vendor's tools would write for a model.
#include <map>

#include <fmt/format.h>

#include "tests/support/array_model.h"

namespace fabscope::testing {
namespace {

// The first of a buffer's two locks.
int FirstLockOf(const ModelDesign& design, int net) {
  return 2 * static_cast<int>(std::count_if(
                 design.nets.begin(), design.nets.begin() + net,
                 [&](const ModelNet& other) { return other.memory == design.nets[net].memory; }));
}

// Of the stream `net` at the end that `side` names.
int ChannelOf(const ModelDesign& design, int net, int ModelNet::* side) {
  const auto end = design.nets.begin() + net;
  return static_cast<int>(std::count_if(design.nets.begin(), end, [&](const ModelNet& other) {
    return !other.memory && other.*side == (*end).*side &&
           (side == &ModelNet::target || !other.branch_of);
  }));
}

char DirectionOf(ModelTile core, ModelTile memory) {
  if (core.second != memory.second) return core.second < memory.second ? 'N' : 'S';
  if (core.first != memory.first) return core.first < memory.first ? 'E' : 'W';
  return core.second % 2 == 0 ? 'E' : 'W';
}

// By name, the signals that are not 0.
std::map<std::string, int> SignalsOf(const ArrayModel& model, bool with_zeros) {
  const ModelDesign& design = model.design();
  std::map<std::string, int> signals;
  const auto set = [&](ModelTile tile, const std::string& name, int value) {
    if (value != 0 || with_zeros)
      signals[fmt::format("{}_{}.{}", tile.first, tile.second + 1, name)] = value;
  };
  for (int i = 0; i < std::ssize(design.nodes); ++i) {
    if (!design.nodes[i].tile) continue;
    const ModelTile tile = *design.nodes[i].tile;
    const ModelActivity& now = model.activity(i);
    const ModelStep::Kind kind = now.is_active ? now.step->kind : ModelStep::kCompute;
    const bool stalled = !now.blockers.empty();
    for (const auto& [event, is_high] :
         {std::pair("23_memory_stall", false),
          {"24_stream_stall", stalled && kind != ModelStep::kAcquire},
          {"25_cascade_stall", false},
          {"26_lock_stall", stalled && kind == ModelStep::kAcquire},
          {"28_active", now.is_active},
          {"33_instr_event_0", kind == ModelStep::kEvent0},
          {"34_instr_event_1", kind == ModelStep::kEvent1}}) {
      set(tile, fmt::format("cm.event_trace.event{}", event), static_cast<int>(is_high));
    }
    for (const char* place : {"SS0", "SS1", "MS0", "MS1"})
      set(tile, fmt::format("cm.proc.core_status.stream_stall_{}", place), 0);
    for (const char direction : std::string_view("SWNE")) {
      set(tile, fmt::format("cm.proc.core_status.lock_stall_{}", direction), 0);
      set(tile, fmt::format("cm.proc.lock_adaptor_{}.id", direction), 0);
    }
    if (!stalled) continue;
    const int net = now.step->net;
    if (kind == ModelStep::kAcquire) {
      const char direction = DirectionOf(tile, *design.nets[net].memory);
      set(tile, fmt::format("cm.proc.core_status.lock_stall_{}", direction), 1);
      set(tile, fmt::format("cm.proc.lock_adaptor_{}.id", direction),
          FirstLockOf(design, net) + model.half_of(net, i));
    } else {
      const bool writes = kind == ModelStep::kWrite;
      set(tile,
          fmt::format("cm.proc.core_status.stream_stall_{}{}", writes ? "MS" : "SS",
                      ChannelOf(design, net, writes ? &ModelNet::source : &ModelNet::target)),
          1);
    }
  }
  for (int net = 0; net < std::ssize(design.nets); ++net) {
    for (int half = 0; design.nets[net].memory && half < 2; ++half) {
      set(*design.nets[net].memory,
          fmt::format("mm.locks.locked_{}", FirstLockOf(design, net) + half),
          model.buffer_state(net, half) % 2);
      set(*design.nets[net].memory,
          fmt::format("mm.locks.value_{}", FirstLockOf(design, net) + half),
          model.buffer_state(net, half) / 2);
    }
  }
  return signals;
}

std::string MappingOf(const ModelDesign& design, int index, bool is_output) {
  const ModelNet& net = design.nets[index];
  if (!net.memory) {
    return fmt::format(R"({{"streamInfo": {{"direction": "{}", "channel": {}}}}})",
                       is_output ? "master" : "slave",
                       ChannelOf(design, index, is_output ? &ModelNet::source : &ModelNet::target));
  }
  const auto number = std::count_if(design.nets.begin(), design.nets.begin() + index,
                                    [](const ModelNet& other) { return other.memory.has_value(); });
  const auto half = [&](int which) {
    return fmt::format(
        R"({{"generatedName": "buf{}{}", "column": {}, "row": {}, "size": 128, "lock": [{}]}})",
        number, which == 0 ? "" : "d", net.memory->first, net.memory->second,
        FirstLockOf(design, index) + which);
  };
  return fmt::format(
      R"({{"bufferInfo": [{}, {}]{}}})", half(0), half(1),
      design.nodes[net.source].tile ? "" : R"(, "dmaInfo": {"direction": "s2mm", "channel": 0})");
}

}  // namespace

std::string GraphJsonOf(const ModelDesign& design) {
  std::vector<std::string> types;
  std::vector<std::string> instances;
  std::vector<std::string> placements;
  std::vector<std::string> ports;
  std::vector<std::string> mappings;
  std::vector<std::string> nets;
  for (int i = 0; i < std::ssize(design.nodes); ++i) {
    const ModelNode& node = design.nodes[i];
    std::vector<std::string> own;
    std::array<int, 2> counts{};
    for (int j = 0; j < std::ssize(design.nets); ++j) {
      const ModelNet& net = design.nets[j];
      const bool is_output = net.source == i;
      if (is_output ? net.branch_of.has_value() : net.target != i) continue;
      const std::string id = fmt::format("{}{}", is_output ? "po" : "pi", j);
      const char* direction = is_output ? "out" : "in";
      own.push_back(fmt::format(R"("{}": {{"type": "{}", "direction": "{}", "varName": "{}"}})", id,
                                net.memory && node.tile ? "mem" : "stream", direction,
                                !node.tile   ? ""
                                : !is_output ? net.parameter
                                : net.memory ? "outm"
                                             : "out"));
      ports.push_back(fmt::format(
          R"("{0}": {{"blockInstance": "i{1}", "port": "{0}", "qualifiedName": "{2}.{3}[{4}]"}})",
          id, i, node.name, direction, counts[is_output ? 1 : 0]++));
      if (node.tile)
        mappings.push_back(fmt::format(R"("{}": {})", id, MappingOf(design, j, is_output)));
      if (!is_output)
        nets.push_back(fmt::format(R"("net{0}": {{"srcPort": "po{1}", "dstPort": "pi{0}"}})", j,
                                   net.branch_of.value_or(j)));
    }
    types.push_back(fmt::format(R"("b{}": {{"type": "{}", "ports": {{{}}}}})", i,
                                node.tile ? "function" : "plio", fmt::join(own, ", ")));
    instances.push_back(
        fmt::format(R"("i{0}": {{"blockType": "b{0}", "qualifiedName": "{1}"}})", i, node.name));
    if (node.tile)
      placements.push_back(fmt::format(R"("i{}": {{"coreInfo": {{"column": {}, "row": {}}}}})", i,
                                       node.tile->first, node.tile->second));
  }
  const auto object = [](const std::vector<std::string>& members) {
    return fmt::format("{{\n    {}}}", fmt::join(members, ",\n    "));
  };
  return fmt::format(R"({{"schema": "MEGraphSchema-0.4", "id": "synthetic",
  "aie_driver_config": {{"hw_gen": 1, "aie_tile_row_start": 1}},
  "blockTypes": {},
  "blockInstances": {},
  "portInstances": {},
  "nets": {},
  "mapping": {{"blockInstanceMapping": {},
  "portInstanceMapping": {}}}}}
)",
                     object(types), object(instances), object(ports), object(nets),
                     object(placements), object(mappings));
}

void WriteVcd(ArrayModel& model, int cycles, const std::function<void(const std::string&)>& write,
              int data_signals) {
  constexpr const char* kVariable =
      "$var wire \t{}\t\t{}\t\ttl.aie_logical.aie_xtlm.math_engine.array.tile_{}\t $end\n";
  std::string text =
      "$version\n    synthetic\n$end\n$timescale\n    1 ps\n$end\n$scope module SystemC $end\n";
  std::map<std::string, int> ids = SignalsOf(model, /*with_zeros=*/true);
  int count = 0;
  for (auto& [name, id] : ids)
    text += fmt::format(fmt::runtime(kVariable), name.ends_with(".id") ? 4 : 1, id = ++count, name);
  for (int i = 1; i <= data_signals; ++i)
    text += fmt::format(fmt::runtime(kVariable), 32, count + i,
                        fmt::format("24_1.stream_switch.from_s{}.data", i));
  text += "$upscope $end\n$enddefinitions $end\n$dumpvars\n";
  for (int id = 1; id <= count + data_signals; ++id) text += fmt::format("b0 {}\n", id);
  write(text + "$end\n");
  std::map<std::string, int> before;
  uint32_t data = 1;
  for (int64_t cycle = 0; cycle < cycles; ++cycle) {
    model.Step();
    const std::map<std::string, int> now = SignalsOf(model, /*with_zeros=*/false);
    text.clear();
    for (const auto& [name, value] : before)
      text += now.contains(name) ? "" : fmt::format("b0 {}\n", ids.at(name));
    for (const auto& [name, value] : now)
      text += before[name] == value ? "" : fmt::format("b{:b} {}\n", value, ids.at(name));
    for (int i = 1; i <= data_signals; ++i)
      text +=
          fmt::format("b{:b} {}\n", (data = data * 1'664'525 + 1'013'904'223) >> i % 24, count + i);
    if (!text.empty()) write(fmt::format("#{}\n{}", 800 * cycle, text));
    before = now;
  }
  write(fmt::format("#{}\n", int64_t{800} * cycles));
}

std::string VcdOf(ArrayModel& model, int cycles) {
  std::string vcd;
  WriteVcd(model, cycles, [&](const std::string& piece) { vcd += piece; });
  return vcd;
}

}  // namespace fabscope::testing
