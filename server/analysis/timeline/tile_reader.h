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

// Stored tiles merge names. So a tile with other names is made again, from its index of names or
// its chunks, and cached for the views that pan and zoom from there. Safe to use from several
// threads.
class TileReader {
 public:
  // An index is quicker, but knows of most spans only the cell.
  enum class Indexes : uint8_t { kUsed, kIgnored };

  // `names` is as in a Selection. Both must outlive this.
  TileReader(const TimelineSource& source, const std::vector<bool>& names, Indexes indexes);

  // Replaces `marks`. Times are as written, before any correction.
  absl::Status Read(int32_t number, Marks& marks) const;

 private:
  absl::Status ReadAndKeep(int32_t number, size_t most_kept, Marks& marks) const;
  bool MayHold(const stored::v1::Tile& tile, bool wanted) const;
  absl::Status Remake(const stored::v1::Tile& tile, Marks& marks) const;

  const TimelineSource& source_;
  const std::vector<bool>& names_;
  Indexes indexes_;
  std::string key_of_names_;
};

}  // namespace fabscope
