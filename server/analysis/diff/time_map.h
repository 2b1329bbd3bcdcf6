// Maps the base's time onto the candidate's, by the spans that were matched.
#pragma once

#include <vector>

#include "server/analysis/diff/alignment.h"

namespace fabscope::diff {

struct Moment {
  int64_t base = 0;
  int64_t candidate = 0;
};

using Moments = std::vector<Moment>;

// The starts of about `count` matches, evenly spread, and their ends where no span follows sooner.
Moments SampleMoments(const Alignment& alignment, size_t count);

// At most 500 moments that rise strictly on both sides. `leading` ones decide wherever they reach,
// since the tracks of a run drift apart too, and `others` extend the map to either side.
Moments BuildTimeMap(Moments leading, Moments others);

// The base's time for one of the candidate's. An empty map only shifts by `offset`.
int64_t BaseTimeOf(const Moments& map, int64_t offset, int64_t candidate_time);

}  // namespace fabscope::diff
