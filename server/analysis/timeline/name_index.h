// Where the frequent names of a large tile lie, so that a view with a filter need not read its
// spans. It keeps a count and a busy share for each cell and name, and so needs a fraction of the
// room of their times. docs/storage.md has the format.
#pragma once

#include <optional>
#include <vector>

#include "server/analysis/timeline/marks.h"

namespace fabscope {

class NameIndexBuilder {
 public:
  // `tile` has its first start and its grain.
  NameIndexBuilder(const stored::v1::Tile& tile, const Profile& profile);

  // Takes the spans of the tile, a chunk at a time.
  void Add(const Marks& spans);

  // Writes chunks from `next_chunk` on, and raises that. `tile` gets no index if no name gains.
  absl::Status Write(SpanSink& sink, int32_t& next_chunk, stored::v1::Tile& tile) &&;

 private:
  struct Cell {
    int32_t number = 0;
    int32_t count = 0;
    int64_t busy = 0;
  };

  // The spans of one name. Each is in `cells`, in `whole` or held.
  struct Series {
    int64_t count = 0;
    int64_t last_end = INT64_MIN / 2;
    bool overlaps_itself = false;
    std::vector<Cell> cells;
    Marks whole;
    // Its last span, while that may still turn out to have no neighbour.
    std::optional<Mark> held;
  };

  void AddTo(Series& series, const Mark& span) const;
  void AddToCell(Series& series, const Mark& span) const;
  void AppendCells(NameId name, const Series& series, SpanColumns& rows) const;

  int64_t origin_;
  int64_t grain_;
  int64_t last_end_ = INT64_MIN;
  bool names_overlap_ = false;
  // By name: 1 + the index of its series, or 0.
  std::vector<int32_t> numbers_;
  std::vector<Series> series_;
};

// Replaces `marks` with those of the tile's spans that have one of `names`. Only those of names
// that the index lacks are read from their chunks. False, and nothing is read, if the index is of
// no use.
absl::StatusOr<bool> ReadThroughNameIndex(const TraceReader& reader, const stored::v1::Tile& tile,
                                          const std::vector<int32_t>& chunks_of_tile,
                                          const std::vector<bool>& names, Marks& marks);

}  // namespace fabscope
