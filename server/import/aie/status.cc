// The state of an array at one moment: xbutil's text, XRT's warnings and its status JSON.
#include "base/status.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "base/enum_words.h"
#include "present/table.h"
#include "server/catalog/aie.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"
#include "server/import/parse/json.h"

namespace fabscope::aie {
namespace {

// Gathers what the files say; of two words on one thing, the later stands.
class StatusTable {
 public:
  explicit StatusTable(Import& import)
      : import_(import), array_(*import.profile().mutable_array()) {}

  // `status` is a list such as `disabled, east_lock_stall` or `Enable,Stream_Stall_MS0`. A hung
  // core reads `disabled` once the host has ended the graph, so only one that is not stalled counts
  // as finished.
  void SetCore(const v1::Tile& tile, const std::string& status) {
    static const RE2 kWordFirst(R"(\b([nsew])(?:orth|outh|ast|est)_(lock|memory)_stall)");
    static const RE2 kWordLast(R"((lock|memory|stream|cascade)_stall(?:_(\w+))?)");
    const std::string lower = Lower(status);
    std::string kind;
    std::string place;
    stored::v1::CoreState& core = cores_[{tile.column(), tile.row()}] = {};
    *core.mutable_tile() = tile;
    if (RE2::PartialMatch(lower, kWordFirst, &place, &kind) ||
        RE2::PartialMatch(lower, kWordLast, &kind, &place)) {
      core.set_stall(EnumOfWord<v1::StallKind>(kind));
      core.set_place(absl::AsciiStrToUpper(place));
    }
    core.set_finished(kind.empty() && (Contains(lower, "done") || Contains(lower, "disabled")));
    Note(tile, "core", status);
    if (Contains(lower, "error_halt")) halted_[{tile.column(), tile.row()}];
  }

  // Counts only for a core that has halted.
  void AddError(const v1::Tile& tile, const std::string& error) {
    const auto halted = halted_.find({tile.column(), tile.row()});
    if (halted != halted_.end() && !error.empty()) halted->second += ", " + error;
  }

  void SetLock(const v1::Tile& tile, int32_t id, const std::string& state) {
    const auto known = EnumOfWord<stored::v1::LockState>(state);
    if (known != stored::v1::LOCK_STATE_UNSPECIFIED)
      locks_[{tile.column(), tile.row(), id}] = known;
    if (known != stored::v1::LOCK_STATE_RELEASED_FOR_WRITE && state != "0")
      Note(tile, fmt::format("lock {}", id), state);
  }

  void SetDma(const v1::Tile& tile, const std::string& channel, const std::string& state) {
    if (!EqualsIgnoringCase(state, "idle")) Note(tile, Lower(channel), state);
  }

  absl::Status Store() {
    for (const auto& [tile, errors] : halted_) {
      import_.diagnostics().Count(kHaltedCore, {}, "tile {},{} halted on an error{}", tile.first,
                                  tile.second, ToText(errors, 200));
    }
    for (auto& [tile, core] : cores_) *array_.add_cores() = std::move(core);
    for (const auto& [key, state] : locks_) {
      stored::v1::LockStatus& lock = *array_.add_locks();
      *lock.mutable_tile() = TileAt(key[0], key[1]);
      lock.set_id(key[2]);
      lock.set_state(state);
    }
    v1::Table table = MakeTable(table_id::kTileStatus, "Tile status", v1::SOURCE_REPORTED,
                                {{"tile", "Tile"}, {"part", "Part"}, {"state", "State"}});
    for (const auto& [key, state] : notes_)
      AddRow(table,
             {fmt::format("{},{}", std::get<0>(key), std::get<1>(key)), std::get<2>(key), state});
    AddNote(table, "Idle channels and empty, free locks are left out.");
    return notes_.empty() ? absl::OkStatus() : import_.AddReportedTable(std::move(table));
  }

 private:
  void Note(const v1::Tile& tile, const std::string& part, const std::string& state) {
    notes_[{tile.column(), tile.row(), ToText(part, 100)}] = ToText(state, 200);
  }

  Import& import_;
  stored::v1::Array& array_;
  std::map<std::pair<int32_t, int32_t>, stored::v1::CoreState> cores_;
  // The errors of each core that has halted, each after a comma.
  std::map<std::pair<int32_t, int32_t>, std::string> halted_;
  std::map<std::array<int32_t, 3>, stored::v1::LockState> locks_;
  std::map<std::tuple<int32_t, int32_t, std::string>, std::string> notes_;
};

std::optional<Identity> RecogniseStatusText(const FileHead& head) {
  static const RE2 kWarning(
      R"((?m)(^|\r)\s*\[XRT\] WARNING: (Potential (stuck cores|deadlock/hang) found in AI Engines|AIE Trace Buffer is full))",
      RE2::Latin1);
  static const RE2 kDump(R"(Aie_Metadata\s+GRAPH\[)", RE2::Latin1);
  const re2::StringPiece text(head.bytes.data(), head.bytes.size());
  const bool is_dump = RE2::PartialMatch(text, kDump);
  if (Lower(head.path).ends_with(".md") || (!is_dump && !RE2::PartialMatch(text, kWarning)))
    return std::nullopt;
  return Identity{.role = FileRole::kCompanion,
                  .stage = ReadStage::kLast,
                  .slot = is_dump ? "dump" : "console",
                  .series = "status",
                  .part = is_dump ? 1 : 0};
}

// As against console output that holds only XRT's warnings.
bool IsDump(const InputFile& file) { return file.identity.slot == "dump"; }

absl::Status ReadStatusText(Import& import, std::span<const size_t> files) {
  static const RE2 kStuck(R"(stuck cores.*Tile : \((\d{1,3}),(\d{1,3})\) Status \w+ : (\S+))",
                          RE2::Latin1);
  static const RE2 kField(R"(\s*([\w ]+?)\s*:\s*(.*?)\s*)", RE2::Latin1);
  StatusTable status(import);
  stored::v1::Array& array = *import.profile().mutable_array();
  for (const size_t file : files) {
    v1::Tile tile;
    std::string section;
    std::string channel;
    LineReader lines = import.Lines(file);
    for (std::string_view line; lines.Next(line);) {
      if (Contains(line, "found in AI Engines")) array.set_reported_stuck(true);
      if (Contains(line, "AIE Trace Buffer is full")) array.set_buffer_full(true);
      std::string key;
      std::string value;
      if (int column = 0, row = 0;
          RE2::PartialMatch({line.data(), line.size()}, kStuck, &column, &row, &value))
        status.SetCore(TileAt(column, row), value);
      if (!IsDump(import.file(file)) ||
          !RE2::FullMatch({line.data(), line.size()}, kField, &key, &value))
        continue;
      const std::optional<int32_t> number = Coordinate(ParseDouble(value));
      if (value.empty() && key != "Channel") section = key;
      if (key == "Column") tile.set_column(number.value_or(0));
      if (key == "Row") tile.set_row(number.value_or(0));
      if (key == "Id") channel = section + std::to_string(number.value_or(0));
      if (key == "Status" && section == "Core") status.SetCore(tile, value);
      if (key == "Channel Status" && (section == "S2MM" || section == "MM2S"))
        status.SetDma(tile, channel, value);
      if (const std::optional<int32_t> id = Coordinate(ParseDouble(key)); id && section == "Locks")
        status.SetLock(tile, *id, value);
    }
    RETURN_IF_ERROR(lines.status());
  }
  // Warnings alone add nothing to a status JSON that was read before.
  const bool has_dump =
      std::ranges::any_of(files, [&](size_t file) { return IsDump(import.file(file)); });
  return has_dump || array.cores().empty() ? status.Store() : absl::OkStatus();
}

std::optional<Identity> RecogniseStatusJson(const FileHead& head) {
  const std::string_view start = head.start();
  if (!head.title.starts_with('{') || !Contains(start, "\"aie_metadata\"") ||
      !Contains(start, "\"graphs\"") || Contains(start, "\"driver_config\""))
    return std::nullopt;
  return Identity{.role = FileRole::kCompanion,
                  .stage = ReadStage::kHost,
                  .slot = "status",
                  .part = RankByDigits(head.path)};
}

absl::Status ReadStatusJson(Import& import, std::span<const size_t> files) {
  StatusTable status(import);
  const auto read_tile = [&](const Json& described) {
    const v1::Tile tile = TileAt(Coordinate(described["column"].Number()).value_or(0),
                                 Coordinate(described["row"].Number()).value_or(0));
    std::string core(described["core"]["status"].Text());
    for (const Json& word : described["core"]["status"].Items())
      core += (core.empty() ? "" : ", ") + word.Word();
    if (!core.empty()) status.SetCore(tile, core);
    for (const Json& module : described["errors"].Items()) {
      for (const Json& error : module["error"].Items())
        status.AddError(tile, error["value"].Word());
    }
    for (const Json& lock : described["locks"].Items()) {
      if (const std::optional<int32_t> id = Coordinate(lock["name"].Number()))
        status.SetLock(tile, *id, lock["value"].Word());
    }
    for (const std::string direction : {"s2mm", "mm2s"}) {
      for (const Json& channel : described["dma"][direction]["channel"].Items())
        status.SetDma(tile, direction + channel["id"].Word(), channel["channel_status"].Word());
    }
  };
  RETURN_IF_ERROR(import.WithJson(files.front(), [&](const Json& root) {
    std::vector<Json> devices = root["devices"].Items();
    for (const Json& graph :
         (devices.empty() ? root : devices.front())["aie_metadata"]["graphs"].Items())
      std::ranges::for_each(graph["tile"].Items(), read_tile);
  }));
  return status.Store();
}

}  // namespace

const Format kStatusText{.id = "aie_status_text",
                         .title = "AI Engine status",
                         .recognise = RecogniseStatusText,
                         .read = ReadStatusText,
                         .is_last_resort = true};
const Format kStatusJson{.id = "aie_status",
                         .title = "AI Engine status",
                         .recognise = RecogniseStatusJson,
                         .read = ReadStatusJson};

}  // namespace fabscope::aie
