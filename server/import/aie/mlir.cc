// The MLIR that mlir-aie generates, read only for how it sets up the trace.
#include <map>

#include <re2/re2.h>

#include "base/status.h"
#include "base/text.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/slots.h"

namespace fabscope::aie {
namespace {

std::optional<Identity> RecogniseMlir(const FileHead& head) {
  static const RE2 kDevice(R"((?m)^\s*aie\.device\()", RE2::Latin1);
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
  void Read(const std::string& line) {
    if (Contains(line, "aie.device(")) config_.generation = Contains(line, "(xcvc19") ? 1 : 2;
    if (Contains(line, "npu.write32")) ReadWrite(line);
    if (Contains(line, "enable_packet = 1"))
      config_.buffer_bytes = MlirAttribute(line, "buffer_length").value_or(0);
    if (Contains(line, "aie.tile(") || Contains(line, "aie.trace")) ReadUnlowered(line);
  }

  SlotConfig Take() && { return std::move(config_); }

 private:
  void ReadWrite(const std::string& line) {
    const int64_t address = MlirAttribute(line, "address").value_or(0);
    const int64_t offset = address & 0xF'FFFF;
    if ((offset & 0xFFFB) != 0x40E0) return;
    Source source{static_cast<int32_t>(MlirAttribute(line, "column").value_or(address >> 25) & 127),
                  static_cast<int32_t>(MlirAttribute(line, "row").value_or(address >> 20) & 31)};
    const std::map<int64_t, Module> modules = {
        {3, source.row == 0 ? Module::kInterface : Module::kCore},
        {1, Module::kMemory},
        {9, Module::kMemoryTile}};
    if (!modules.contains(offset >> 16)) return;
    source.module = modules.at(offset >> 16);
    const int64_t value = MlirAttribute(line, "value").value_or(0);
    for (int i = 0; i < 4; ++i) {
      config_.slots[source][(offset & 4) + i] = {
          EventName(config_.generation, source.module, value >> (8 * i) & 0xFF)};
    }
  }

  void ReadUnlowered(const std::string& line) {
    static const RE2 kTile(R"((%\w+) = aie\.tile\((\d{1,2}), *(\d{1,2})\))");
    static const RE2 kBlock(R"(aie\.trace @\w+ *\((%\w+)\))");
    static const RE2 kType(R"(aie\.trace\.packet.*type *= *(\w+))");
    static const RE2 kEvent(R"re(aie\.trace\.event *<"(\w{1,80})">)re");
    std::string word;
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
  Source block_;
  size_t next_slot_ = kSlots;
};

}  // namespace

absl::StatusOr<SlotConfig> ReadSlotsOfMlir(Import& import, size_t file) {
  ASSIGN_OR_RETURN(const std::string text, import.ReadWhole(file));
  MlirReader reader;
  for (const std::string_view line : FilledLines(text, SIZE_MAX)) {
    if (!line.starts_with("//")) reader.Read(std::string(line));
  }
  return std::move(reader).Take();
}

const Format kMlir{
    .id = "aie_mlir", .title = "MLIR design", .recognise = RecogniseMlir, .read = ReadLater};

}  // namespace fabscope::aie
