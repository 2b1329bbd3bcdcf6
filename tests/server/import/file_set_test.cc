// Which files make the run, and files as people really keep them.
#include <random>

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "base/status.h"
#include "base/text.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

const Files kListsTraceAndSummary = {{"opencl_trace.csv", "VP_TRACE"},
                                     {"summary.csv", "PROFILE_SUMMARY"}};

Files SmallRun() {
  return {{"xrt.run_summary", RunSummaryJson(kListsTraceAndSummary)},
          {"opencl_trace.csv", OpenClTrace(Events(1, 0, kMs, 1, "OPENCL_API_CALL,1")).Text()},
          {"summary.csv", SummaryCsv("")}};
}

TEST(FileSetTest, FilesOfEarlierRunsAreIgnoredAndNamed) {
  Files files = SmallRun();
  Vtf old_trace = DeviceTrace(Events(1, 0, kMs, 1, "KERNEL,3,5"));
  old_trace.pid = 55;
  files["device_trace_0.csv"] = old_trace.Text();
  files["xclbin.run_summary"] = RunSummaryJson(kListsTraceAndSummary, 55, 1'700'000'000'000);
  const MemoryRun run(files);
  EXPECT_EQ(run.Spans().size(), 1);
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("stale_file", 2)));
  EXPECT_THAT(run.Message("stale_file"), HasSubstr("process 55"));
}

TEST(FileSetTest, AnUnlistedSummaryWithoutItsEpochCountsOnlyInPlaceOfAListedOne) {
  Files files = SmallRun();
  files["renamed.csv"] =
      absl::StrReplaceAll(files["summary.csv"], {{"Msec since Epoch: 1767225601000\n", ""}});
  files.erase("summary.csv");
  EXPECT_FALSE(MemoryRun(files).Diagnostics().contains("stale_file"));
  files["xrt.run_summary"] = RunSummaryJson({{"opencl_trace.csv", "VP_TRACE"}});
  EXPECT_THAT(MemoryRun(files).Message("stale_file"), HasSubstr("does not list it"));
}

TEST(FileSetTest, ACopyOfATraceIsNotCountedAgain) {
  Files files = SmallRun();
  files["opencl_trace (copy).csv"] = files["opencl_trace.csv"];
  files["windows.csv"] = absl::StrReplaceAll(files["opencl_trace.csv"], {{"\n", "\r\n"}});
  EXPECT_EQ(MemoryRun(files).Spans().size(), 1);
}

TEST(FileSetTest, AListedSummaryOfAnotherDayIsNotMergedWithTheTrace) {
  for (const auto& [date, epoch] :
       {std::pair("2025-12-31", "17671392"), {"2026-01-02", "17673120"}}) {
    Files files = SmallRun();
    files["summary.csv"] =
        absl::StrReplaceAll(files["summary.csv"], {{"2026-01-01", date}, {"17672256", epoch}});
    const MemoryRun run(files);
    EXPECT_THAT(run.Message("stale_file"), ::testing::StartsWith("summary.csv")) << date;
    EXPECT_EQ(run.Spans().size(), 1);
    EXPECT_TRUE(run.reported().empty());
  }
}

TEST(FileSetTest, AListedFileOfZerosOrOfAFewBytesMeansThatTheRunDied) {
  for (const std::string& remains : {std::string(5000, '\0'), std::string("HEAD")}) {
    Files files = SmallRun();
    files["opencl_trace.csv"] = remains;
    EXPECT_TRUE(MemoryRun(files).profile().aborted());
  }
}

TEST(FileSetTest, ListedPathsAreOnlyLookedForInTheUpload) {
  Files files = SmallRun();
  Files listed = kListsTraceAndSummary;
  listed.insert(
      {{SamplePath("frames/native_trace.csv"), "VP_TRACE"}, {"sim.wdb", "WAVEFORM_DATABASE"}});
  files["xrt.run_summary"] = RunSummaryJson(listed);
  const MemoryRun run(files);
  EXPECT_EQ(run.Spans().size(), 1);
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("missing_file", 1), Pair("unsupported_file", 1)));
  EXPECT_THAT(run.Message("unsupported_file"), HasSubstr("aveform"));
}

TEST(FileSetTest, AWaveformDatabaseAloneIsRefusedByName) {
  EXPECT_THAT(MessageOf(MemoryRun(Files{{"sim.wdb", "Xilinx WAVE DATABASE 01"}}).status()),
              HasSubstr("aveform"));
}

TEST(FileSetTest, AProfilingDirectoryBelongsToTheRunSummaryAboveIt) {
  const Files flat = SmallRun();
  const MemoryRun run(
      {{"xrt.run_summary", RunSummaryJson({{"out/opencl_trace.csv", "VP_TRACE"},
                                           {"out/summary.csv", "PROFILE_SUMMARY"}})},
       {"out/opencl_trace.csv", flat.at("opencl_trace.csv")},
       {"out/summary.csv", flat.at("summary.csv")}});
  EXPECT_EQ(run.Spans().size(), 1);
  EXPECT_THAT(run.Diagnostics(), ElementsAre());
}

TEST(FileSetTest, SeveralRunsOrNoneAreRefused) {
  Files two;
  for (const auto& [path, content] : SmallRun())
    two["monday/" + path] = two["tuesday/" + path] = content;
  EXPECT_THAT(MessageOf(MemoryRun(two).status()),
              AllOf(HasSubstr("2 separate runs"), HasSubstr("monday"), HasSubstr("tuesday")));
  EXPECT_THAT(
      MessageOf(MemoryRun({{"notes.txt", "hello"}, {"xrt.ini", "[Debug]\nopencl_trace=true\n"}})
                    .status()),
      HasSubstr("no profiling file"));
}

TEST(FileSetTest, EmptyFilesMeanThatTheRunDied) {
  const MemoryRun run({{"opencl_trace.csv", ""}, {"summary.csv", ""}});
  EXPECT_TRUE(run.profile().aborted());
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("empty_file", 2)));
}

TEST(FileSetTest, ATraceCutAnywhereBeforeItsLastSectionIsAbortedAndInventsNothing) {
  const std::string text = OpenClTrace(Events(1, 0, 12 * kMs, 1, "OPENCL_API_CALL,10") +
                                       Events(3, 13 * kMs, 14 * kMs, 1, "OPENCL_API_CALL,1"))
                               .Text();
  const std::vector<NamedSpan> whole = MemoryRun({{"t.csv", text}}).Spans();
  for (size_t size = text.find("PID"); size < text.find("DEPENDENCIES") + 11; ++size) {
    const MemoryRun run({{"t.csv", text.substr(0, size)}});
    ASSERT_TRUE(run.profile().aborted()) << size << run.status();
    ASSERT_THAT(run.Spans(), ::testing::IsSubsetOf(whole)) << size;
  }
}

std::string AsSpreadsheetSavesIt(const std::string& csv) {
  std::string saved;
  for (const std::string_view line : Split(csv, '\n')) {
    const std::vector<std::string_view> cells = Split(line, ',');
    for (size_t i = 0; i < 16; ++i)
      saved += (i < cells.size() && !cells[i].empty() ? fmt::format("\"{}\"", cells[i]) : "") +
               (i < 15 ? "," : "\r\n");
  }
  return saved;
}

TEST(FileSetTest, TheWayFilesAreSavedChangesNothing) {
  using Change = std::function<std::string(const std::string&)>;
  const std::map<std::string, Change> changes = {
      {"renamed only", [](const std::string& text) { return text; }},
      {"CRLF", [](const std::string& text) { return absl::StrReplaceAll(text, {{"\n", "\r\n"}}); }},
      {"BOM", [](const std::string& text) { return "\xef\xbb\xbf" + text; }},
      {"more blank lines",
       [](const std::string& text) { return "\n" + absl::StrReplaceAll(text, {{"\n", "\n\n"}}); }},
      {"no blank lines",
       [](const std::string& text) { return absl::StrReplaceAll(text, {{"\n\n", "\n"}}); }},
      {"no last line end", [](const std::string& text) { return std::string(Trim(text)); }},
      {"spreadsheet", [](const std::string& text) {
         return text.starts_with("Profile Summary") ? AsSpreadsheetSavesIt(text) : text;
       }}};
  for (const char* sample : {"frames", "fir-synthetic"}) {
    const Files clean = ReadFolder(SamplePath(sample));
    const MemoryRun expected(clean);
    for (const auto& [name, change] : changes) {
      Files changed;
      for (const auto& [path, content] : clean)
        changed[fmt::format("mein Lauf é/{} データ.TXT", 9 - changed.size())] = change(content);
      // Small stretches put every kind of line across a boundary.
      const MemoryRun run(changed, {}, 7);
      ASSERT_EQ(run.status(), absl::OkStatus()) << name;
      EXPECT_EQ(run.Spans(), expected.Spans()) << name;
      EXPECT_EQ(run.Summary().DebugString(), expected.Summary().DebugString()) << name;
    }
  }
}

TEST(FileSetTest, RandomDamageNeverYieldsAnAnswerThatCannotBeSent) {
  std::mt19937_64 random(5);
  const Files clean = ReadFolder(SamplePath("fir-synthetic"));
  for (int round = 0; round < 300; ++round) {
    Files files = clean;
    std::string& text = std::next(files.begin(), round % std::ssize(files))->second;
    for (int i = 0; i < 8; ++i)
      text[random() % text.size()] = std::string_view(",\n\0\xff\"9-e", 8)[random() % 8];
    const MemoryRun run(files);
    ASSERT_EQ(run.status(), absl::OkStatus()) << round;
    ASSERT_TRUE(v1::Summary().ParseFromString(run.Summary().SerializeAsString())) << round;
    ASSERT_TRUE(Profile().ParseFromString(run.profile().SerializeAsString())) << round;
  }
}

}  // namespace
}  // namespace fabscope::testing
