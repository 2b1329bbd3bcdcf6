#include "base/pieces.h"

#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/compression.h"

namespace fabscope::testing {
namespace {

// Synthetic: many lines of a few shapes, with fields that are numbers or nearly so.
std::string RandomTable(std::mt19937_64& random) {
  const auto digits = [&](size_t most) {
    std::string text(random() % (most + 1), '0');
    for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
    return text;
  };
  const size_t whole = 1 + random() % 20;
  const size_t decimals = random() % 18;
  const std::string_view separators = ",,,,;\t\r";
  const std::array<std::string_view, 9> odd = {"",   "0",   "-5",    "1e9",   "1.",
                                               ".5", "0.0", "1.2.3", "\xff\n"};
  std::vector<int> kinds(1 + random() % 5);
  for (int& kind : kinds) kind = static_cast<int>(random() % 4);
  std::string text = std::string(random() % 8 == 0 ? 30 : 0, ',');
  for (size_t line = 0, lines = random() % 400; line < lines; ++line) {
    for (const int kind : kinds) {
      if (random() % 200 == 0) text += odd[random() % odd.size()];
      if (kind == 0) text += "7" + digits(whole - 1);
      if (kind == 1)
        text += "1" + digits(std::min<size_t>(whole, 17 - decimals)) + "." + digits(decimals);
      if (kind == 2) text += std::to_string(1000 + 3 * line);
      text += separators[kind + kinds.size() % 4];
    }
    text.back() = '\n';
  }
  return text.substr(0, text.size() - std::min<size_t>(random() % 3, text.size()));
}

TEST(PiecesTest, AnyBytesComeBackAsTheyWere) {
  std::mt19937_64 random(3);
  int in_columns = 0;
  std::string back;
  for (int round = 0; round < 1500; ++round) {
    std::string bytes = RandomTable(random);
    for (size_t i = 0; round % 5 == 0 && i < bytes.size(); i += 1 + random() % 500)
      bytes[i] = static_cast<char>(random());
    ASSERT_TRUE(DecodePiece(EncodePiece(bytes), bytes.size(), back)) << round;
    ASSERT_EQ(back, bytes) << round;
    const std::optional<std::string> forced = EncodeColumns(bytes);
    if (!forced) continue;
    ++in_columns;
    ASSERT_TRUE(DecodeColumns(*forced, back)) << round;
    ASSERT_EQ(back, bytes) << round;
  }
  EXPECT_GT(in_columns, 700);
}

std::string EventLines() {
  std::mt19937 random(1);
  std::string text;
  for (uint64_t id = 1, time = 0; id < 20'000; ++id) {
    time += random() % 5000;
    text += fmt::format("{},{},{}.{:06},{},API_CALL\r\n", id, id % 2 == 0 ? id - 1 : 0,
                        time / 1'000'000, time % 1'000'000, random() % 9);
  }
  return text;
}

TEST(PiecesTest, EventsTakeAThirdOfWhatZstandardNeeds) {
  EXPECT_LT(3 * EncodePiece(EventLines()).size(), Compress(EventLines()).size());
}

TEST(PiecesTest, ADamagedPieceIsRefusedOrGivesTheSameBytes) {
  const std::string text = EventLines().substr(0, 5000);
  const std::string piece = EncodeColumns(text).value();
  std::string back;
  EXPECT_FALSE(DecodePiece(piece, text.size() - 1, back));
  for (size_t i = 0; i < piece.size(); ++i) {
    EXPECT_FALSE(DecodePiece(piece.substr(0, i), text.size(), back)) << i;
    std::string damaged = piece;
    damaged[i] = static_cast<char>(damaged[i] ^ 1 << i % 8);
    EXPECT_TRUE(!DecodePiece(damaged, 1 << 21, back) || back == text) << i;
  }
}

}  // namespace
}  // namespace fabscope::testing
