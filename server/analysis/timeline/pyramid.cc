#include "server/analysis/timeline/pyramid.h"

#include <algorithm>
#include <span>

#include "base/status.h"
#include "server/analysis/timeline/marks.h"
#include "server/analysis/timeline/name_index.h"

namespace fabscope {
namespace {

constexpr int64_t kCellsPerTile = 8192;
constexpr size_t kTileFanOut = 4;
// A mark takes more room than a span, so a tile pays only if it stands for many times as many.
constexpr int64_t kSpansOfLeaf = 16 * kCellsPerTile;
// With fewer, reading the spans is quick enough.
constexpr size_t kFewestLeavesOfIndex = 3;

class PyramidBuilder {
 public:
  PyramidBuilder(const TraceReader& reader, SpanSink& sink)
      : reader_(reader), profile_(reader.profile()), sink_(sink) {}

  absl::StatusOr<Pyramid> Build() && {
    std::vector<std::vector<int32_t>> by_track(profile_.tracks_size());
    for (int32_t number = 0; number < profile_.chunks_size(); ++number) {
      by_track[profile_.chunks(number).track()].push_back(number);
    }
    for (const v1::Track& track : profile_.tracks()) {
      if (std::cmp_less_equal(track.span_count(), kMaxChunkSpans)) continue;
      std::vector<int32_t>& chunks = by_track[track.id()];
      std::ranges::sort(chunks, {}, [&](int32_t chunk) {
        return std::pair(profile_.chunks(chunk).last_start(), chunk);
      });
      RETURN_IF_ERROR(AddTile(track, Leaves(chunks, track.span_count())).status());
    }
    return std::move(pyramid_);
  }

 private:
  // The chunks under one of the lowest tiles.
  using Leaf = std::vector<int32_t>;

  // All of about one size, since a small one would take as much room as the others.
  std::vector<Leaf> Leaves(const std::vector<int32_t>& chunks, int64_t all_spans) const {
    // Their spans are all over the track, so no part of them makes a picture of its time.
    if (AreInterleaved(profile_, chunks)) return {chunks};
    const int64_t count = std::max<int64_t>((all_spans + kSpansOfLeaf / 2) / kSpansOfLeaf, 1);
    std::vector<Leaf> leaves(1);
    int64_t spans = 0;
    for (const int32_t chunk : chunks) {
      if (spans * count >= all_spans * std::ssize(leaves)) leaves.emplace_back();
      leaves.back().push_back(chunk);
      spans += profile_.chunks(chunk).span_count();
    }
    return leaves;
  }

  stored::v1::Tile TileOver(TrackId track, std::span<const Leaf> leaves) const {
    int64_t first_start = INT64_MAX;
    int64_t last_start = INT64_MIN;
    int64_t last_end = INT64_MIN;
    for (const Leaf& leaf : leaves) {
      for (const int32_t number : leaf) {
        const stored::v1::ChunkInfo& chunk = profile_.chunks(number);
        first_start = std::min(first_start, chunk.first_start());
        last_start = std::max(last_start, chunk.last_start());
        last_end = std::max(last_end, chunk.last_end());
      }
    }
    stored::v1::Tile tile;
    tile.set_track(track);
    tile.set_first_start(first_start);
    tile.set_last_end(last_end);
    tile.set_grain((last_start - first_start) / kCellsPerTile + 1);
    return tile;
  }

  // Adds the tiles below it first. Returns its marks. `index_above` is that of a leaf's parent.
  absl::StatusOr<Marks> AddTile(const v1::Track& track, std::span<const Leaf> leaves,
                                NameIndexBuilder* index_above = nullptr) {
    stored::v1::Tile tile = TileOver(track.id(), leaves);
    Marks marks;
    if (leaves.size() == 1) {
      tile.mutable_chunks()->Add(leaves.front().begin(), leaves.front().end());
      RETURN_IF_ERROR(MergeLeaf(leaves.front(), tile.grain(), index_above, marks));
    } else {
      RETURN_IF_ERROR(AddTilesBelow(track, leaves, tile, marks));
    }
    // Long spans that overlap deeply, and end far apart, need a coarser grain to fit.
    while (marks.size() > kMaxChunkSpans) {
      tile.set_grain(2 * tile.grain());
      std::ranges::stable_sort(marks, {}, &Mark::start);
      MergeMarks(std::exchange(marks, {}), tile.grain(), marks);
    }
    RETURN_IF_ERROR(sink_.WriteChunk(ChunkKind::kTile, pyramid_.tiles_size(),
                                     TileOfMarks(marks, track.role() == v1::TRACK_ROLE_COUNTER)));
    *pyramid_.add_tiles() = std::move(tile);
    return marks;
  }

  absl::Status MergeLeaf(const Leaf& leaf, int64_t grain, NameIndexBuilder* index, Marks& marks) {
    const bool is_interleaved = AreInterleaved(profile_, leaf);
    Marks unsorted;
    for (const int32_t chunk : leaf) {
      RETURN_IF_ERROR(ReadMarksOfChunk(reader_, chunk, /*names=*/{}, chunk_marks_));
      if (index != nullptr) index->Add(chunk_marks_);
      if (is_interleaved) {
        unsorted.insert(unsorted.end(), chunk_marks_.begin(), chunk_marks_.end());
      } else {
        MergeMarks(chunk_marks_, grain, marks);
      }
    }
    SortMarks(unsorted);
    MergeMarks(unsorted, grain, marks);
    return absl::OkStatus();
  }

  absl::Status AddTilesBelow(const v1::Track& track, std::span<const Leaf> leaves,
                             stored::v1::Tile& tile, Marks& marks) {
    size_t share = 1;
    while (share * kTileFanOut < leaves.size()) share *= kTileFanOut;
    std::unique_ptr<NameIndexBuilder> index;
    if (share == 1 && leaves.size() >= kFewestLeavesOfIndex &&
        track.role() != v1::TRACK_ROLE_COUNTER)
      index = std::make_unique<NameIndexBuilder>(tile, profile_);
    for (size_t first = 0; first < leaves.size(); first += share) {
      const std::span<const Leaf> some =
          leaves.subspan(first, std::min(share, leaves.size() - first));
      ASSIGN_OR_RETURN(const Marks below, AddTile(track, some, index.get()));
      tile.add_tiles(pyramid_.tiles_size() - 1);
      tile.set_grain(std::max(tile.grain(), pyramid_.tiles().rbegin()->grain()));
      MergeMarks(below, tile.grain(), marks);
    }
    if (index == nullptr) return absl::OkStatus();
    return std::move(*index).Write(sink_, next_index_chunk_, tile);
  }

  const TraceReader& reader_;
  const Profile& profile_;
  SpanSink& sink_;
  Marks chunk_marks_;
  int32_t next_index_chunk_ = 0;
  Pyramid pyramid_;
};

}  // namespace

absl::StatusOr<Pyramid> BuildPyramid(const TraceReader& reader, SpanSink& sink) {
  return PyramidBuilder(reader, sink).Build();
}

}  // namespace fabscope
