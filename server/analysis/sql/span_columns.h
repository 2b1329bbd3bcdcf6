// The columns of the table `spans`. The first ones are those of the CSV export.
#pragma once

#include <array>
#include <cstdint>

namespace fabscope::sql {

enum SpanColumn : uint8_t {
  kTrack,
  kRole,
  kClock,
  kUnit,
  kName,
  kStart,
  kDuration,
  kDetail,
  kBytes,
  kAddress,
  kValue,
  kStartNs,
  kDurationNs,
  kId,
  kLayer,
  kWaitsFor,
  kEnd,
  kIsInstant,
  kIsUnfinished,
  kTrackId,
  kActivity,
  kDevice,
  kKernel,
  kComputeUnit,
  kCounted,
  kSpanColumnCount
};

struct ColumnOfSpans {
  const char* declaration;
  // It is the same for all spans of a track.
  bool is_of_track = false;
};

// `SELECT *` leaves the hidden ones out.
inline constexpr std::array<ColumnOfSpans, kSpanColumnCount> kColumnsOfSpans = {{
    {"track TEXT", true},
    {"role TEXT", true},
    {"clock TEXT", true},
    {"unit TEXT", true},
    {"name TEXT"},
    {"start INTEGER"},
    {"duration INTEGER"},
    {"detail TEXT"},
    {"bytes INTEGER"},
    {"address TEXT"},
    {"value REAL"},
    {"start_ns NUMERIC"},
    {"duration_ns NUMERIC"},
    {"id INTEGER"},
    {"layer TEXT", true},
    {"waits_for TEXT"},
    {"end INTEGER HIDDEN"},
    {"instant INTEGER HIDDEN"},
    {"unfinished INTEGER HIDDEN"},
    {"track_id INTEGER HIDDEN", true},
    {"activity TEXT HIDDEN", true},
    {"device TEXT HIDDEN", true},
    {"kernel TEXT HIDDEN", true},
    {"compute_unit TEXT HIDDEN", true},
    {"counted INTEGER HIDDEN", true},
}};

}  // namespace fabscope::sql
