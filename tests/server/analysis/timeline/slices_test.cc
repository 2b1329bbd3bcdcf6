// The expected tables are those of a scan of every span, which summary_test.cc checks by brute
// force.
#include <filesystem>

#include <gmock/gmock.h>
#include <google/protobuf/util/field_comparator.h>
#include <google/protobuf/util/message_differencer.h>

#include "server/analysis/summary/trace_tables.h"
#include "server/analysis/trace/chunks.h"
#include "tests/support/host_model.h"
#include "tests/support/span_rows.h"

namespace fabscope::testing {
namespace {

// Sums of doubles depend on their order in the last digits.
std::string DifferencesOfTables(const Tables& expected, const Tables& actual) {
  std::array<stored::v1::TraceTables, 2> both;
  *both[0].mutable_tables() = expected;
  *both[1].mutable_tables() = actual;
  google::protobuf::util::DefaultFieldComparator numbers;
  numbers.set_float_comparison(google::protobuf::util::DefaultFieldComparator::APPROXIMATE);
  numbers.SetDefaultFractionAndMargin(1e-12, 0);
  std::string differences;
  google::protobuf::util::MessageDifferencer differencer;
  differencer.set_field_comparator(&numbers);
  differencer.ReportDifferencesToString(&differences);
  differencer.Compare(both[0], both[1]);
  return differences;
}

// Near the border of a slice, where a fault would hide.
int64_t RandomEdge(const Slices& slices, std::mt19937_64& random) {
  const int slice = static_cast<int>(random() % (slices.slices_size() - 2));
  const int64_t start = slices.slices(slice).end();
  const int64_t length = slices.slices(slice + 1).end() - start;
  return start + (random() % 2 == 0 ? static_cast<int64_t>(random() % 3) - 1
                                    : static_cast<int64_t>(random() % length));
}

// False if the run is too short for slices.
bool ExpectSlicesChangeNothing(const MemoryRun& run, int windows, std::mt19937_64& random) {
  int64_t spans = 0;
  for (const v1::Track& track : run.profile().tracks()) spans += track.span_count();
  Slices slices;
  EXPECT_EQ(DifferencesOfTables(
                ComputeTraceTables(run, Selection::Of(run.profile(), {}, {}).value()).value(),
                ComputeWholeRun(run, slices, 1 + spans / 60).value()),
            "");
  if (slices.slices().empty()) return false;
  for (int round = 0; round < windows; ++round) {
    const std::array edges = {RandomEdge(slices, random), RandomEdge(slices, random)};
    v1::Window window;
    if (round % 7 != 5) window.set_start(std::ranges::min(edges));
    if (round % 7 != 6) window.set_end(std::ranges::max(edges) + 1);
    window.set_clock(run.profile().clocks(round % run.profile().clocks_size()).name());
    v1::SpanFilter filter;
    const v1::Track& track =
        run.profile().tracks(static_cast<int>(random() % run.profile().tracks_size()));
    if (round % 4 == 3)
      filter.add_tracks(track.path(static_cast<int>(random() % track.path_size())));
    const Selection selection = Selection::Of(run.profile(), window, filter).value();
    ScanOptions options{.top_count = 1 + random() % 12, .with_percentiles = false};
    const Tables expected = ComputeTraceTables(run, selection, options).value();
    options.slices = &slices;
    EXPECT_EQ(DifferencesOfTables(expected, ComputeTraceTables(run, selection, options).value()),
              "")
        << window.ShortDebugString() << ' ' << filter.ShortDebugString();
  }
  return true;
}

TEST(SlicesTest, WindowsOfSimulatedProgramsGetTheFiguresOfTheirSpans) {
  std::mt19937_64 random(1);
  for (const HostStyle style : {HostStyle::kSerial, HostStyle::kQueued, HostStyle::kDoubleBuffered,
                                HostStyle::kSeveralQueues, HostStyle::kNativeQueued}) {
    HostProgram program = RandomHostProgram(style, random);
    program.traces_device = style != HostStyle::kQueued;
    EXPECT_TRUE(ExpectSlicesChangeNothing(MemoryRun(Simulate(program).files), 60, random));
  }
}

TEST(SlicesTest, SoDoSpansThatTieOrOutlastManySlicesAndCounters) {
  std::mt19937_64 random(2);
  std::string events = "[";
  for (int i = 0; i < 1500; ++i) {
    const uint64_t time = random() % 400;
    const uint64_t duration = random() % (i % 50 == 0 ? 300 : 3);
    const uint64_t name = random() % 6;
    const uint64_t thread = random() % 3;
    events += fmt::format(R"({{"ph":"{}","name":"n{}","ts":{},"dur":{},"pid":1,"tid":{}}},)",
                          i % 9 == 0 ? "i" : "X", name, time, duration, thread);
    if (i < 400)
      events += fmt::format(R"({{"ph":"C","name":"W","ts":{},"args":{{"value":{}}}}},)", i, name);
  }
  EXPECT_TRUE(ExpectSlicesChangeNothing(MemoryRun({{"trace.json", events}}), 150, random));
}

TEST(SlicesTest, SoDoTheRunsOfTheCorpus) {
  const char* corpus = std::getenv("FABSCOPE_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "FABSCOPE_CORPUS does not name a folder of real runs";
  std::mt19937_64 random(3);
  int sliced = 0;
  for (const auto& folder :
       std::filesystem::directory_iterator(std::filesystem::path(corpus) / "xrt")) {
    if (!folder.is_directory()) continue;
    SCOPED_TRACE(folder.path().filename());
    const MemoryRun run(ReadFolder(folder.path()));
    if (run.status().ok() && ExpectSlicesChangeNothing(run, 12, random)) ++sliced;
  }
  EXPECT_GT(sliced, 15);
}

TEST(SlicesTest, AWideWindowWithoutPercentilesReadsOnlyItsEdges) {
  constexpr int64_t kPeriod = 1000;
  const MemoryRun run(TraceOf({{"General", RegularSpans("a", 0, kPeriod, 400, 400'000)}}));
  v1::GetSummaryRequest request;
  request.set_omit_percentiles(true);
  request.mutable_window()->set_start(60'000 * kPeriod + 100);
  request.mutable_window()->set_end(330'000 * kPeriod + 100);
  const int64_t reads = run.chunks_read();
  const Tables tables = run.Summary(request).tables();
  EXPECT_LE(run.chunks_read() - reads, 3);
  EXPECT_EQ(Figure(tables, "opencl_api_calls", "a", "calls"), 270'001);
  EXPECT_DOUBLE_EQ(Figure(tables, "opencl_api_calls", "a", "total_ms"), 108);
  EXPECT_DOUBLE_EQ(Figure(tables, "opencl_api_calls", "a", "busy_ms"), 108);
  EXPECT_EQ(FindColumn(*FindTable(tables, "opencl_api_calls"), "p50_ms"), std::nullopt);
}

}  // namespace
}  // namespace fabscope::testing
