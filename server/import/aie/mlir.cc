// The MLIR that mlir-aie generates, and how it sets up the trace. mlir_choice.cc reads its design.
#include <map>

#include <re2/re2.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/slots.h"

namespace fabscope::aie {
namespace {

std::optional<Identity> RecogniseMlir(const FileHead& head) {
  static const RE2 kDevice(R"(\b(aie|AIE)\.(device|tile)\()", RE2::Latin1);
  if (!Lower(head.path).ends_with(".mlir") && !head.title.starts_with("module") &&
      !head.title.starts_with("//"))
    return std::nullopt;
  if (!RE2::PartialMatch(std::string(head.bytes.substr(0, 16'384)), kDevice)) return std::nullopt;
  return Identity{.role = FileRole::kContext, .stage = ReadStage::kBuild};
}

std::optional<int64_t> MlirAttribute(const std::string& line, std::string_view name) {
  int64_t value = 0;
  if (!Contains(line, name) ||
      !RE2::PartialMatch(line, RE2(fmt::format(R"(\b{} = (-?\w+))", name), RE2::Latin1),
                         RE2::CRadix(&value)))
    return std::nullopt;
  return value & 0xFFFF'FFFF;
}

class MlirReader {
 public:
  void Read(const MlirOp& op) {
    const std::string& line = op.text;
    if (op.name == "aie.device") config_.generation = Contains(line, "(xcvc19") ? 1 : 2;
    if (op.name.ends_with("pu.write32")) ReadWrite(line);
    if (op.name.ends_with("write32")) ReadMonitors(line);
    if (op.name == "arith.constant") ReadConstant(line);
    if (Contains(line, "enable_packet = 1") || Contains(line, "aie.trace")) ReadBufferSize(line);
    if (op.name.ends_with("tile") || Contains(line, "aie.trace")) ReadUnlowered(line);
    for (const MlirOp& inner : op.body) Read(inner);
  }

  SlotConfig Take() && { return std::move(config_); }

 private:
  void ReadConstant(const std::string& line) {
    static const RE2 kConstant(R"((%[\w.$-]+) = arith\.constant (-?\w+) : i32)", RE2::Latin1);
    std::string name;
    if (int64_t value = 0; RE2::PartialMatch(line, kConstant, &name, RE2::CRadix(&value)))
      constants_[name] = value & 0xFFFF'FFFF;
  }

  void ReadBufferSize(const std::string& line) {
    if (const std::optional<int64_t> bytes = MlirAttribute(line, "buffer_size")) {
      config_.buffer_bytes = *bytes;
      config_.buffer_bytes_if_old = 0;
    } else if (const std::optional<int64_t> words = MlirAttribute(line, "buffer_length")) {
      config_.buffer_bytes = *words * int64_t{sizeof(uint32_t)};
      config_.buffer_bytes_if_old = *words;
    }
  }

  // They are attributes, or since July 2026 operands that earlier lines define.
  std::pair<int64_t, int64_t> AddressAndValue(const std::string& line) {
    static const RE2 kOperands(R"(write32\((%[\w.$-]+), *(%[\w.$-]+)[,)])", RE2::Latin1);
    std::string address;
    std::string value;
    if (!RE2::PartialMatch(line, kOperands, &address, &value))
      return {MlirAttribute(line, "address").value_or(0), MlirAttribute(line, "value").value_or(0)};
    if (!constants_.contains(address) || !constants_.contains(value)) return {0, 0};
    return {constants_.at(address), constants_.at(value)};
  }

  static Source TileWritten(const std::string& line, int64_t address) {
    return {static_cast<int32_t>(MlirAttribute(line, "column").value_or(address >> 25) & 127),
            static_cast<int32_t>(MlirAttribute(line, "row").value_or(address >> 20) & 31)};
  }

  // A byte for each monitor: the port of the switch, of which 1 and 2 are the DMA's, and a bit that
  // is set for one that leads into the tile.
  void ReadMonitors(const std::string& line) {
    const auto [address, value] = AddressAndValue(line);
    if ((address & 0xF'FFFB) != 0x3'FF00) return;
    for (int32_t i = 0; i < 4; ++i) {
      const auto byte = static_cast<int32_t>(value >> (8 * i));
      if (const int32_t port = byte & 0x1F; port == 1 || port == 2)
        config_.monitors[TileWritten(line, address)][static_cast<int32_t>(address & 4) + i] = {
            .sends = (byte & 0x20) == 0, .channel = port - 1};
    }
  }

  void ReadWrite(const std::string& line) {
    const auto [address, value] = AddressAndValue(line);
    const int64_t offset = address & 0xF'FFFF;
    if ((offset & 0xFFFB) != 0x40E0) return;
    Source source = TileWritten(line, address);
    const std::map<int64_t, Module> modules = {
        {3, source.row == 0 ? Module::kInterface : Module::kCore},
        {1, Module::kMemory},
        {9, Module::kMemoryTile}};
    if (!modules.contains(offset >> 16)) return;
    source.module = modules.at(offset >> 16);
    for (int i = 0; i < 4; ++i) {
      config_.slots[source][(offset & 4) + i] = {
          EventName(config_.generation, source.module, value >> (8 * i) & 0xFF)};
    }
  }

  void ReadUnlowered(const std::string& line) {
    static const RE2 kTile(R"((%\w+) = aie\.(?:tile|logical_tile<\w+>)\((\d{1,2}), *(\d{1,2})\))");
    static const RE2 kBlock(R"(aie\.trace @\w+ *\((%\w+)\))");
    static const RE2 kType(R"(aie\.trace\.packet.*type *= *(\w+))");
    static const RE2 kEvent(R"re(aie\.trace\.event *<"(\w{1,80})">)re");
    static const MlirPattern kPort(R"(port<(\d)> port = DMA channel = (\d) direction = (\w+))");
    std::string word;
    if (int32_t number = 0, channel = 0; RE2::PartialMatch(line, kPort, &number, &channel, &word))
      config_.monitors[block_][number] = {.sends = word == "MM2S", .channel = channel};
    if (Source tile; RE2::PartialMatch(line, kTile, &word, &tile.column, &tile.row))
      tiles_[word] = tile;
    if (RE2::PartialMatch(line, kBlock, &word)) {
      block_ = tiles_[word];
      block_.module = block_.row == 0                              ? Module::kInterface
                      : block_.row == 1 && config_.generation != 1 ? Module::kMemoryTile
                                                                   : Module::kCore;
      next_slot_ = 0;
    }
    if (RE2::PartialMatch(line, kType, &word) && word == "mem") block_.module = Module::kMemory;
    for (re2::StringPiece rest(line);
         next_slot_ < kSlots && RE2::FindAndConsume(&rest, kEvent, &word);)
      config_.slots[block_][next_slot_++] = {word};
  }

  SlotConfig config_{.may_be_shifted = true};
  std::map<std::string, Source> tiles_;
  std::map<std::string, int64_t> constants_;
  Source block_;
  size_t next_slot_ = kSlots;
};

}  // namespace

absl::StatusOr<SlotConfig> ReadSlotsOfMlir(Import& import, size_t file) {
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(file));
  return SlotsOfDevice(ParseMlir(text, import.limits().nesting).root);
}

SlotConfig SlotsOfDevice(const MlirOp& device) {
  MlirReader reader;
  reader.Read(device);
  return std::move(reader).Take();
}

const Format kMlir{
    .id = "aie_mlir", .title = "MLIR design", .recognise = RecogniseMlir, .read = ReadLater};

}  // namespace fabscope::aie
