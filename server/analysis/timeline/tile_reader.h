// Reads tiles as if the trace had only some of its names.
#pragma once

#include <string>

#include "server/analysis/timeline/marks.h"
#include "server/analysis/timeline/pyramid.h"
#include "server/model/cache.h"

namespace fabscope {

// What a timeline is drawn from.
struct TimelineSource {
  const TraceReader& reader;
  const Pyramid& pyramid;
  Cache& cache;
  // Tells this trace from the others in the cache.
  std::string cache_key;
};

// Stored tiles merge names, and one for each name would be as large as the spans. So a tile with
// other names is made again from its chunks, and cached for the views that pan and zoom from there.
// Safe to use from several threads.
class TileReader {
 public:
  // `names` is as in a Selection. Both must outlive this.
  TileReader(const TimelineSource& source, const std::vector<bool>& names);

  // Replaces `marks`. Times are as written, before any correction.
  absl::Status Read(int32_t number, Marks& marks) const;

 private:
  bool MayHold(const stored::v1::Tile& tile, bool wanted) const;
  absl::Status Remake(const stored::v1::Tile& tile, Marks& marks) const;

  const TimelineSource& source_;
  const std::vector<bool>& names_;
  std::string key_of_names_;
};

}  // namespace fabscope
