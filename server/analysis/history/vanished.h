// Finds the figures that a baseline has and the candidates lack.
#pragma once

#include <vector>

#include "fabscope/v1/check.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

struct VanishedFigure {
  SeriesKey key;
  // The baseline's own runs lack it now and then.
  bool comes_and_goes = false;
  // Only some of the candidates lack it.
  bool is_in_other_repeats = false;
};

// From any source. A device's name varies with the card, so any device will do.
bool HasFigure(const RunHistory& history, const SeriesKey& key);

std::vector<VanishedFigure> FindVanished(const RunHistory& candidates, const RunHistory& baseline);

v1::CheckResult JudgeVanished(const VanishedFigure& figure);

}  // namespace fabscope::history
