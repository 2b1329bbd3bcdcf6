#include "server/import/aie/vcd_tiles.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

namespace fabscope::aie {

std::optional<VcdTiles::Probe> VcdTiles::Declare(std::string_view name) {
  static const RE2 kSignal(R"((array|mem_row)\.tile_(\d{1,3})_(\d{1,2})\.(\S+))", RE2::Latin1);
  if (!Contains(name, "array.tile_") && !Contains(name, "mem_row.tile_")) return std::nullopt;
  std::string part;
  std::string signal;
  Source source;
  if (!RE2::PartialMatch({name.data(), name.size()}, kSignal, &part, &source.column, &source.row,
                         &signal))
    return std::nullopt;
  if (part == "mem_row") {
    last_memory_row_ = std::max(last_memory_row_, source.row);
    return std::nullopt;
  }
  const auto [index, is_new] = tile_indices_.try_emplace(source, tiles_.size());
  if (is_new) tiles_.push_back({source});
  uint32_t* value = ValueOf(tiles_[index->second], signal);
  return value != nullptr ? std::optional(Probe{value, index->second}) : std::nullopt;
}

// The group of stalls is left out: it also covers being active and being disabled.
uint32_t* VcdTiles::ValueOf(Tile& tile, const std::string& signal) {
  static const RE2 kCoreEvent(R"(cm\.event_trace\.event(2[3-68]|3[3-6])_\w+)");
  static const RE2 kDmaEvent(
      R"(mm\.event_trace\.event\d+_(dma_(?:s2mm|mm2s)_\d_(?:stalled_lock\w{0,8}|\w{6}_(?:starvation|backpressure)|finished_bd)))");
  static const RE2 kPlace(
      R"(cm\.proc\.core_status\.(stream|acc_stream|lock|memory)_stall_(SS\d|MS\d|SCD|MCD|[SWNE]))");
  static const RE2 kRequest(R"(cm\.proc\.lock_adaptor_([SWNE])\.id)");
  static const RE2 kLock(R"(mm\.locks\.(locked|value)_(\d{1,2}))");
  std::string word;
  std::string place;
  int number = 0;
  if (RE2::FullMatch(signal, kCoreEvent, &number))
    return &tile.events[EventName(1, Module::kCore, number)].value;
  if (RE2::FullMatch(signal, kDmaEvent, &word)) {
    Event& event = tile.events[absl::AsciiStrToUpper(word)];
    event.module = Module::kMemory;
    return &event.value;
  }
  if (RE2::FullMatch(signal, kPlace, &word, &place)) {
    std::deque<StallPlace>& places =
        tile.events[(word == "acc_stream" ? "CASCADE" : absl::AsciiStrToUpper(word)) + "_STALL"]
            .places;
    const auto known = std::ranges::find(places, place, &StallPlace::name);
    return &(known != places.end() ? *known : places.emplace_back(StallPlace{place})).is_set;
  }
  if (RE2::FullMatch(signal, kRequest, &word)) return &tile.requested_locks[word];
  if (!RE2::FullMatch(signal, kLock, &word, &number)) return nullptr;
  Lock& lock = tile.locks[number];
  // Later generations have counters without an owner.
  lock.has_owner = lock.has_owner || word == "locked";
  return word == "locked" ? &lock.locked : &lock.value;
}

void VcdTiles::AddTracks() {
  stored::v1::Array& array = *import_.profile().mutable_array();
  if (array.first_core_row() == 0) array.set_first_core_row(last_memory_row_ + 1);
  if (array.generation() == 0) array.set_generation(last_memory_row_ > 0 ? 2 : 1);
  for (const auto& [source, index] : tile_indices_) {
    for (auto& [name, event] : tiles_[index].events) {
      event.name = import_.trace().Name(name);
      event.level.track = import_.trace().Track(DescribeEventTrack(
          import_, {source.column, source.row, event.module}, array.first_core_row(), name));
    }
    for (auto& [id, lock] : tiles_[index].locks) {
      if (!lock.has_owner) continue;
      v1::Track track = DescribeEventTrack(import_, {source.column, source.row, Module::kMemory},
                                           array.first_core_row(), fmt::format("Lock {}", id));
      track.set_activity(v1::ACTIVITY_LOCK_STATE);
      track.set_port(std::to_string(id));
      lock.level.track = import_.trace().Track(std::move(track));
    }
  }
}

void VcdTiles::Settle(int64_t cycle) {
  for (const size_t index : changed_) {
    Tile& tile = tiles_[index];
    tile.changed = false;
    for (auto& [name, event] : tile.events) SettleEvent(tile, event, cycle);
    for (auto& [id, lock] : tile.locks) SettleLock(lock, cycle);
  }
  changed_.clear();
}

void VcdTiles::SettleEvent(const Tile& tile, Event& event, int64_t cycle) {
  const auto place = std::ranges::find_if(event.places, &StallPlace::is_set);
  Level& level = event.level;
  if (event.value == 0 && place == event.places.end()) return End(level, cycle);
  if (!std::exchange(level.is_high, true)) level.span = {.start = cycle, .name = event.name};
  if (place == event.places.end()) return;
  const bool is_lock = import_.trace().track(level.track).activity() == v1::ACTIVITY_LOCK_STALL;
  const auto lock = is_lock ? tile.requested_locks.find(place->name) : tile.requested_locks.end();
  level.span.detail = import_.trace().Name(lock == tile.requested_locks.end()
                                               ? place->name
                                               : place->name + ' ' + std::to_string(lock->second));
}

void VcdTiles::SettleLock(Lock& lock, int64_t cycle) {
  constexpr std::array<std::string_view, 4> kStates = {"", "acquired_for_write",
                                                       "released_for_read", "acquired_for_read"};
  const size_t state = (lock.value != 0 ? 2 : 0) + (lock.locked != 0 ? 1 : 0);
  if (!lock.has_owner || std::exchange(lock.state, state) == state) return;
  End(lock.level, cycle);
  lock.level.is_high = state != 0;
  lock.level.span = {.start = cycle, .name = import_.trace().Name(kStates[state])};
}

void VcdTiles::End(Level& level, int64_t cycle, uint32_t flags) {
  if (!std::exchange(level.is_high, false)) return;
  level.span.duration = cycle - level.span.start;
  level.span.flags = flags;
  // Initial values that change at once were never in force.
  if (level.span.duration > 0) import_.trace().Add(level.track, level.span);
}

void VcdTiles::Finish(int64_t cycle, std::string_view loss) {
  const auto finish = [&](Level& level) {
    if (level.track < 0) return;
    End(level, cycle, kUnfinished);
    SetTraced(import_.trace().track(level.track), 0, cycle);
    import_.trace().MarkLoss(level.track, loss);
  };
  for (Tile& tile : tiles_) {
    for (auto& [name, event] : tile.events) finish(event.level);
    for (auto& [id, lock] : tile.locks) finish(lock.level);
  }
}

}  // namespace fabscope::aie
