// What all scans of one query share: the trace, its tracks as cells, and the chunks read last.
#pragma once

#include <list>
#include <memory>
#include <variant>

#include "server/analysis/sql/span_columns.h"
#include "server/analysis/timeline/dependencies.h"

namespace fabscope::sql {

using TrackCell = std::variant<std::string, int64_t>;

struct TrackFacts {
  // By SpanColumn, for those of a track.
  std::array<TrackCell, kSpanColumnCount> cells;
  std::optional<double> ns_per_tick;
  std::vector<ChunkPlace> chunks;
};

class SpanSource {
 public:
  // The reader must outlive this.
  explicit SpanSource(const TraceReader& reader);

  const Profile& profile() const { return reader_.profile(); }
  const std::vector<TrackFacts>& tracks() const { return tracks_; }

  // With corrected times. Null after an error, which status() then has.
  std::shared_ptr<const SpanColumns> Chunk(int32_t number);
  // Reads them at the first call.
  const std::vector<Dependency>& Dependencies();

  const absl::Status& status() const { return status_; }
  int64_t chunks_read() const { return chunks_read_; }
  // By id.
  const std::vector<bool>& tracks_read() const { return tracks_read_; }

 private:
  const TraceReader& reader_;
  std::vector<TrackFacts> tracks_;
  // The last used first. A join asks for the same ones again and again.
  std::list<std::pair<int32_t, std::shared_ptr<const SpanColumns>>> recent_;
  std::optional<std::vector<Dependency>> dependencies_;
  absl::Status status_;
  int64_t chunks_read_ = 0;
  std::vector<bool> tracks_read_;
};

}  // namespace fabscope::sql
