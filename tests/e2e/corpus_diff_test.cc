// What the authors of these runs changed is known from their vendor's summaries.
#include "fabscope/v1/diff.pb.h"
#include "fabscope/v1/timeline.pb.h"
#include "present/table.h"
#include "tests/e2e/corpus.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

class CorpusDiffTest : public CorpusTest {
 protected:
  v1::Diff DiffRuns(const std::string& base, const std::string& candidate) {
    const v1::Run from = UploadRun(base);
    const v1::Run to = UploadRun(candidate);
    auto diff = Ask<v1::Diff>(fmt::format("diff {} {}", from.name(), to.name()));
    EXPECT_EQ(diff.matched_spans() + diff.removed_spans(), from.span_count());
    EXPECT_EQ(diff.matched_spans() + diff.added_spans(), to.span_count());
    return diff;
  }
};

TEST_F(CorpusDiffTest, ComputeUnitTimeLeadsBothWays) {
  const v1::Diff worse = DiffRuns("ultra96-mmult-1-2020.1", "ultra96-mmult-2-2020.1");
  EXPECT_EQ(worse.findings(0).topic(), "compute_unit");
  EXPECT_EQ(worse.findings(0).effect(), v1::EFFECT_REGRESSION);
  EXPECT_THAT(worse.findings(0).text(), HasSubstr("107 times as long"));
  EXPECT_EQ(RowsOf(worse.tables(), "names")[0].Text("kind"), "compute unit");
  const v1::Diff better = DiffRuns("ultra96-mmult-2-2020.1", "ultra96-mmult-3-2020.1");
  EXPECT_EQ(better.findings(0).topic(), "compute_unit");
  EXPECT_EQ(better.findings(0).effect(), v1::EFFECT_IMPROVEMENT);
}

TEST_F(CorpusDiffTest, TwiceTheWorkAndAQuickLoadIsNoImprovement) {
  const v1::Diff diff = DiffRuns("u55c-facile-1-2022.1", "u55c-facile-2-2022.1");
  EXPECT_THAT(
      diff.findings(0).text(),
      HasSubstr("enqueued 1,000 more times (from 1,000 to 2,000), at about the same time each"));
  EXPECT_EQ(std::ranges::count(diff.findings(), v1::EFFECT_IMPROVEMENT, &v1::Finding::effect), 0);
  EXPECT_EQ(std::ranges::count(diff.findings(), "xclbin load", &v1::Finding::subject), 1);
}

TEST_F(CorpusDiffTest, ARenamedKernelIsMatchedAndAnUnchangedOneIsCalledSo) {
  const v1::Diff renamed =
      DiffRuns("ultra96-lzw-1-baseline-2020.2", "ultra96-lzw-2-five-cu-2020.2");
  ASSERT_EQ(renamed.renamed_kernels_size(), 1);
  EXPECT_EQ(renamed.renamed_kernels(0).ShortDebugString(),
            R"(base: "LZW_hybrid_hash_HW" candidate: "krnl_LZW" assumed: true)");
  EXPECT_EQ(Figure(renamed.tables(), "names", "krnl_LZW", "base_count"), 4);
  const v1::Diff same = DiffRuns("ultra96-encoder-1-2020.2", "ultra96-encoder-2-2020.2");
  EXPECT_EQ(same.findings(0).subject(), "hardware_encoding");
  EXPECT_EQ(same.findings(0).effect(), v1::EFFECT_UNCHANGED);
}

TEST_F(CorpusDiffTest, EveryExportUploadedAgainHasTheSameSpans) {
  const std::string rows = R"(bash "$SOURCE/tests/e2e/scripts/without_ids.sh" | sort)";
  int exported = 0;
  for (const auto& entry : std::filesystem::directory_iterator(runs())) {
    if (!entry.is_directory()) continue;
    const v1::Run run = UploadRun(entry.path().filename());
    SCOPED_TRACE(run.name());
    if (run.span_count() == 0) {
      EXPECT_THAT(Refusal("fabscope export " + run.name()), HasSubstr("no spans"));
      continue;
    }
    Shell("fabscope export " + run.name() + " -o t.json; fabscope upload t.json --project again");
    Shell(fmt::format("fabscope export {} --format csv | {} >original", run.name(), rows));
    Shell(fmt::format("fabscope export again/latest --format csv | {} >again; cmp original again",
                      rows));
    const auto diff = Ask<v1::Diff>(fmt::format("diff {} again/latest", run.name()));
    EXPECT_EQ(diff.matched_spans(), run.span_count());
    EXPECT_EQ(diff.added_spans(), 0);
    EXPECT_EQ(diff.offset_ns(), 0);
    ++exported;
  }
  EXPECT_GE(exported, 28);
}

TEST_F(CorpusDiffTest, AnEnqueueWaitsForItsWriteAndIsAwaitedByItsRead) {
  for (const char* name : {"u55c-facile-1-2022.1", "ultra96-mmult-1-2020.1"}) {
    UploadRun(name);
    const v1::Span enqueue =
        Ask<v1::ListSpansResponse>("spans c/latest --track Enqueues --limit 1").spans(0);
    const auto details = Ask<v1::SpanDetails>(fmt::format("span c/latest {}", enqueue.id()));
    ASSERT_EQ(details.waits_for_size(), 1) << name;
    ASSERT_EQ(details.awaited_by_size(), 1) << name;
    EXPECT_EQ(details.waits_for(0).name(), "WRITE_BUFFER");
    EXPECT_EQ(details.awaited_by(0).name(), "READ_BUFFER");
  }
}

}  // namespace
}  // namespace fabscope::testing
