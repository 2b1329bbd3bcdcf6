#include "server/import/aie/mlir_graph.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "server/import/aie/array_facts.h"

namespace fabscope::aie {
namespace {

constexpr size_t kMostFunctions = 200;
constexpr size_t kFunctionsInName = 2;

std::string ChannelName(bool sends, int32_t number) {
  return fmt::format("{}{}", sends ? "mm2s" : "s2mm", number);
}

std::string NameOfKernel(std::vector<std::string> functions) {
  // The helpers of mlir-aie's examples, which only mark or flush the trace.
  std::erase_if(functions, [](const std::string& name) {
    return name == "event_0" || name == "event_1" || name == "flush_trace";
  });
  const std::span named(functions.data(), std::min(functions.size(), kFunctionsInName));
  return fmt::format("{}{}", fmt::join(named, " + "),
                     named.size() < functions.size() ? " + ..." : "");
}

class DesignGraphBuilder {
 public:
  DesignGraphBuilder(const MlirDesign& design, const std::string& prefix, int32_t shift,
                     v1::Graph& graph)
      : design_(design), prefix_(prefix), shift_(shift), graph_(graph) {}

  DesignPorts Build() && {
    AddKernels();
    AddLinks();
    for (const ObjectFifo& fifo : design_.fifos) AddFifo(fifo);
    FindUsersOfLocks();
    for (const auto& [source, targets] : design_.flows) AddFlow(source, targets);
    AddSharedBuffers();
    for (const auto& [from, to] : design_.cascades) {
      const int32_t source = AddPort(NodeOf(from), "cascade_out", true, v1::PORT_KIND_CASCADE);
      const int32_t target = AddPort(NodeOf(to), "cascade_in", false, v1::PORT_KIND_CASCADE);
      AddNet("cascade", source, target, 0, {});
    }
    return std::move(ports_);
  }

 private:
  std::string PlaceOf(TileIndex index) const {
    const DesignTile& tile = design_.tiles[index];
    return tile.place ? fmt::format("{},{}", tile.place->first + shift_, tile.place->second)
                      : ToText(tile.handle, 100);
  }

  // Such as "memory tile 1,1".
  std::string TitleOf(TileIndex index) const {
    constexpr std::array kTitles = {"host at", "memory tile", "tile"};
    return fmt::format("{} {}", kTitles[design_.tiles[index].kind], PlaceOf(index));
  }

  int32_t AddNode(const std::string& name, v1::NodeKind kind, TileIndex index) {
    const int32_t uses = ++uses_of_names_[name];
    v1::GraphNode& node = *graph_.add_nodes();
    node.set_name(ToText(prefix_ + name + (uses > 1 ? fmt::format(" #{}", uses) : "")));
    node.set_kind(kind);
    if (const auto& place = design_.tiles[index].place)
      *node.mutable_place() = TileAt(place->first + shift_, place->second);
    if (kind == v1::NODE_KIND_KERNEL && node.has_place()) *node.mutable_tile() = node.place();
    return graph_.nodes_size() - 1;
  }

  int32_t NodeOf(TileIndex index) {
    if (!node_of_tile_.contains(index)) {
      const bool is_outside = design_.tiles[index].kind == DesignTile::kInterface;
      node_of_tile_[index] = AddNode(
          TitleOf(index), is_outside ? v1::NODE_KIND_INTERFACE : v1::NODE_KIND_ROUTER, index);
    }
    return node_of_tile_.at(index);
  }

  int32_t AddPort(int32_t node, const std::string& name, bool output,
                  v1::PortKind kind = v1::PORT_KIND_BUFFER) {
    v1::GraphPort& port = *graph_.add_ports();
    port.set_name(ToText(graph_.nodes(node).name() + "/" + name));
    port.set_title(port.name());
    port.set_node(node);
    port.set_output(output);
    port.set_kind(kind);
    if (kind == v1::PORT_KIND_BUFFER) port.set_fifo(ToText(prefix_ + name));
    return graph_.ports_size() - 1;
  }

  void AddNet(const std::string& name, int32_t source, int32_t target, int32_t depth,
              const ObjectType& object) {
    v1::GraphNet& net = *graph_.add_nets();
    net.set_name(ToText(prefix_ + name));
    net.set_source(source);
    net.set_target(target);
    net.set_depth(depth);
    net.set_object_type(object.text);
    net.set_object_bytes(object.bytes);
  }

  void SetChannel(const Channel& channel, int32_t port) {
    graph_.mutable_ports(port)->set_dma_channel(ChannelName(channel.sends, channel.number));
    ports_.of_channels[channel] = port;
  }

  // A kernel is named after its functions, and after its tile too if others have the same.
  void AddKernels() {
    std::map<TileIndex, std::pair<std::string, std::vector<std::string>>> kernels;
    std::map<std::string, int> counts;
    for (TileIndex i = 0; i < design_.tiles.size(); ++i) {
      if (design_.tiles[i].core == nullptr) continue;
      const std::vector<std::string> functions = FunctionsOf(*design_.tiles[i].core);
      const std::string name = NameOfKernel(functions);
      kernels[i] = {name, functions};
      ++counts[name];
    }
    for (const auto& [tile, kernel] : kernels) {
      const auto& [name, functions] = kernel;
      const std::string title = name.empty()        ? "core " + PlaceOf(tile)
                                : counts[name] == 1 ? name
                                                    : fmt::format("{} ({})", name, PlaceOf(tile));
      node_of_tile_[tile] = AddNode(title, v1::NODE_KIND_KERNEL, tile);
      graph_.mutable_nodes(node_of_tile_[tile])
          ->set_function(ToText(fmt::format("{}", fmt::join(functions, ", "))));
    }
  }

  void AddLinks() {
    std::map<std::string_view, TileIndex> producers;
    for (const ObjectFifo& fifo : design_.fifos) producers[fifo.key] = fifo.producer;
    for (const FifoLink& link : design_.links) {
      if (link.from.empty() || link.to.empty() || !producers.contains(link.to.front())) continue;
      const TileIndex tile = producers.at(link.to.front());
      const int32_t node = AddNode(TitleOf(tile), v1::NODE_KIND_ROUTER, tile);
      for (const std::string& key : link.from) linked_ends_[{tile, key, false}] = node;
      for (const std::string& key : link.to) linked_ends_[{tile, key, true}] = node;
    }
  }

  bool MayShareMemory(const ObjectFifo& fifo) const {
    const DesignTile& producer = design_.tiles[fifo.producer];
    const DesignTile& consumer = design_.tiles[fifo.consumers.front()];
    if (fifo.needs_dma || fifo.consumers.size() > 1 || producer.kind != DesignTile::kCompute ||
        consumer.kind != DesignTile::kCompute)
      return false;
    return !producer.place || !consumer.place ||
           std::abs(producer.place->first - consumer.place->first) +
                   std::abs(producer.place->second - consumer.place->second) <=
               1;
  }

  int32_t AddFifoEnd(const ObjectFifo& fifo, TileIndex tile, bool produces) {
    const auto linked = linked_ends_.find({tile, fifo.key, produces});
    const int32_t port = AddPort(linked == linked_ends_.end() ? NodeOf(tile) : linked->second,
                                 fifo.key.substr(1), produces);
    ports_.of_locks[{tile, fifo.key, produces}] = port;
    // A core's FIFOs get its channels in the order of their declarations.
    if (design_.tiles[tile].core != nullptr && !MayShareMemory(fifo))
      SetChannel({tile, produces, next_channels_[{tile, produces}]++}, port);
    return port;
  }

  void AddFifo(const ObjectFifo& fifo) {
    const int32_t source = AddFifoEnd(fifo, fifo.producer, /*produces=*/true);
    for (size_t i = 0; i < fifo.consumers.size(); ++i) {
      const int32_t depth =
          fifo.depths.empty() ? 0 : fifo.depths[std::min(i + 1, fifo.depths.size() - 1)];
      AddNet(fifo.key.substr(1), source, AddFifoEnd(fifo, fifo.consumers[i], /*produces=*/false),
             depth, fifo.object);
    }
  }

  void FindUsersOfLocks() {
    for (TileIndex i = 0; i < design_.tiles.size(); ++i) {
      if (design_.tiles[i].core == nullptr) continue;
      ForEachOpIn(*design_.tiles[i].core, [&](const MlirOp& op) {
        for (const LockUse& use : design_.LockUsesOf(op)) {
          if (!use.is_of_fifo) (use.acquires ? acquirers_ : releasers_)[use.key] = i;
        }
      });
    }
    for (const auto& [channel, ring] : design_.rings) {
      for (const LockUse& use : ring.locks) channels_of_locks_[use.key].insert(channel);
    }
  }

  const DmaRing& RingOf(const Channel& channel) const {
    static const DmaRing kNoRing;
    return design_.rings.contains(channel) ? design_.rings.at(channel) : kNoRing;
  }

  // The channels that pass data on within a tile take and give the same locks.
  int32_t RouterOf(const Channel& first) {
    if (routers_.contains(first)) return routers_.at(first);
    std::set<Channel> group = {first};
    for (std::vector<Channel> open = {first}; !open.empty();) {
      const DmaRing& ring = RingOf(open.back());
      open.pop_back();
      for (const LockUse& use : ring.locks) {
        for (const Channel& next : std::exchange(channels_of_locks_[use.key], {})) {
          if (group.insert(next).second) open.push_back(next);
        }
      }
    }
    const int32_t node = AddNode(TitleOf(first.tile), v1::NODE_KIND_ROUTER, first.tile);
    for (const Channel& channel : group) routers_.emplace(channel, node);
    return node;
  }

  // Whoever acquires a lock that the channel releases is the core that it serves.
  int32_t PortOfChannel(const Channel& channel, const std::string& name) {
    if (channel.is_of_core)
      return AddPort(NodeOf(channel.tile), name, channel.sends, v1::PORT_KIND_STREAM);
    if (ports_.of_channels.contains(channel)) return ports_.of_channels.at(channel);
    const DmaRing& ring = RingOf(channel);
    const auto served = std::ranges::find_if(ring.locks, [&](const LockUse& use) {
      return !use.acquires && acquirers_.contains(use.key);
    });
    const bool serves_core = served != ring.locks.end();
    const TileIndex owner = serves_core ? acquirers_.at(served->key) : channel.tile;
    const bool passes_on = design_.tiles[owner].core == nullptr && !ring.locks.empty();
    const int32_t port =
        AddPort(passes_on ? RouterOf(channel) : NodeOf(owner), name, channel.sends);
    SetChannel(channel, port);
    for (const LockUse& use : ring.locks) ports_.of_locks[{owner, use.key, false}] = port;
    return port;
  }

  // Lowering keeps a FIFO's name in those of its buffers.
  std::string NameOfFlow(const Channel& source, const std::vector<Channel>& targets) const {
    static const MlirPattern kAtOnlyConsumer(R"((.+)_cons_buff_\d+)");
    static const MlirPattern kAtOneOfConsumers(R"((.+)_\d+_cons_buff_\d+)");
    static const MlirPattern kAtProducer(R"((.+)_buff_\d+)");
    std::string name;
    const auto is_named = [&](const Channel& channel, const RE2& pattern) {
      const std::set<std::string>& buffers = RingOf(channel).buffers;
      return !buffers.empty() && RE2::FullMatch(design_.NameOf(*buffers.begin()), pattern, &name);
    };
    for (const Channel& end : {source, targets.front()}) {
      if (design_.host_names.contains(end)) return design_.host_names.at(end);
    }
    if (is_named(targets.front(), targets.size() > 1 ? kAtOneOfConsumers : kAtOnlyConsumer) ||
        (design_.tiles[source.tile].core != nullptr && is_named(source, kAtProducer)))
      return name;
    return fmt::format("{}:{}{}", PlaceOf(source.tile), source.is_of_core ? "Core" : "DMA",
                       source.number);
  }

  void AddFlow(const Channel& source, const std::vector<Channel>& targets) {
    const std::string name = NameOfFlow(source, targets);
    const int32_t from = PortOfChannel(source, name);
    for (const Channel& target : targets) {
      const DmaRing& ring = RingOf(RingOf(target).buffers.empty() ? source : target);
      // The buffer of a join holds the objects of several cores.
      const bool leaves_cores =
          design_.tiles[target.tile].core == nullptr && design_.tiles[source.tile].core != nullptr;
      AddNet(name, from, PortOfChannel(target, name), static_cast<int32_t>(ring.buffers.size()),
             leaves_cores ? RingOf(source).object : ring.object);
    }
  }

  // A lock that starts above 0 counts room. In the first generation, the value 0 stands for room.
  bool SignalsRoom(const std::string& key) const {
    if (design_.is_first_generation) return key.ends_with("=0");
    return design_.initial_values.contains(key) && design_.initial_values.at(key) > 0;
  }

  std::string StemOfLock(const std::string& key) const {
    static const MlirPattern kLock(R"((.+?)(?:_cons|_prod)?_lock(?:_\d+)?)");
    std::string name = design_.NameOf(key.substr(0, key.find('=')));
    RE2::FullMatch(std::string(name), kLock, &name);
    return name;
  }

  // Neighbours that share a buffer hand it over by locks alone.
  void AddSharedBuffers() {
    // The two ports, by producer and consumer, and then by name.
    std::map<std::pair<TileIndex, TileIndex>, std::map<std::string, std::pair<int32_t, int32_t>>>
        shared;
    for (const bool for_room : {false, true}) {
      for (const auto& [key, acquirer] : acquirers_) {
        if (!releasers_.contains(key) || releasers_.at(key) == acquirer ||
            SignalsRoom(key) != for_room)
          continue;
        const TileIndex releaser = releasers_.at(key);
        const auto cores = for_room ? std::pair(acquirer, releaser) : std::pair(releaser, acquirer);
        auto& by_name = shared[cores];
        const std::string name = StemOfLock(key);
        // The lock for room may be named otherwise, which is clear only beside a single buffer.
        if (!by_name.contains(name) && !(for_room && by_name.size() == 1)) {
          by_name[name] = {AddPort(NodeOf(cores.first), name, true),
                           AddPort(NodeOf(cores.second), name, false)};
          AddNet(name, by_name[name].first, by_name[name].second, 0, {});
          net_of_source_[by_name[name].first] = graph_.nets_size() - 1;
        }
        const auto [source, target] =
            by_name.contains(name) ? by_name[name] : by_name.begin()->second;
        ports_.of_locks[{cores.first, key, false}] = source;
        ports_.of_locks[{cores.second, key, false}] = target;
        if (!for_room) continue;
        v1::GraphNet& net = *graph_.mutable_nets(net_of_source_.at(source));
        net.set_depth(net.depth() +
                      (design_.is_first_generation ? 1 : design_.initial_values.at(key)));
      }
    }
  }

  const MlirDesign& design_;
  const std::string& prefix_;
  int32_t shift_;
  v1::Graph& graph_;
  DesignPorts ports_;
  std::map<std::string, int32_t> uses_of_names_;
  std::map<TileIndex, int32_t> node_of_tile_;
  std::map<std::tuple<TileIndex, std::string, bool>, int32_t> linked_ends_;
  std::map<std::pair<TileIndex, bool>, int32_t> next_channels_;
  std::map<Channel, int32_t> routers_;
  std::map<int32_t, int32_t> net_of_source_;
  // By signal.
  std::map<std::string, TileIndex> acquirers_;
  std::map<std::string, TileIndex> releasers_;
  // Emptied once they are joined in a router.
  std::map<std::string, std::set<Channel>> channels_of_locks_;
};

}  // namespace

int32_t DesignPorts::PortOf(TileIndex core, const LockUse& use) const {
  const auto found = of_locks.find({core, use.key, use.produces});
  return found == of_locks.end() ? -1 : found->second;
}

DesignPorts AddDesignToGraph(const MlirDesign& design, const std::string& prefix, int32_t shift,
                             v1::Graph& graph) {
  return DesignGraphBuilder(design, prefix, shift, graph).Build();
}

std::vector<std::string> FunctionsOf(const MlirOp& core) {
  std::vector<std::string> functions;
  ForEachOpIn(core, [&](const MlirOp& op) {
    std::string callee = CalleeOf(op);
    if (!callee.empty() && functions.size() < kMostFunctions &&
        std::ranges::count(functions, callee) == 0)
      functions.push_back(std::move(callee));
  });
  return functions;
}

}  // namespace fabscope::aie
