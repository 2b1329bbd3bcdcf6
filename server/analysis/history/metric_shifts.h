// The steps and drifts of every series of a history.
#pragma once

#include <cmath>
#include <optional>

#include "server/analysis/history/points.h"
#include "server/analysis/history/shifts.h"
#include "server/analysis/history/traits.h"
#include "server/catalog/catalog.h"

namespace fabscope::history {

struct MetricShift {
  double difference() const { return level.after - level.before; }
  double relative_size() const {
    return std::abs(difference()) / std::max(std::abs(level.before), std::abs(level.after));
  }

  struct Course {
    SeriesPoint first_moved;
    bool is_ongoing = false;
  };

  const SeriesKey* key = nullptr;
  // Of a drift, the length is its number of steps.
  LevelShift level;
  // The last point at the old level, and the first at the new one.
  SeriesPoint previous;
  SeriesPoint first;
  // Only of a drift.
  std::optional<Course> course;
  Traits traits;
  catalog::MetricKind kind;
  // Neutral where another amount of work may explain the shift.
  v1::Effect effect = v1::EFFECT_NEUTRAL;
  // Before and after, if they changed enough to matter.
  std::optional<std::pair<double, double>> calls;
};

struct MetricShifts {
  std::vector<MetricShift> steps;
  std::vector<MetricShift> drifts;
  // How many series vary at all.
  size_t varying = 0;
};

// `counts` has the counts of calls in the same runs.
MetricShifts FindMetricShifts(const RunHistory& history, const RunHistory& counts,
                              const v1::Policy& policy);

}  // namespace fabscope::history
