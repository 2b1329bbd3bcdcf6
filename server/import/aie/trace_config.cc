// aie_event_runtime_config.json: how XRT set up the trace.
#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "server/import/aie/array_facts.h"
#include "server/import/aie/formats.h"
#include "server/import/aie/slots.h"
#include "server/import/parse/json.h"

namespace fabscope::aie {
namespace {

std::optional<Identity> RecogniseTraceConfig(const FileHead& head) {
  if (!head.title.starts_with('{') || !Contains(head.start(), "\"EventTraceConfigs\""))
    return std::nullopt;
  return Identity{.role = FileRole::kContext, .stage = ReadStage::kBuild, .slot = "slots"};
}

int64_t WholeOf(const Json& number) {
  return static_cast<int64_t>(std::clamp(number.Number().value_or(0), -1.0, 1e6));
}

// `broadcasts` are the core's, whose events a memory module sees under the numbers from 107 on.
void AddXrtSlots(const Json& tile, const Json& module_config, Module module,
                 const std::vector<Json>& broadcasts, SlotConfig& config) {
  const std::optional<int32_t> column = Coordinate(tile["column"].Number());
  const std::vector<Json> events = module_config["traced_events"].Items();
  for (size_t i = 0; column && i < std::min(events.size(), kSlots); ++i) {
    const int64_t broadcast = WholeOf(events[i]) - 107;
    const bool of_core =
        broadcast >= 0 && broadcast < std::ssize(broadcasts) && WholeOf(broadcasts[broadcast]) > 0;
    config.slots[{*column, Coordinate(tile["row"].Number()).value_or(0), module}][i] = {
        EventName(config.generation, of_core ? Module::kCore : module,
                  WholeOf(of_core ? broadcasts[broadcast] : events[i])),
        of_core};
  }
}

// Only the first generation has cores in row 1, and only the later ones have memory tiles.
void InferGeneration(const Json& traces, SlotConfig& config) {
  const bool has_memory_tiles = !traces["MemTileTraceConfig"].Items().empty();
  const bool has_core_in_row_1 =
      std::ranges::any_of(traces["TileTraceConfig"].Items(),
                          [](const Json& tile) { return WholeOf(tile["row"]) == 1; });
  config.generation = has_memory_tiles ? 2 : 1;
  config.is_generation_guessed = !has_memory_tiles && !has_core_in_row_1;
}

void AddXrtConfigs(const Json& root, SlotConfig& config) {
  for (const Json& entry : root["EventTraceConfigs"].Items()) {
    const Json traces = entry["TraceConfig"];
    if (config.generation == 0) InferGeneration(traces, config);
    for (const Json& tile : traces["TileTraceConfig"].Items()) {
      const Json core = tile["core_trace_config"];
      std::vector<Json> broadcasts =
          core["BroadcastTraceConfig"]["internal_events_broadcast"].Items();
      if (broadcasts.empty()) broadcasts = core["internal_events_broadcast"].Items();
      AddXrtSlots(tile, core, Module::kCore, {}, config);
      AddXrtSlots(tile, tile["memory_trace_config"], Module::kMemory, broadcasts, config);
      if (config.start_event == 0) config.start_event = WholeOf(core["start_event"]);
      constexpr int64_t kEvent1 = 34;
      if (WholeOf(core["stop_event"]) == kEvent1) config.stops_at_event1 = true;
    }
    for (const auto& [list, module] : {std::pair("MemTileTraceConfig", Module::kMemoryTile),
                                       {"InterfaceTileTraceConfig", Module::kInterface},
                                       {"ShimTraceConfig", Module::kInterface}}) {
      for (const Json& tile : traces[list].Items()) AddXrtSlots(tile, tile, module, {}, config);
    }
  }
}

}  // namespace

absl::StatusOr<SlotConfig> ReadSlotsOfXrt(Import& import, size_t file) {
  SlotConfig config{.generation = import.profile().array().generation()};
  RETURN_IF_ERROR(import.WithJson(file, [&](const Json& root) { AddXrtConfigs(root, config); }));
  return config;
}

const Format kTraceConfig{.id = "aie_trace_config",
                          .title = "AI Engine trace configuration",
                          .recognise = RecogniseTraceConfig,
                          .read = ReadLater};

}  // namespace fabscope::aie
