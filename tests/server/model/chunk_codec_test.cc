#include "server/model/chunk_codec.h"

#include <random>

#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include "base/status.h"

namespace fabscope::testing {
namespace {

SpanColumns RandomColumns(std::mt19937_64& random, size_t count, bool overlapping, bool extras) {
  SpanColumns spans;
  const auto up_to_bits = [&](uint64_t bits) {
    return static_cast<int64_t>(random() >> (63 - random() % bits));
  };
  int64_t now = -up_to_bits(40);
  for (size_t i = 0; i < count; ++i) {
    Span span{.start = now + up_to_bits(30),
              .duration = up_to_bits(30),
              .name = static_cast<NameId>(up_to_bits(20))};
    if (extras) span.amount = static_cast<int64_t>(random());
    if (extras && i > 3) span.flags = kHasBytes;
    now = overlapping ? span.start : span.end();
    spans.Add(span);
  }
  return spans;
}

TEST(ChunkCodecTest, AnySpansComeBackTheSame) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    const SpanColumns spans = RandomColumns(random, round == 0 ? kMaxChunkSpans : random() % 300,
                                            round % 2 == 0, round % 3 == 0);
    const SpanColumns decoded = DecodeChunk(EncodeChunk(spans)).value();
    ASSERT_EQ(decoded.size(), spans.size());
    for (size_t i = 0; i < spans.size(); ++i) ASSERT_EQ(decoded[i], spans[i]) << round;
  }
}

TEST(ChunkCodecTest, ASpanWithOnlyAnEndEventKeepsIt) {
  SpanColumns spans;
  spans.Add({.end_event = 7});
  EXPECT_EQ(DecodeChunk(EncodeChunk(spans)).value()[0].end_event, 7);
}

TEST(ChunkCodecTest, SpansWhoseEndIsNoInt64ComeBackTheSame) {
  SpanColumns spans;
  for (const int64_t time : {INT64_MAX, INT64_MIN, INT64_MAX})
    spans.Add({.start = time, .duration = time});
  const SpanColumns decoded = DecodeChunk(EncodeChunk(spans)).value();
  for (size_t i = 0; i < spans.size(); ++i) EXPECT_EQ(decoded[i], spans[i]);
}

// Small numbers make the coincidences, such as spans that touch from time 0 on.
TEST(ChunkCodecTest, EveryThreeSpansOfTinyTimesComeBackTheSame) {
  for (int bits = 0; bits < 1 << 9; ++bits) {
    SpanColumns spans;
    int64_t now = 0;
    for (int i = 0; i < 3; ++i) {
      const int own = bits >> (3 * i);
      spans.Add({.start = now += own & 1, .duration = own >> 1 & 1, .name = own >> 2 & 1});
    }
    const SpanColumns decoded = DecodeChunk(EncodeChunk(spans)).value();
    for (size_t i = 0; i < 3; ++i) ASSERT_EQ(decoded[i], spans[i]) << bits;
  }
}

TEST(ChunkCodecTest, EveryCutAndEveryFlippedByteIsNoticed) {
  std::mt19937_64 random(2);
  const std::string bytes = EncodeChunk(RandomColumns(random, 40, false, true));
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] ^= 0x10;
    EXPECT_EQ(ReasonOf(DecodeChunk(flipped).status()), v1::ERROR_REASON_DAMAGED_DATA);
    EXPECT_EQ(ReasonOf(DecodeChunk(bytes.substr(0, at)).status()), v1::ERROR_REASON_DAMAGED_DATA);
  }
}

// Put together from docs/storage.md, without the encoder.
TEST(ChunkCodecTest, ReadsTheDocumentedLayout) {
  const SpanColumns spans =
      DecodeChunk(absl::HexStringToBytes(
                      "010200000002000100000000000000000200000001020100020000000000000000"
                      "020000002c07020000000100000501e803000000000000020000000005e931a5ac"))
          .value();
  ASSERT_EQ(spans.size(), 2);
  EXPECT_EQ(spans[0], (Span{.start = 1000, .duration = 300, .name = 1}));
  EXPECT_EQ(spans[1], (Span{.start = 1305, .duration = 7, .name = 2}));
}

}  // namespace
}  // namespace fabscope::testing
