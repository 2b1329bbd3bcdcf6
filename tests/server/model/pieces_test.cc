#include "base/pieces.h"

#include <filesystem>
#include <fstream>
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/compression.h"
#include "base/line_cutter.h"
#include "base/line_printer.h"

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
  DecodedPiece back;
  for (int round = 0; round < 1500; ++round) {
    std::string bytes = RandomTable(random);
    for (size_t i = 0; round % 5 == 0 && i < bytes.size(); i += 1 + random() % 500)
      bytes[i] = static_cast<char>(random());
    ASSERT_TRUE(DecodePiece(EncodePiece(bytes), bytes.size(), back)) << round;
    ASSERT_EQ(back.bytes, bytes) << round;
    const std::optional<std::string> forced = EncodeColumns(bytes);
    if (!forced) continue;
    ++in_columns;
    ASSERT_TRUE(DecodeColumns(*forced, back)) << round;
    ASSERT_EQ(back.bytes, bytes) << round;
  }
  EXPECT_GT(in_columns, 700);
}

TEST(PiecesTest, SoDoesEveryFileOfTheCorpus) {
  const char* corpus = std::getenv("FABSCOPE_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "FABSCOPE_CORPUS does not name a folder of real runs";
  int in_columns = 0;
  DecodedPiece back;
  for (const auto& file : std::filesystem::recursive_directory_iterator(corpus)) {
    if (!file.is_regular_file()) continue;
    const std::string bytes = (std::ostringstream() << std::ifstream(file.path()).rdbuf()).str();
    const std::string piece = EncodePiece(bytes);
    in_columns += IsInColumns(piece) ? 1 : 0;
    ASSERT_TRUE(DecodePiece(piece, bytes.size(), back) && back.bytes == bytes) << file.path();
  }
  EXPECT_GT(in_columns, 30);
}

TEST(PiecesTest, VectorInstructionsCutLinesAsThePlainLoopDoes) {
  if (!HasAvx2()) GTEST_SKIP() << "this processor has no AVX2";
  std::mt19937_64 random(4);
  for (int round = 0; round < 1000; ++round) {
    std::string text = RandomTable(random);
    // Lines that differ from a known layout in one byte.
    for (size_t i = 0; i < text.size(); i += 1 + random() % 300)
      text[i] = "0019.,/:\n\x80"[random() % 10];
    std::optional<columns::LineTable> plain = columns::CutLines(text, /*with_vectors=*/false);
    std::optional<columns::LineTable> quick = columns::CutLines(text, /*with_vectors=*/true);
    ASSERT_EQ(quick.has_value(), plain.has_value()) << round;
    if (!plain || !quick) continue;
    ZeroEmptyCells(*plain, columns::GroupedLines(*plain));
    ZeroEmptyCells(*quick, columns::GroupedLines(*quick));
    ASSERT_EQ(quick->lines, plain->lines) << round;
    ASSERT_EQ(quick->numbers, plain->numbers) << round;
  }
}

// Synthetic: a few kinds of lines, whose numbers have up to `most_digits` before the point, and
// none or six after it. The texts between them have any length, and a line may lack any number.
std::string LinesOfWholesAndTimes(std::mt19937_64& random, size_t most_digits) {
  std::vector<std::string> forms(1 + random() % 4);
  const uint64_t time_fields = random();
  for (std::string& form : forms) {
    for (size_t field = 0, fields = 1 + random() % 11; field < fields; ++field) {
      const std::string number = (time_fields >> field & 1) != 0 ? "T" : "W";
      form += random() % 4 == 0 ? std::string(random() % 70, "x\0"[random() % 20 / 19]) : number;
      form += field + 1 < fields ? ',' : '\n';
    }
  }
  std::string text;
  for (int line = 0; line < 700; ++line) {
    for (const char byte : forms[random() % forms.size()]) {
      const uint64_t whole = random() % columns::kPowersOfTen[1 + random() % most_digits];
      if (byte == 'W') text += std::to_string(whole);
      if (byte == 'T')
        text += fmt::format("{}.{:06}", whole, random() % 1'000'000 >> random() % 21);
      if (byte != 'W' && byte != 'T') text += byte;
    }
  }
  return text;
}

TEST(PiecesTest, LinesArePrintedAsTheyWereWithVectorInstructionsAndWithout) {
  std::mt19937_64 random(5);
  int in_columns = 0;
  for (int round = 0; round < 300; ++round) {
    const std::string text = LinesOfWholesAndTimes(random, 6 + round % 4);
    const std::optional<std::string> piece = EncodeColumns(text);
    if (!piece) continue;
    ++in_columns;
    DecodedPiece decoded;
    ASSERT_TRUE(DecodeColumns(*piece, decoded)) << round;
    std::vector<uint32_t> starts = {0};
    for (uint32_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n') starts.push_back(i + 1);
    }
    for (const bool with_vectors : {HasAvx2(), false}) {
      std::string printed;
      decoded.table.line_starts.clear();
      ASSERT_TRUE(PrintLines(decoded.table, text.size(), printed, with_vectors)) << round;
      ASSERT_EQ(printed, text) << round;
      ASSERT_EQ(decoded.table.line_starts, starts) << round;
      ASSERT_FALSE(PrintLines(decoded.table, text.size() / 2, printed, with_vectors)) << round;
    }
  }
  EXPECT_GT(in_columns, 250);
}

std::string Repeated(std::string_view line, size_t count) {
  return fmt::format("{}", fmt::join(std::vector(count, line), ""));
}

TEST(PiecesTest, TextWhoseTableWouldBeMostlyEmptyIsNotPutInColumns) {
  EXPECT_NE(EncodeColumns(Repeated("no number\n", 1000)), std::nullopt);
  EXPECT_EQ(EncodeColumns("1,2,3,4,5,6,7,8\n" + Repeated("no number\n", 1000)), std::nullopt);
  EXPECT_EQ(EncodeColumns(Repeated("\n", 1000)), std::nullopt);
}

TEST(PiecesTest, PiecesWithNumbersInDifferentFieldsDoNotAddUpInMemory) {
  DecodedPiece decoded;
  for (size_t field = 0; field < columns::kMostFields; ++field) {
    const std::string text = std::string(field, ',') + "7\n" + Repeated("words\n", 100'000);
    ASSERT_TRUE(DecodeColumns(EncodeColumns(text).value(), decoded));
    size_t bytes = 0;
    for (const auto& numbers : decoded.table.numbers)
      bytes += numbers.capacity() * sizeof(uint64_t);
    ASSERT_LT(bytes, 10 << 20) << field;
  }
}

// Synthetic: events that end in another order than they start. An end repeats its start's name.
std::string PairedEvents(bool ends_have_names) {
  std::mt19937 random(2);
  std::string text = "Version,1.1\n";
  std::array<std::pair<uint64_t, uint64_t>, 8> open{};
  for (uint64_t id = 1; id < 40'000; ++id) {
    auto& [start_id, name] = open[random() % open.size()];
    if (start_id == 0) name = 1 + random() % 250;
    const bool has_name = start_id == 0 || ends_have_names;
    text += fmt::format("{},{},CALL,{}\n", id, start_id, has_name ? std::to_string(name) : "");
    start_id = start_id == 0 ? id : 0;
  }
  return text;
}

TEST(PiecesTest, WhatAnEndRepeatsOfItsStartTakesNoRoom) {
  const std::string text = PairedEvents(/*ends_have_names=*/true);
  const std::string piece = EncodePiece(text);
  EXPECT_LT(piece.size(), EncodePiece(PairedEvents(/*ends_have_names=*/false)).size() + 200);
  DecodedPiece back;
  ASSERT_TRUE(DecodePiece(piece, text.size(), back));
  EXPECT_EQ(back.bytes, text);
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
  DecodedPiece back;
  EXPECT_FALSE(DecodePiece(piece, text.size() - 1, back));
  for (size_t i = 0; i < piece.size(); ++i) {
    EXPECT_FALSE(DecodePiece(piece.substr(0, i), text.size(), back)) << i;
    std::string damaged = piece;
    damaged[i] = static_cast<char>(damaged[i] ^ 1 << i % 8);
    EXPECT_TRUE(!DecodePiece(damaged, 1 << 21, back) || back.bytes == text) << i;
  }
}

}  // namespace
}  // namespace fabscope::testing
