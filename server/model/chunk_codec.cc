// Encoding 1, which docs/storage.md specifies and which never changes:
//
//   chunk  = version:u8  count:u32  column*  crc:u32
//   column = id:u8  transform:u8  planes:u8  base:i64  plane{planes}
//   plane  = size:u32  byte{size}
//
// A column's numbers are made small by its transform, and then split into planes: all their lowest
// bytes, all their second bytes, and so on. Arithmetic is modulo 2^64.
#include "server/model/chunk_codec.h"

#include <algorithm>
#include <bit>

#include <zlib.h>

#include "base/byte_planes.h"
#include "base/compression.h"
#include "base/status.h"
#include "base/zigzag.h"

namespace fabscope {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint8_t kChunkVersion = 1;
constexpr uint8_t kDeltaBit = 1;
constexpr uint8_t kZigZagBit = 2;
constexpr uint8_t kGapBit = 4;

template <typename Number>
void Put(std::string& out, Number number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <typename Number>
bool Take(std::string_view& in, Number& number) {
  if (in.size() < sizeof number) return false;
  in.copy(reinterpret_cast<char*>(&number), sizeof number);
  in.remove_prefix(sizeof number);
  return true;
}

uint32_t Checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

struct ColumnHeader {
  bool Has(uint8_t bit) const { return (transform & bit) != 0; }

  uint8_t id = 0;
  uint8_t transform = 0;
  uint8_t planes = 0;
  uint64_t base = 0;
};

using Words = std::vector<uint64_t>;

int64_t WrappingSum(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

// Where spans follow one another, a start is best told from the end before it.
bool SpansFollowOneAnother(const SpanColumns& spans) {
  const std::vector<int64_t>& starts = spans.column(SpanColumns::kStart);
  const std::vector<int64_t>& durations = spans.column(SpanColumns::kDuration);
  for (size_t i = 1; i < starts.size(); ++i) {
    if (starts[i] < WrappingSum(starts[i - 1], durations[i - 1])) return false;
  }
  return true;
}

// Chooses the transform, and notes it in the header.
Words TransformColumn(const SpanColumns& spans, ColumnHeader& header) {
  const std::vector<int64_t>& values = spans.column(header.id);
  Words words(values.begin(), values.end());

  const bool is_start = header.id == SpanColumns::kStart;
  if (is_start || header.id == SpanColumns::kStartEvent || header.id == SpanColumns::kEndEvent) {
    header.transform |= kDeltaBit;
    header.base = words[0];
    for (size_t i = words.size() - 1; i > 0; --i) words[i] -= words[i - 1];
    words[0] = 0;
  }
  if (is_start && SpansFollowOneAnother(spans)) {
    header.transform |= kGapBit;
    const std::vector<int64_t>& durations = spans.column(SpanColumns::kDuration);
    for (size_t i = 1; i < words.size(); ++i) words[i] -= durations[i - 1];
  }
  const auto is_negative = [](uint64_t word) { return word >> 63 != 0; };
  const bool has_negatives =
      CountPlanes(words) == kMostPlanes && std::ranges::any_of(words, is_negative);
  if (has_negatives) {
    header.transform |= kZigZagBit;
    for (uint64_t& word : words) word = ToZigZag(word);
  }
  return words;
}

void UndoTransform(const ColumnHeader& header, const SpanColumns& spans,
                   std::vector<int64_t>& values) {
  if (header.Has(kZigZagBit)) {
    for (int64_t& value : values) value = static_cast<int64_t>(FromZigZag(value));
  }
  if (header.Has(kGapBit)) {
    const std::vector<int64_t>& durations = spans.column(SpanColumns::kDuration);
    for (size_t i = 1; i < durations.size(); ++i)
      values[i] = WrappingSum(values[i], durations[i - 1]);
  }
  if (header.Has(kDeltaBit)) {
    auto sum = static_cast<int64_t>(header.base);
    for (int64_t& value : values) {
      sum = WrappingSum(sum, value);
      value = sum;
    }
  }
}

void PutPlanes(const Words& words, size_t planes, std::string& out) {
  std::string plane;
  for (size_t byte = 0; byte < planes; ++byte) {
    SplitOffPlane(words, byte, plane);
    const std::string frame = CompressPlane(plane);
    const std::string& smaller = frame.size() < plane.size() ? frame : plane;
    Put(out, static_cast<uint32_t>(smaller.size()));
    out += smaller;
  }
}

// `values` has one for each row.
bool TakePlanes(std::string_view& in, size_t plane_count, std::vector<int64_t>& values) {
  const size_t count = values.size();
  std::array<std::string, kMostPlanes> inflated;
  std::array<std::string_view, kMostPlanes> planes;
  for (size_t byte = 0; byte < plane_count; ++byte) {
    uint32_t size = 0;
    if (!Take(in, size) || size > in.size()) return false;
    planes[byte] = in.substr(0, size);
    in.remove_prefix(size);
    const bool is_raw = size == count;
    if (is_raw) continue;
    if (!Decompress(planes[byte], count, inflated[byte]) || inflated[byte].size() != count)
      return false;
    planes[byte] = inflated[byte];
  }
  JoinPlanes({planes.data(), plane_count}, {reinterpret_cast<uint64_t*>(values.data()), count});
  return true;
}

void EncodeColumn(uint8_t id, const SpanColumns& spans, std::string& out) {
  if (std::ranges::all_of(spans.column(id), [](int64_t value) { return value == 0; })) return;
  ColumnHeader header{.id = id};
  const Words words = TransformColumn(spans, header);
  header.planes = static_cast<uint8_t>(CountPlanes(words));

  Put(out, header.id);
  Put(out, header.transform);
  Put(out, header.planes);
  Put(out, header.base);
  PutPlanes(words, header.planes, out);
}

bool DecodeColumn(std::string_view& in, size_t count, SpanColumns& spans) {
  ColumnHeader header;
  const bool has_header = Take(in, header.id) && Take(in, header.transform) &&
                          Take(in, header.planes) && Take(in, header.base);
  if (!has_header || header.planes > kMostPlanes) return false;

  std::vector<int64_t> values(count);
  if (!TakePlanes(in, header.planes, values)) return false;
  UndoTransform(header, spans, values);
  // A column that a later release added is passed over.
  if (header.id < SpanColumns::kColumnCount) spans.column(header.id) = std::move(values);
  return true;
}

absl::Status DamagedChunk(std::string_view cause) {
  return Fail(v1::ERROR_REASON_DAMAGED_DATA, "a chunk of spans {}", cause);
}

}  // namespace

std::string EncodeChunk(const SpanColumns& spans) {
  std::string out;
  Put(out, kChunkVersion);
  Put(out, static_cast<uint32_t>(spans.size()));
  // The last first, since decoding the starts may need the durations.
  for (int id = SpanColumns::kColumnCount - 1; id >= 0; --id) {
    if (!spans.column(id).empty()) EncodeColumn(static_cast<uint8_t>(id), spans, out);
  }
  Put(out, Checksum(out));
  return out;
}

absl::StatusOr<SpanColumns> DecodeChunk(std::string_view bytes) {
  uint32_t checksum = 0;
  std::string_view in = bytes.substr(0, bytes.size() - std::min(bytes.size(), sizeof checksum));
  std::string_view tail = bytes.substr(in.size());
  if (!Take(tail, checksum) || checksum != Checksum(in)) return DamagedChunk("fails its checksum");

  uint8_t version = 0;
  uint32_t count = 0;
  if (!Take(in, version) || version != kChunkVersion) return DamagedChunk("has an unknown version");
  if (!Take(in, count) || count > kMaxChunkSpans) return DamagedChunk("has a wrong span count");
  SpanColumns spans;
  while (!in.empty()) {
    if (!DecodeColumn(in, count, spans)) return DamagedChunk("has a malformed column");
  }
  bool extras = false;
  for (size_t id = SpanColumns::kFlags; id < SpanColumns::kColumnCount; ++id) {
    extras = extras || !spans.column(id).empty();
  }
  const size_t filled = extras ? SpanColumns::kColumnCount : SpanColumns::kFlags;
  for (size_t id = 0; id < filled; ++id) spans.column(id).resize(count);
  return spans;
}

}  // namespace fabscope
