// Cuts a baseline's values into the levels that they have had.
#pragma once

#include <set>

#include "server/analysis/history/points.h"
#include "server/analysis/history/probes.h"

namespace fabscope::history {

// The places of the accepted runs' commits.
std::set<size_t> AcceptedPlaces(const RunHistory& baseline, const Commits& commits);

// Fills in the probe's baseline, its levels and its drift. Each shift starts a level, as does each
// of `starts`. `binary_id` is the candidate's.
void FindLevels(const RunHistory& baseline, const Commits& commits,
                const std::vector<RunFigure>& figures, std::set<size_t> starts,
                const std::string& binary_id, Probe& probe);

}  // namespace fabscope::history
