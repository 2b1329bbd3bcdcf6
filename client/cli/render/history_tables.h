#pragma once

#include "fabscope/v1/history.pb.h"

namespace fabscope::cli {

// A row for each series, with a sparkline.
v1::Table TrendTable(const v1::History& history);

// With the series of each point, or else only the newest points of the one series.
v1::Table PointTable(const v1::History& history, bool in_full);

}  // namespace fabscope::cli
