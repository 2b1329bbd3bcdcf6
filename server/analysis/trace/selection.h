// Which spans of a trace a question is about.
#pragma once

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "server/model/trace.h"

namespace fabscope {

// The host's clock, or if no span lies on its axis, the first clock that has any.
ClockId MainAxis(const Profile& profile);

// A track's labels, joined by `/`.
std::string PathOf(const v1::Track& track);

// Whether any of the patterns of a SpanFilter matches, or there are none.
bool MatchesAny(std::string_view text,
                const google::protobuf::RepeatedPtrField<std::string>& patterns);

struct Selection {
  // Every span of these tracks.
  static Selection OfTracks(const Profile& profile, const std::vector<TrackId>& tracks);

  // A window that ends before it starts, or fits no clock of the run, is a BAD_REQUEST error.
  // One with neither bounds nor a clock takes in the tracks of every axis.
  static absl::StatusOr<Selection> Of(const Profile& profile, const v1::Window& window,
                                      const v1::SpanFilter& filter);

  // The same, but always with the tracks of one axis only.
  static absl::StatusOr<Selection> OnOneAxis(const Profile& profile, v1::Window window,
                                             const v1::SpanFilter& filter);

  // Times are corrected ones.
  bool Touches(int64_t first_start, int64_t last_end) const {
    return first_start < end && (first_start >= start || last_end > start);
  }
  bool Has(const Span& span) const {
    return Touches(span.start, span.end()) && (names.empty() || names[span.name]) &&
           span.duration >= min_duration;
  }
  bool has_window() const { return start != INT64_MIN || end != INT64_MAX; }

  // By id. No names means all names.
  std::vector<bool> tracks;
  std::vector<bool> names;
  int64_t start = INT64_MIN;
  int64_t end = INT64_MAX;
  // Only searches heed this.
  int64_t min_duration = 0;
  // The clock of `start` and `end`.
  ClockId axis = kHostClock;
};

}  // namespace fabscope
