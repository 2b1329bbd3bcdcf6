// Files as people save them give what the runtime's own give.
#include <functional>

#include <absl/strings/str_replace.h>
#include <boost/locale/encoding_utf.hpp>
#include <gmock/gmock.h>
#include <re2/re2.h>

#include "base/status.h"
#include "tests/support/memory_run.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Pair;

std::string InUtf16(const std::string& text) {
  const std::u16string units = u"\uFEFF" + boost::locale::conv::utf_to_utf<char16_t>(text);
  return {reinterpret_cast<const char*>(units.data()), 2 * units.size()};
}

std::string PartedBy(const char* separator, const std::string& text) {
  return absl::StrReplaceAll(text, {{",", separator}});
}

std::string AsInGermany(const std::string& text) {
  std::string saved = PartedBy(";", text);
  // A match takes its second semicolon along, so neighbours need two passes.
  for (int pass = 0; pass < 2; ++pass)
    RE2::GlobalReplace(&saved, R"(;(\d+)\.(\d{3,});)", R"(;\1,\2;)");
  return saved;
}

TEST(SavedFilesTest, EveryWayToSaveATableGivesTheSameRun) {
  const std::map<std::string, std::function<std::string(const std::string&)>> ways = {
      {"UTF-16", InUtf16},
      {"semicolons", std::bind_front(PartedBy, ";")},
      {"tabs", std::bind_front(PartedBy, "\t")},
      {"decimal commas", AsInGermany},
      {"decimal commas between tabs",
       [](const std::string& text) {
         return absl::StrReplaceAll(AsInGermany(text), {{";", "\t"}});
       }},
      {"sep line", [](const std::string& text) { return "sep=;\r\n" + PartedBy(";", text); }},
      {"rows above", [](const std::string& text) { return "Run 12,,\n\nby the farm\n" + text; }},
      {"all at once",
       [](const std::string& text) { return InUtf16("Läufe 🙂\r\n" + PartedBy("\t", text)); }}};
  for (const char* sample : {"frames", "fir-synthetic"}) {
    const Files clean = ReadFolder(SamplePath(sample));
    const MemoryRun expected(clean);
    for (const auto& [name, save] : ways) {
      SCOPED_TRACE(name);
      Files saved = clean;
      for (auto& [path, content] : saved) {
        if (path.ends_with(".csv")) content = save(content);
      }
      // An odd length cuts characters in two.
      const MemoryRun run(saved, {}, 7);
      ASSERT_EQ(run.status(), absl::OkStatus());
      EXPECT_EQ(run.Spans(), expected.Spans());
      EXPECT_EQ(run.Summary().DebugString(), expected.Summary().DebugString());
    }
  }
}

TEST(SavedFilesTest, ANumberThatCouldBeEitherIsNamedWithItsLine) {
  const std::string summary = PartedBy(
      "\t",
      SummaryCsv("Kernel Execution\nKernel,Number Of Enqueues,Total Time (ms),\nk,2,TOTAL,\n"));
  const auto run_with = [&summary](const char* total) {
    return Files{{"s.csv", "Note\n" + absl::StrReplaceAll(summary, {{"TOTAL", total}})}};
  };
  EXPECT_THAT(MemoryRun(run_with("1,024")).Message("bad_row"), HasSubstr("s.csv:13: '1,024'"));
  EXPECT_EQ(MemoryRun(run_with("1,25")).Metric("kernel.total_ms", "k", v1::SOURCE_REPORTED), 1.25);
}

TEST(SavedFilesTest, ASavedCopyBesideTheTraceDoesNotCountTwice) {
  const std::string trace = ReadFolder(SamplePath("frames")).at("native_trace.csv");
  const MemoryRun run({{"native_trace.csv", trace}, {"native_trace (1).csv", AsInGermany(trace)}});
  EXPECT_EQ(run.Spans(), MemoryRun(Files{{"native_trace.csv", trace}}).Spans());
  EXPECT_THAT(run.Diagnostics(), ::testing::Contains(Pair("copied_file", 1)));
}

TEST(SavedFilesTest, ProseThatQuotesATitleIsNoRun) {
  const MemoryRun run(Files{{"notes.txt", "Open the\nProfile Summary\nand look.\nHEADER\n"}});
  EXPECT_EQ(ReasonOf(run.status()), v1::ERROR_REASON_NO_PROFILING_FILES);
}

}  // namespace
}  // namespace fabscope::testing
