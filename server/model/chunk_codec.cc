#include "server/model/chunk_codec.h"

#include <algorithm>
#include <bit>

#include <zlib.h>

#include "base/compression.h"
#include "base/status.h"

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

// Where spans follow one another, a start is best told from the end before it.
bool SpansFollowOneAnother(const SpanColumns& spans) {
  size_t overlaps = 0;
  const std::vector<int64_t>& starts = spans.column(SpanColumns::kStart);
  const std::vector<int64_t>& durations = spans.column(SpanColumns::kDuration);
  for (size_t i = 1; i < starts.size(); ++i) {
    const uint64_t end = static_cast<uint64_t>(starts[i - 1]) + durations[i - 1];
    overlaps += static_cast<size_t>(starts[i] < static_cast<int64_t>(end));
  }
  return overlaps == 0;
}

void EncodeColumn(uint8_t id, const SpanColumns& spans, std::string& out) {
  const std::vector<int64_t>& values = spans.column(id);
  if (std::ranges::all_of(values, [](int64_t value) { return value == 0; })) return;
  const size_t count = values.size();
  const bool rises =
      id == SpanColumns::kStart || id == SpanColumns::kStartEvent || id == SpanColumns::kEndEvent;
  uint8_t transform = rises ? kDeltaBit : 0;
  const int64_t base = transform != 0 ? values[0] : 0;
  std::vector<uint64_t> words(values.begin(), values.end());
  if (transform != 0) {
    for (size_t i = count - 1; i > 0; --i) words[i] -= words[i - 1];
    words[0] = 0;
  }
  if (id == SpanColumns::kStart && SpansFollowOneAnother(spans)) {
    transform |= kGapBit;
    for (size_t i = 1; i < count; ++i) words[i] -= spans.column(SpanColumns::kDuration)[i - 1];
  }
  uint64_t bits = 0;
  for (const uint64_t word : words) bits |= word;
  if ((bits >> 63) != 0) {
    transform |= kZigZagBit;
    bits = 0;
    for (uint64_t& word : words) bits |= word = (word << 1) ^ (0 - (word >> 63));
  }

  const auto planes = static_cast<uint8_t>((std::bit_width(bits) + 7) / 8);
  Put(out, id);
  Put(out, transform);
  Put(out, planes);
  Put(out, base);
  // Each byte of a number has its own distribution, so each plane gets its own entropy table.
  std::string plane(count, '\0');
  for (int shift = 0; shift < 8 * planes; shift += 8) {
    std::ranges::transform(words, plane.begin(),
                           [shift](uint64_t word) { return static_cast<char>(word >> shift); });
    const std::string frame = Compress(plane);
    const std::string& smaller = frame.size() < count ? frame : plane;
    Put(out, static_cast<uint32_t>(smaller.size()));
    out += smaller;
  }
}

bool DecodeColumn(std::string_view& in, size_t count, SpanColumns& spans) {
  uint8_t id = 0;
  uint8_t transform = 0;
  uint8_t planes = 0;
  uint64_t base = 0;
  if (!Take(in, id) || !Take(in, transform) || !Take(in, planes) || !Take(in, base) || planes > 8) {
    return false;
  }
  std::vector<int64_t> values(count);
  std::string inflated;
  for (int shift = 0; shift < 8 * planes; shift += 8) {
    uint32_t size = 0;
    if (!Take(in, size) || size > in.size()) return false;
    std::string_view plane = in.substr(0, size);
    in.remove_prefix(size);
    if (size != count) {
      if (!Decompress(plane, count, inflated) || inflated.size() != count) return false;
      plane = inflated;
    }
    std::ranges::transform(values, plane, values.begin(), [shift](int64_t value, char byte) {
      return value | static_cast<int64_t>(uint64_t{static_cast<uint8_t>(byte)} << shift);
    });
  }
  if ((transform & kZigZagBit) != 0) {
    for (int64_t& value : values) {
      value = static_cast<int64_t>(static_cast<uint64_t>(value) >> 1) ^ -(value & 1);
    }
  }
  if ((transform & kGapBit) != 0) {
    const std::vector<int64_t>& durations = spans.column(SpanColumns::kDuration);
    for (size_t i = 1; i < durations.size(); ++i) {
      values[i] = static_cast<int64_t>(static_cast<uint64_t>(values[i]) + durations[i - 1]);
    }
  }
  if ((transform & kDeltaBit) != 0) {
    for (int64_t& value : values) value = static_cast<int64_t>(base += value);
  }
  // A column that a later release added is passed over.
  if (id < SpanColumns::kColumnCount) spans.column(id) = std::move(values);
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
