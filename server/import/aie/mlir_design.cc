#include "server/import/aie/mlir_design.h"

#include <algorithm>

#include "base/text.h"

namespace fabscope::aie {
namespace {

// Such as "64x64xbf16", from the first memref in the text.
ObjectType ObjectTypeIn(const std::string& text) {
  static const MlirPattern kMemref(R"(memref<(((?:\d{1,7}x){0,8})[a-z]+(\d{1,3})(\w*)))");
  ObjectType type;
  std::string shape;
  std::string variant;
  int64_t bits = 0;
  if (!RE2::PartialMatch(text, kMemref, &type.text, &shape, &bits, &variant)) return type;
  for (const std::string_view size : Split(shape, 'x'))
    bits = std::min(bits * ParseInt(size).value_or(1), int64_t{1} << 38);
  type.text = ToText(type.text, 100);
  type.bytes = variant.empty() ? bits / 8 : 0;
  return type;
}

class DesignReader {
 public:
  explicit DesignReader(MlirDesign& design) : design_(design) {}

  // A value may be used above its definition.
  void Read(const MlirOp& device) {
    ForEachOpIn(device, [&](const MlirOp& op) {
      if (op.name == "aie.tile" || op.name == "aie.logicaltile") ReadTile(op);
      if (op.name == "aie.buffer" || op.name == "aie.lock") ReadSymbol(op);
    });
    ForEachOpIn(device, [&](const MlirOp& op) {
      if (op.name == "aie.objectfifo" || op.name.ends_with(".createobjectfifo")) ReadFifo(op);
      if (op.name == "aie.objectfifo.link") ReadLink(op);
      if (op.name == "aie.core") ReadCore(op);
      if (op.name == "aie.cascadeflow") ReadCascade(op);
      if (op.name == "aie.flow" || op.name == "aie.packetflow") ReadFlow(op);
      if (op.name == "aie.mem" || op.name == "aie.memtiledma") ReadRings(op);
      if (op.name == "aie.shimdmaallocation") ReadHostName(op);
    });
  }

 private:
  void ReadTile(const MlirOp& op) {
    static const MlirPattern kPlace(R"(\( (\d{1,2}) , (\d{1,2}) \))");
    DesignTile tile{.handle = op.result};
    if (int32_t column = 0, row = 0; RE2::PartialMatch(op.text, kPlace, &column, &row)) {
      tile.place = {column, row};
      const auto [known, is_new] = tile_of_place_.emplace(*tile.place, design_.tiles.size());
      tile_of_handle_[op.result] = known->second;
      if (!is_new) return;
    } else {
      tile_of_handle_[op.result] = design_.tiles.size();
    }
    const int32_t row = tile.place ? tile.place->second : -1;
    if (row == 0 || Contains(op.text, "<Shim")) tile.kind = DesignTile::kInterface;
    if ((row == 1 && !design_.is_first_generation) || Contains(op.text, "<MemTile"))
      tile.kind = DesignTile::kMemory;
    design_.tiles.push_back(std::move(tile));
  }

  void ReadSymbol(const MlirOp& op) {
    static const MlirPattern kSymbol(R"re(sym_name = "([^"]*)")re");
    static const MlirPattern kInitial(R"(\binit = (\d{1,4}))");
    if (std::string name; RE2::PartialMatch(op.text, kSymbol, &name))
      design_.symbols[op.result] = name;
    if (int32_t value = 0; RE2::PartialMatch(op.text, kInitial, &value))
      design_.initial_values[op.result] = value;
  }

  // Those among the operands, in their order.
  std::vector<TileIndex> TilesIn(const MlirOp& op) const {
    static const MlirPattern kValue("(%)");
    std::vector<TileIndex> tiles;
    for (const std::string& handle : AllMatches(op.text, kValue)) {
      if (tile_of_handle_.contains(handle)) tiles.push_back(tile_of_handle_.at(handle));
    }
    return tiles;
  }

  void ReadCore(const MlirOp& op) {
    if (const std::vector<TileIndex> tiles = TilesIn(op); !tiles.empty())
      design_.tiles[tiles.front()].core = &op;
  }

  void ReadCascade(const MlirOp& op) {
    if (const std::vector<TileIndex> tiles = TilesIn(op); tiles.size() == 2)
      design_.cascades.emplace_back(tiles[0], tiles[1]);
  }

  void ReadFifo(const MlirOp& op) {
    static const MlirPattern kName(R"(^\S+ (@))");
    static const MlirPattern kDepths(R"(\} , (\[[^\]]*\]|\d+))");
    static const MlirPattern kDepth(R"(\b(\d{1,4})\b)");
    static const MlirPattern kNeedsDma("dimensions|via_DMA = true|repeat_count");
    static const MlirPattern kTypes("(objectfifo<)");
    const std::vector<TileIndex> tiles = TilesIn(op);
    ObjectFifo fifo{.key = op.result, .object = ObjectTypeIn(op.text)};
    if (tiles.size() < 2 || (fifo.key.empty() && !RE2::PartialMatch(op.text, kName, &fifo.key)))
      return;
    fifo.producer = tiles.front();
    fifo.consumers.assign(tiles.begin() + 1, tiles.end());
    std::string depths;
    RE2::PartialMatch(op.text, kDepths, &depths);
    for (const std::string& depth : AllMatches(depths, kDepth))
      fifo.depths.push_back(static_cast<int32_t>(ParseInt(depth).value_or(0)));
    fifo.needs_dma = RE2::PartialMatch(op.text, kNeedsDma);
    // Its consumers take objects of another size.
    if (AllMatches(op.text, kTypes).size() > 1) fifo.object.bytes = 0;
    design_.fifos.push_back(std::move(fifo));
  }

  void ReadLink(const MlirOp& op) {
    static const MlirPattern kSides(R"(\[([^\]]*)\] -> \[([^\]]*)\]|\{([^}]*)\} , \{([^}]*)\})");
    static const MlirPattern kKey("(@|%)");
    std::array<std::string, 4> sides;
    if (RE2::PartialMatch(op.text, kSides, &sides.at(0), &sides.at(1), &sides.at(2), &sides.at(3)))
      design_.links.push_back(
          {AllMatches(sides[0] + sides[2], kKey), AllMatches(sides[1] + sides[3], kKey)});
  }

  // Nothing for a port of the trace, of control or of the switch.
  std::optional<Channel> ChannelAt(const std::string& end, bool sends) const {
    static const MlirPattern kEnd(R"re((%) , "?(DMA|Core|PLIO|NOC)"? : (\d{1,2}))re");
    std::string handle;
    std::string bundle;
    Channel channel{.sends = sends};
    if (!RE2::PartialMatch(end, kEnd, &handle, &bundle, &channel.number) ||
        !tile_of_handle_.contains(handle))
      return std::nullopt;
    channel.tile = tile_of_handle_.at(handle);
    channel.is_of_core = EqualsIgnoringCase(bundle, "Core");
    return channel;
  }

  void ReadFlow(const MlirOp& op) {
    static const MlirPattern kEnds(R"re((% , "?\w+"? : \d+))re");
    std::vector<std::string> ends = AllMatches(op.text, kEnds);
    for (const bool wants_source : {true, false}) {
      for (const MlirOp& inner : op.body) {
        if ((inner.name == "aie.packetsource") == wants_source)
          std::ranges::move(AllMatches(inner.text, kEnds), std::back_inserter(ends));
      }
    }
    const std::optional<Channel> source = ends.empty() ? std::nullopt : ChannelAt(ends[0], true);
    for (size_t i = 1; source && i < ends.size(); ++i) {
      if (const std::optional<Channel> target = ChannelAt(ends[i], false))
        design_.flows[*source].push_back(*target);
    }
  }

  void AddToRing(const MlirOp& op, DmaRing& ring) const {
    static const MlirPattern kBuffer(R"(dma_?bd [(<]+ (%))");
    for (std::string& buffer : AllMatches(op.text, kBuffer)) {
      ring.buffers.insert(std::move(buffer));
      ring.object = ObjectTypeIn(op.text);
    }
    std::ranges::move(design_.LockUsesOf(op), std::back_inserter(ring.locks));
  }

  void ReadRings(const MlirOp& dma) {
    static const MlirPattern kStart(R"re(\( "?(S2MM|MM2S)"? ,? (\d{1,2})(?: , (\^\w+))?)re");
    static const MlirPattern kLabel(R"((\^\w+))");
    const std::vector<TileIndex> tiles = TilesIn(dma);
    std::map<std::string, size_t> blocks;
    for (size_t i = 0; i < dma.body.size(); ++i) blocks.emplace(dma.body[i].name, i);
    for (const MlirOp& start : dma.body) {
      std::string direction;
      std::string label;
      Channel channel;
      if (tiles.empty() || (start.name != "aie.dmastart" && start.name != "aie.dma") ||
          !RE2::PartialMatch(start.text, kStart, &direction, &channel.number, &label))
        continue;
      channel.tile = tiles.front();
      channel.sends = EqualsIgnoringCase(direction, "MM2S");
      DmaRing& ring = design_.rings[channel];
      // `aie.dma` holds its descriptors itself.
      AddToRing(start, ring);
      // Each block is followed once, which also ends the ring.
      for (auto block = blocks.extract(Lower(label)); !label.empty() && !block.empty();
           block = blocks.extract(Lower(label))) {
        for (size_t i = block.mapped() + 1;
             i < dma.body.size() && !dma.body[i].name.starts_with('^'); ++i) {
          AddToRing(dma.body[i], ring);
          if (dma.body[i].name == "aie.nextbd") RE2::PartialMatch(dma.body[i].text, kLabel, &label);
        }
      }
    }
  }

  // The tile is an operand, or until 2025 only a column.
  void ReadHostName(const MlirOp& op) {
    static const MlirPattern kChannel(R"((@) \((?:% ,)? (S2MM|MM2S) , (\d{1,2})(?: , (\d{1,2}))?)");
    std::string name;
    std::string direction;
    std::string column;
    Channel channel;
    if (!RE2::PartialMatch(op.text, kChannel, &name, &direction, &channel.number, &column)) return;
    const std::vector<TileIndex> tiles = TilesIn(op);
    const auto placed = tile_of_place_.find({ParseInt(column).value_or(-1), 0});
    if (tiles.empty() && placed == tile_of_place_.end()) return;
    channel.tile = tiles.empty() ? placed->second : tiles.front();
    channel.sends = EqualsIgnoringCase(direction, "MM2S");
    std::string_view bare = std::string_view(name).substr(1);
    ConsumeSuffix(bare, "_shim_alloc");
    design_.host_names[channel] = bare;
  }

  MlirDesign& design_;
  std::map<std::string, TileIndex> tile_of_handle_;
  std::map<std::pair<int32_t, int32_t>, TileIndex> tile_of_place_;
};

}  // namespace

MlirDesign::MlirDesign(const MlirOp& device)
    : is_first_generation(device.name != "aie.device" || Contains(device.text, "xcvc19")) {
  static const MlirPattern kName("(@)");
  if (RE2::PartialMatch(device.text, kName, &name)) name = ToText(name.substr(1), 200);
  DesignReader(*this).Read(device);
}

std::vector<LockUse> MlirDesign::LockUsesOf(const MlirOp& op) const {
  static const MlirPattern kOfFifo(R"((?:acquire|release)\W*?(?:\w+ > \( )?(@|%))");
  static const MlirPattern kProduces(R"([(<] Produce)");
  static const MlirPattern kObjects(R"(, (\d{1,4}) \))");
  static const MlirPattern kOfLock(R"re(use_?lock \( (%) , "?(\w+)"?(?: , (\d{1,4}))?)re");
  if (op.name == "aie.objectfifo.acquire" || op.name == "aie.objectfifo.release") {
    LockUse use{.acquires = op.name.ends_with("acquire"),
                .is_of_fifo = true,
                .produces = RE2::PartialMatch(op.text, kProduces)};
    RE2::PartialMatch(op.text, kOfFifo, &use.key);
    RE2::PartialMatch(op.text, kObjects, &use.objects);
    return {use};
  }
  std::vector<LockUse> uses;
  if (op.name != "aie.uselock" && op.name != "aie.dma") return uses;
  re2::StringPiece rest(op.text);
  for (std::string lock, action, value;
       RE2::FindAndConsume(&rest, kOfLock, &lock, &action, &value);) {
    uses.push_back(
        {.acquires = !EqualsIgnoringCase(action, "Release"),
         .key = is_first_generation ? lock.append("=").append(value) : lock,
         .objects = is_first_generation ? 1 : static_cast<int32_t>(ParseInt(value).value_or(1))});
  }
  return uses;
}

std::string MlirDesign::NameOf(const std::string& handle) const {
  return symbols.contains(handle) ? symbols.at(handle) : handle.substr(1);
}

std::string CalleeOf(const MlirOp& op) {
  static const MlirPattern kCallee("call (@)");
  std::string callee;
  const bool is_call = op.name == "func.call" || op.name == "call";
  return is_call && RE2::PartialMatch(op.text, kCallee, &callee) ? ToText(callee.substr(1), 200)
                                                                 : "";
}

}  // namespace fabscope::aie
