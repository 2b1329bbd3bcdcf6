// Which spans of a trace a question is about.
#pragma once

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "server/model/trace.h"

namespace fabscope {

struct Selection {
  // Every span of these tracks.
  static Selection OfTracks(const Profile& profile, const std::vector<TrackId>& tracks);

  // A window that ends before it starts, or names no clock of the run, is a BAD_REQUEST error.
  static absl::StatusOr<Selection> Of(const Profile& profile, const v1::Window& window,
                                      const v1::SpanFilter& filter);

  // Times are corrected ones.
  bool Touches(int64_t first_start, int64_t last_end) const {
    return first_start < end && (first_start >= start || last_end > start);
  }
  bool has_window() const { return start != INT64_MIN || end != INT64_MAX; }

  // By id. No names means all names.
  std::vector<bool> tracks;
  std::vector<bool> names;
  int64_t start = INT64_MIN;
  int64_t end = INT64_MAX;
};

}  // namespace fabscope
