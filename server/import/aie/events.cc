#include "server/import/aie/events.h"

#include <array>
#include <map>

#include "server/import/aie/array_facts.h"
#include "server/model/tile_group.h"

namespace fabscope::aie {
namespace {

constexpr std::array<std::array<std::string_view, 4>, 3> kEventNames = {{
#include "server/import/aie/event_names.inc"
}};

// Tools differ in case and underscores.
std::string BareName(std::string_view name) {
  std::string bare = Lower(name);
  std::erase(bare, '_');
  return bare;
}

v1::Activity ActivityOfEvent(Module module, std::string_view event) {
  static const std::map<std::string_view, v1::Activity> kOfCores = {
      {"LOCK_STALL", v1::ACTIVITY_LOCK_STALL},
      {"STREAM_STALL", v1::ACTIVITY_STREAM_STALL},
      {"MEMORY_STALL", v1::ACTIVITY_MEMORY_STALL},
      {"CASCADE_STALL", v1::ACTIVITY_CASCADE_STALL},
      {"ACTIVE", v1::ACTIVITY_ACTIVE},
      {"INSTR_EVENT_0", v1::ACTIVITY_EVENT0},
      {"INSTR_EVENT_1", v1::ACTIVITY_EVENT1},
      {"INSTR_CALL", v1::ACTIVITY_CALL},
      {"INSTR_RETURN", v1::ACTIVITY_RETURN}};
  if (module == Module::kCore)
    return kOfCores.contains(event) ? kOfCores.at(event) : v1::ACTIVITY_UNSPECIFIED;
  const bool waits =
      Contains(event, "STALL") || Contains(event, "STARVATION") || Contains(event, "BACKPRESSURE");
  return event.starts_with("DMA_") && waits ? v1::ACTIVITY_DMA_STALL : v1::ACTIVITY_UNSPECIFIED;
}

}  // namespace

std::string EventName(int generation, Module module, int64_t number) {
  if (number == 0) return "";
  const size_t table = generation == 1 ? 0 : generation == 5 ? 2 : 1;
  const std::vector<std::string_view> names =
      Split(Trim(kEventNames[table][static_cast<size_t>(module)]), ' ');
  const bool is_known = number > 0 && number < std::ssize(names) && names[number] != "-";
  return is_known ? std::string(names[number]) : fmt::format("EVENT_{}", number);
}

std::optional<std::string> CoreEventNamed(std::string_view text) {
  static const std::map<std::string, std::string> kNames = [] {
    // What mlir-aie's parser wrote in 2024.
    std::map<std::string, std::string> names = {{"event0", "INSTR_EVENT_0"},
                                                {"event1", "INSTR_EVENT_1"},
                                                {"vectorinstr", "INSTR_VECTOR"},
                                                {"lockacquireinstr", "INSTR_LOCK_ACQUIRE_REQ"},
                                                {"lockreleaseinstr", "INSTR_LOCK_RELEASE_REQ"}};
    for (const auto& generation : kEventNames) {
      for (const std::string_view name : Split(Trim(generation.front()), ' '))
        names.emplace(BareName(name), name);
    }
    return names;
  }();
  const auto found = kNames.find(BareName(Trim(text)));
  return found == kNames.end() ? std::nullopt : std::optional(found->second);
}

v1::Track DescribeEventTrack(Import& import, const Source& source, int32_t first_core_row,
                             const std::string& event) {
  import.profile().mutable_array();
  v1::Track track;
  if (source.module == Module::kInterface) {
    track.add_path(fmt::format("Interface tile {}", source.column));
  } else if (source.module == Module::kMemoryTile) {
    track.add_path(fmt::format("Memory tile {},{}", source.column, source.row));
  } else {
    *track.mutable_tile() = TileAt(source.column, source.row - first_core_row);
    track.add_path(TileGroup(fmt::format("{},{}", source.column, track.tile().row())));
    track.add_path(source.module == Module::kCore ? "Core" : "Memory");
  }
  track.add_path(event);
  track.set_clock(import.trace().Clock("AI Engine", v1::CLOCK_KIND_CYCLES));
  track.set_role(v1::TRACK_ROLE_TILE_EVENT);
  track.set_activity(ActivityOfEvent(source.module, event));
  return track;
}

void Redescribe(Import& import, TrackId id, v1::Track description) {
  v1::Track& track = import.trace().track(id);
  description.set_id(id);
  description.set_span_count(track.span_count());
  track = std::move(description);
}

void SetTraced(v1::Track& track, int64_t start, int64_t end) {
  track.mutable_traced()->set_start(start);
  track.mutable_traced()->set_end(std::max(start, end));
  track.mutable_traced()->set_unit(v1::TIME_UNIT_CYCLES);
}

}  // namespace fabscope::aie
