// Pairs the start and end events of a trace by id, in one pass.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "server/model/span.h"

namespace fabscope {

// Ids may repeat, and an end may come before its start. Among events with one id, those on the
// same row go together, and otherwise the oldest.
class SpanPairer {
 public:
  struct Start {
    // Above zero.
    int64_t id = 0;
    int64_t line = 0;
    TrackId row = 0;
    // Where the span goes, which for a stray event is not its row.
    TrackId track = 0;
    int32_t file = 0;
    Span span;
  };

  struct End {
    int64_t id = 0;
    int64_t start_id = 0;
    int64_t line = 0;
    int64_t time = 0;
    TrackId row = 0;
    int32_t file = 0;
  };

  // Where to put a start with this id, valid until the next NewStart or Close. It waits for its end
  // unless its id is set back to 0. Filling it in place saves a copy that stalls the processor.
  Start& NewStart(int64_t id) {
    Start& slot = recent_[id % kRecentSlots];
    if (slot.id != 0) KeepOlder(slot);
    return slot;
  }

  // Takes the end of `start`, if that came first.
  std::optional<End> EarlyEndOf(const Start& start) {
    return early_ends_.empty() ? std::nullopt : TakeEarlyEnd(start);
  }

  // The start, valid until the next call. Null if it has not come, and then the end waits.
  Start* Close(const End& end) {
    Start& slot = recent_[end.start_id % kRecentSlots];
    if (slot.id != end.start_id || slot.row != end.row) return CloseOlder(end);
    slot.id = 0;
    return &slot;
  }

  // Whether more than `count` events wait. The recent starts are counted only when they matter.
  bool HoldsMoreThan(int64_t count) const {
    return backlog_ + std::ssize(recent_) > count && backlog_ + RecentStarts() > count;
  }

  // In the order of the files.
  std::vector<Start> UnpairedStarts() const;
  std::vector<End> UnpairedEnds() const;

 private:
  // Ids count up and most spans are short, so nearly every end finds its start here.
  static constexpr uint64_t kRecentSlots = 256;

  std::optional<End> TakeEarlyEnd(const Start& start);
  void KeepOlder(const Start& start);
  int64_t RecentStarts() const;
  Start* CloseOlder(const End& end);

  std::vector<Start> recent_{kRecentSlots};
  absl::flat_hash_map<int64_t, std::vector<Start>> older_;
  absl::flat_hash_map<int64_t, std::vector<End>> early_ends_;
  Start closed_;
  int64_t backlog_ = 0;
};

}  // namespace fabscope
