#include "server/analysis/timeline/tile_reader.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/sha256.h"
#include "base/status.h"
#include "server/analysis/timeline/name_index.h"
#include "server/model/name_ranges.h"

namespace fabscope {
namespace {

// Up to so many spans stay apart, so that a row of few still draws each.
constexpr size_t kMostUnmergedMarks = 2048;
// Larger tiles below the one in view would push that out of the cache.
constexpr size_t kMostKeptMarksBelow = 2048;

struct RemadeTile {
  Marks marks;
};

}  // namespace

TileReader::TileReader(const TimelineSource& source, const std::vector<bool>& names,
                       Indexes indexes)
    : source_(source), names_(names), indexes_(indexes) {
  if (!names.empty()) key_of_names_ = Sha256::HexOf(std::string(names.begin(), names.end()));
}

absl::Status TileReader::Read(int32_t number, Marks& marks) const {
  return ReadAndKeep(number, kMaxChunkSpans, marks);
}

absl::Status TileReader::ReadAndKeep(int32_t number, size_t most_kept, Marks& marks) const {
  const stored::v1::Tile& tile = source_.pyramid.tiles(number);
  const bool of_counter =
      source_.reader.profile().tracks(tile.track()).role() == v1::TRACK_ROLE_COUNTER;
  if (names_.empty() || !MayHold(tile, /*wanted=*/false)) {
    ASSIGN_OR_RETURN(const SpanColumns rows, source_.reader.ReadChunk(ChunkKind::kTile, number));
    MarksOfTile(rows, of_counter, marks);
    return absl::OkStatus();
  }
  marks.clear();
  if (!MayHold(tile, /*wanted=*/true)) return absl::OkStatus();
  const std::string key = fmt::format("{} {} {} {}", source_.cache_key, number, key_of_names_,
                                      static_cast<int>(indexes_));
  if (const auto known = source_.cache.Find<RemadeTile>(key)) {
    marks = known->marks;
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(Remake(tile, marks));
  if (marks.size() <= most_kept)
    source_.cache.Put(key, std::make_shared<RemadeTile>(RemadeTile{marks}),
                      sizeof(RemadeTile) + marks.size() * sizeof(Mark));
  return absl::OkStatus();
}

bool TileReader::MayHold(const stored::v1::Tile& tile, bool wanted) const {
  const auto in_chunk = [&](int32_t chunk) {
    return MayHoldName(source_.reader.profile().chunks(chunk), names_, wanted);
  };
  const auto in_tile = [&](int32_t below) { return MayHold(source_.pyramid.tiles(below), wanted); };
  return std::ranges::any_of(tile.chunks(), in_chunk) || std::ranges::any_of(tile.tiles(), in_tile);
}

absl::Status TileReader::Remake(const stored::v1::Tile& tile, Marks& marks) const {
  if (tile.has_name_index() && indexes_ == Indexes::kUsed) {
    std::vector<int32_t> chunks;
    for (const int32_t number : tile.tiles()) {
      const auto& of_leaf = source_.pyramid.tiles(number).chunks();
      chunks.insert(chunks.end(), of_leaf.begin(), of_leaf.end());
    }
    ASSIGN_OR_RETURN(const bool is_read,
                     ReadThroughNameIndex(source_.reader, tile, chunks, names_, marks));
    if (is_read) return absl::OkStatus();
  }
  Marks below;
  for (const int32_t number : tile.tiles()) {
    RETURN_IF_ERROR(ReadAndKeep(number, kMostKeptMarksBelow, below));
    marks.insert(marks.end(), below.begin(), below.end());
  }
  for (const int32_t chunk : tile.chunks()) {
    if (!MayHoldName(source_.reader.profile().chunks(chunk), names_, /*wanted=*/true)) continue;
    RETURN_IF_ERROR(ReadMarksOfChunk(source_.reader, chunk, names_, below));
    marks.insert(marks.end(), below.begin(), below.end());
  }
  SortMarks(marks);
  if (marks.size() > kMostUnmergedMarks) MergeMarks(std::exchange(marks, {}), tile.grain(), marks);
  return absl::OkStatus();
}

}  // namespace fabscope
