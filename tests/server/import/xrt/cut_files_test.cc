// A file that is cut where its syntax hides it must not leave the run looking whole.
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "tests/support/memory_run.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

constexpr const char* kEvent = R"({"ph": "X", "name": "f", "pid": 1, "tid": 1, "ts": 1, "dur": 2})";

bool IsAborted(const Files& files) {
  const MemoryRun run(files);
  EXPECT_EQ(run.status(), absl::OkStatus());
  return run.profile().aborted();
}

TEST(CutFilesTest, ASummaryWithoutItsLastTable) {
  const std::string by_script = SummaryCsv("Kernel Execution\nKernel,Number Of Enqueues,\nk,2,\n");
  const std::string whole =
      absl::StrReplaceAll(by_script, {{"Target devices", "Build version hash: 1\nTarget devices"}});
  EXPECT_FALSE(IsAborted({{"summary.csv", whole}}));
  EXPECT_TRUE(IsAborted({{"summary.csv", whole.substr(0, whole.find("Guidance"))}}));
  EXPECT_FALSE(IsAborted({{"summary.csv", by_script.substr(0, by_script.find("Guidance"))}}));
  EXPECT_TRUE(IsAborted({{"summary.csv", by_script.substr(0, by_script.find("Kernel Exec"))}}));
}

TEST(CutFilesTest, JsonThatEndsBetweenEventsUnlessItIsABareArray) {
  const std::string list = std::string("[") + kEvent + ",\n";
  EXPECT_FALSE(IsAborted({{"t.json", list}}));
  EXPECT_TRUE(IsAborted({{"t.json", R"({"traceEvents": )" + list}}));
}

TEST(CutFilesTest, TheSimulatorsVcdWithoutItsLastTime) {
  const std::string whole = absl::StrReplaceAll(
      ReadFolder(SamplePath("hang-synthetic")).at("synthetic.vcd"), {{"synthetic", "SystemC 1.0"}});
  EXPECT_FALSE(IsAborted({{"a.vcd", whole}}));
  EXPECT_TRUE(IsAborted({{"a.vcd", whole.substr(0, whole.rfind('#'))}}));
}

TEST(CutFilesTest, ASummaryOrPowerFileJoinedToItselfCountsOnce) {
  const std::string summary = SummaryCsv("Kernel Execution\nKernel,Number Of Enqueues,\nk,2,\n");
  const std::string power =
      "Target device: card-0\ntimestamp,12v_pex_curr,12v_pex_vol,\n1,1000,12000,\n";
  const MemoryRun run({{"summary.csv", summary + summary}, {"power.csv", power + power}});
  EXPECT_EQ(run.Diagnostics()["joined_file"], 2);
  EXPECT_EQ(run.Spans().size(), 1);
  EXPECT_EQ(FindTable(run.reported(), "kernels_2"), nullptr);
}

TEST(CutFilesTest, AnArrayJoinedToItselfCountsOnce) {
  const std::string list = std::string("[") + kEvent + "]\n";
  EXPECT_EQ(MemoryRun(Files{{"t.json", list + list}}).Spans().size(), 1);
  const std::string other = absl::StrReplaceAll(list, {{R"("pid": 1)", R"("pid": 2)"}});
  EXPECT_EQ(MemoryRun(Files{{"t.json", list + other}}).Spans().size(), 2);
}

}  // namespace
}  // namespace fabscope::testing
