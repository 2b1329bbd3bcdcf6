// Whether a piece is in columns must make no difference to what is read from it.
#include "server/import/xrt/event_table.h"

#include <filesystem>
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/pieces.h"
#include "base/text.h"
#include "server/model/chunk_codec.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

void ExpectSameInColumnsAsInText(const Files& files, size_t stretch_bytes,
                                 const Limits& limits = {}) {
  const MemoryRun columns(files, limits, stretch_bytes, {}, Stretches::kInColumns);
  const MemoryRun text(files, limits, stretch_bytes, {}, Stretches::kAsText);
  ASSERT_EQ(columns.status(), text.status());
  ASSERT_EQ(columns.profile().DebugString(), text.profile().DebugString());
  for (int32_t number = 0; number < text.profile().chunks_size(); ++number) {
    ASSERT_EQ(EncodeChunk(columns.ReadChunk(ChunkKind::kSpans, number).value()),
              EncodeChunk(text.ReadChunk(ChunkKind::kSpans, number).value()));
  }
}

// Synthetic: shuffled events of many types, of which one line in `lines_per_fault` has an odd
// field.
std::string EventsWithFaults(std::mt19937_64& random, uint64_t lines_per_fault) {
  const std::array<std::string, 10> types = {
      "OPENCL_API_CALL,1", "OPENCL_API_CALL,7", "OPENCL_API_CALL,99", "API_CALL,9",
      "API_CALL,8,5",      "KERNEL_READ,0",     "KERNEL_WRITE",       "READ_BUFFER,64,0x10,6,0x7f",
      "USER_MARKER,2",     "NEW_TYPE,1"};
  const std::array<std::string, 11> odd = {
      "",     "0",     "007",      "1.5", "2.000000", "1234567890.000000", "999999999999999999",
      "5000", "\"3\"", "api_call", "1\r"};
  std::vector<std::string> lines;
  for (int64_t id = 1; id < 900; id += 2) {
    const int row = static_cast<int>(random() % 8);
    const int64_t start = 1000 * id;
    const std::string both = Events(id, start, start - 1200 + static_cast<int64_t>(random() % 9000),
                                    row, types[random() % 4 == 0 ? random() % types.size() : row]);
    for (const std::string_view line : Split(Trim(both), '\n')) {
      std::vector<std::string_view> fields = Split(line, ',');
      if (random() % lines_per_fault == 0)
        fields[random() % fields.size()] = odd[random() % odd.size()];
      lines.push_back(fmt::format("{}\n", fmt::join(fields, ",")));
      std::swap(lines.back(),
                lines[lines.size() - 1 - random() % std::min<size_t>(lines.size(), 5)]);
    }
  }
  return fmt::format("{}", fmt::join(lines, ""));
}

TEST(EventTableTest, AnyEventsGiveTheSameRunAsTheirText) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    const auto make_trace = std::array{OpenClTrace, NativeTrace, DeviceTrace}[round % 3];
    const std::string text =
        make_trace(EventsWithFaults(random, round % 2 == 0 ? 30 : 1000)).Text();
    Limits limits;
    if (round % 10 == 8) limits.open_spans = 8;
    if (round % 10 == 9) limits.line_bytes = 50;
    ExpectSameInColumnsAsInText({{"trace.csv", text}}, 3000 + random() % 20'000, limits);
  }
}

TEST(EventTableTest, SoDoesAShortEndWithAQuotedComma) {
  std::string events;
  for (int id = 1; id < 200; id += 2)
    events += fmt::format("{0},0,1.000000,1,K\n{1},{0},2.000000,1,K,\",\"\n", id, id + 1);
  ExpectSameInColumnsAsInText({{"trace.csv", OpenClTrace(events).Text()}}, 1 << 20);
}

TEST(EventTableTest, SoDoesEveryRunOfTheCorpus) {
  const char* corpus = std::getenv("FABSCOPE_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "FABSCOPE_CORPUS does not name a folder of real runs";
  for (const auto& run :
       std::filesystem::directory_iterator(std::filesystem::path(corpus) / "xrt")) {
    SCOPED_TRACE(run.path());
    if (run.is_directory()) ExpectSameInColumnsAsInText(ReadFolder(run.path()), 300'000);
  }
}

TEST(EventTableTest, TheUsualEventsNeedNoText) {
  std::string text;
  for (int64_t id = 1; id < 40; id += 2) text += Events(id, id, 3 * kMs, 4, "API_CALL,9");
  DecodedPiece piece;
  ASSERT_TRUE(DecodeColumns(EncodeColumns(text).value(), piece));
  const xrt::EventTable events(piece.table, Limits().line_bytes);
  EXPECT_EQ(events.FormOf(2).simple_type, xrt::FindEventType("API_CALL"));
  EXPECT_EQ(events.function_id(2), 9);
  xrt::VtfEvent end;
  ASSERT_TRUE(events.FormOf(3).is_plain && events.Read(3, end));
  EXPECT_EQ(std::tuple(end.id, end.start_id, end.time, end.row), std::tuple(4, 3, 3 * kMs, 4));
}

}  // namespace
}  // namespace fabscope::testing
