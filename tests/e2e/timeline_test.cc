#include "fabscope/v1/diff.pb.h"
#include "fabscope/v1/timeline.pb.h"
#include "tests/e2e/harness.h"

namespace fabscope::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

using TimelineCommandsTest = EndToEndTest;

TEST_F(TimelineCommandsTest, AWideViewComesInPagesAndZoomsDownToSpans) {
  Shell("fabscope-bench generate 400000 1 0 >t.csv; fabscope upload t.csv --project p --name r");
  const auto whole = Ask<v1::Timeline>("timeline p/r --width 10000");
  int64_t spans = 0;
  for (const v1::TimelineRow& row : whole.rows()) spans += row.span_count();
  EXPECT_EQ(whole.rows_size(), 20);
  EXPECT_EQ(spans, 400'000);
  EXPECT_THAT(Shell("fabscope timeline p/r --track 0x1000 --width 20"),
              ContainsRegex("Queue 0x1000 +│(▆){20}│ 20,000"));

  // Row 3's first span, from the file itself.
  const std::string first = Shell(
      R"(awk -F, '$4 == 3 && $5 == "API_CALL" { printf "clSynthetic%d,%s", $6, $3 + 0; exit }' CONVFMT=%.10g t.csv)");
  EXPECT_THAT(Shell("fabscope timeline p/r --track 0x3000 --to 1.1ms --format csv"),
              HasSubstr(first));
  EXPECT_THAT(Shell("fabscope spans p/r --track 0x3000 --limit 1 --format csv"), HasSubstr(first));
  EXPECT_EQ(Shell("fabscope spans p/r --name synthetic200 --limit 0 --format csv | tail -n +2 | "
                  "sort -u | wc -l"),
            Shell("grep -c ',0,.*API_CALL,200$' t.csv"));
  EXPECT_THAT(Refusal("fabscope timeline p/r --from 5cycles"), HasSubstr("counts nanoseconds"));
  EXPECT_THAT(Refusal("fabscope span p/r 99999999"), HasSubstr("no span 99999999"));
}

TEST_F(TimelineCommandsTest, JsonSaysWhetherAListIsCutAndHoldsOnlyTheTablesAskedFor) {
  Shell(R"(fabscope-bench generate 2500 1 0 >t.csv; fabscope upload t.csv --project p --name r)");
  for (const int limit : {3, 2499, 2500, 2501}) {
    const auto list = Ask<v1::ListSpansResponse>(fmt::format("spans p/r --limit {}", limit));
    EXPECT_EQ(list.spans_size(), std::min(limit, 2500));
    EXPECT_EQ(list.next_page_token().empty(), limit >= 2500) << limit;
  }
  EXPECT_EQ(Shell("fabscope diff p/r p/r --table names --format json | jq -r '.tables[].id'"),
            "names\n");
}

TEST_F(TimelineCommandsTest, NextAndPreviousKeepToTheNameAndRole) {
  Shell("fabscope upload $SAMPLES/fir-synthetic --project p --name r");
  const auto enqueues = Ask<v1::ListSpansResponse>("spans p/r --track Enqueues --limit 3").spans();
  const std::string middle = std::to_string(enqueues[1].id());
  EXPECT_EQ(
      Ask<v1::ListSpansResponse>("spans p/r --same-name --limit 1 --after " + middle).spans(0).id(),
      enqueues[2].id());
  EXPECT_EQ(Ask<v1::ListSpansResponse>("spans p/r --same-name --limit 1 --before " + middle)
                .spans(0)
                .id(),
            enqueues[0].id());
  EXPECT_EQ(Ask<v1::SpanDetails>("span p/r " + middle).span().start(), enqueues[1].start());
}

TEST_F(TimelineCommandsTest, AnExportGoesToAFileOrABrowserAndCanBeUploaded) {
  Shell(Script("export_and_upload"));
  EXPECT_THAT(Refusal("fabscope export p/bare --output spans.csv"), HasSubstr("no spans"));
  EXPECT_THAT(Shell("head -1 spans.csv"), HasSubstr("track,role"));
}

TEST_F(TimelineCommandsTest, ADiffCountsLikeGnuDiffAndListsItsPairs) {
  Shell(R"(for run in base:0 edited:0.05; do
             fabscope-bench generate 30000 1 ${run#*:} >t.csv; fabscope upload t.csv --project p --name ${run%:*} --metric "fps=1${run#*:}"
             awk -F, '$2 == 0 && $5 == "API_CALL" { print $4, $6 }' t.csv | sort -sn -k1,1 >${run%:*}.txt
           done)");
  const auto diff = Ask<v1::Diff>("diff p/base p/latest");
  EXPECT_EQ(diff.candidate(), "projects/p/runs/edited");
  EXPECT_EQ(diff.offset_ns(), 0);
  EXPECT_EQ(std::to_string(diff.added_spans()) + "\n",
            Shell("(diff --minimal base.txt edited.txt || true) | grep -c '^>'"));
  EXPECT_EQ(diff.matched_spans() + diff.removed_spans(), 30'000);
  EXPECT_EQ(
      Ask<v1::ListSpanPairsResponse>("pairs p/base p/edited --limit 0 --map "
                                     "clSynthetic1=clSynthetic1 --map clSynthetic2=clSynthetic2")
          .pairs_size(),
      30'000 + diff.added_spans());
  EXPECT_EQ(
      Ask<v1::ListSpanPairsResponse>("pairs p/base p/edited --limit 0 --kind removed").pairs_size(),
      diff.removed_spans());
  EXPECT_EQ(Ask<v1::Diff>("diff p/base p/edited --offset -1.5us").offset_ns(), -1500);
  EXPECT_THAT(Shell("fabscope diff p/base p/edited --format markdown"),
              ContainsRegex(R"(### By name.*\| clSynthetic.*\| fps \| user \| 10 → 10.1 \|)"));
  Sql("UPDATE chunks SET data = 'x' WHERE import_id = (SELECT max(import_id) FROM runs)");
  EXPECT_THAT(Refusal("fabscope diff p/base p/edited"),
              HasSubstr("projects/p/runs/edited: a chunk"));
}

}  // namespace
}  // namespace fabscope::testing
