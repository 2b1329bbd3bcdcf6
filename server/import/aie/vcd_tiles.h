// Follows the signals of aiesimulator's tiles that say what cores and locks do, and makes spans of
// them.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "server/import/aie/events.h"

namespace fabscope::aie {

class VcdTiles {
 public:
  // Where a signal's value goes.
  struct Probe {
    uint32_t* value = nullptr;
    size_t tile = 0;
  };

  explicit VcdTiles(Import& import) : import_(import) {}

  // Nothing for the many signals that are of no use.
  std::optional<Probe> Declare(std::string_view name);
  bool empty() const { return tiles_.empty(); }
  // After the last declaration.
  void AddTracks();

  void Set(const Probe& probe, uint32_t value) {
    if (std::exchange(*probe.value, value) == value ||
        std::exchange(tiles_[probe.tile].changed, true))
      return;
    changed_.push_back(probe.tile);
  }

  // Says that the values now set hold from this cycle on.
  void Settle(int64_t cycle);
  void Finish(int64_t cycle, std::string_view loss);

 private:
  // A track, and its span so far.
  struct Level {
    TrackId track = -1;
    Span span;
    bool is_high = false;
  };

  // A status bit that names where a core is stalled.
  struct StallPlace {
    std::string name;
    uint32_t is_set = 0;
  };

  struct Event {
    Module module = Module::kCore;
    uint32_t value = 0;
    std::deque<StallPlace> places;
    NameId name = kNoName;
    Level level;
  };

  struct Lock {
    bool has_owner = false;
    uint32_t locked = 0;
    size_t state = 0;
    uint32_t value = 0;
    Level level;
  };

  struct Tile {
    Source source;
    std::map<std::string, Event> events;
    std::map<int, Lock> locks;
    // By direction.
    std::map<std::string, uint32_t> requested_locks;
    bool changed = false;
  };

  static uint32_t* ValueOf(Tile& tile, const std::string& signal);
  void SettleEvent(const Tile& tile, Event& event, int64_t cycle);
  void SettleLock(Lock& lock, int64_t cycle);
  void End(Level& level, int64_t cycle, uint32_t flags = 0);

  Import& import_;
  std::deque<Tile> tiles_;
  std::map<Source, size_t> tile_indices_;
  std::vector<size_t> changed_;
  int32_t last_memory_row_ = 0;
};

}  // namespace fabscope::aie
