#include "server/analysis/stalls/diagnosis.h"

#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "server/analysis/stalls/stall_list.h"
#include "tests/support/array_model.h"
#include "tests/support/span_rows.h"
#include "tests/support/trace_encoder.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;
using enum ModelStep::Kind;

Files Simulated(ArrayModel& model, int cycles) {
  return {{"Work/reports/compiler_report.json", GraphJsonOf(model.design())},
          {"synthetic.vcd", VcdOf(model, cycles)}};
}

Files Simulated(ModelDesign design, int cycles) {
  ArrayModel model(std::move(design));
  return Simulated(model, cycles);
}

TEST(DiagnosisTest, TheReferenceDesignHangsWithoutAFifo) {
  const Files files = Simulated(ReferenceDesign(0, 4), 10'000);
  const MemoryRun run(files);
  EXPECT_NEAR(run.Metric("tile.stream_stall_pct", "25,0", v1::SOURCE_TRACE), 98.8, 0.1);
  EXPECT_NEAR(run.Metric("tile.lock_stall_pct", "24,0", v1::SOURCE_TRACE), 99.9, 0.1);
  const v1::Diagnosis found = stalls::Diagnose(run).value();
  EXPECT_EQ(found.text(),
            "Deadlock: gr.k[0] cannot write to gr.k[1]/in, which is full; gr.k[1] waits for its "
            "input buffer buf1 (gr.k[1]/inm), whose lock gr.k[0] holds.");
  EXPECT_THAT(found.fix(), HasSubstr("A deeper FIFO on net1"));
  EXPECT_EQ(found.holder_path(0).holder(), "gr.k[0]");

  Files sample = ReadFolder(SamplePath("hang-synthetic"));
  EXPECT_EQ(sample["synthetic.vcd"], files.at("synthetic.vcd"));
  EXPECT_EQ(sample["compiler_report.json"], files.begin()->second);
  const v1::Diagnosis bare =
      stalls::Diagnose(MemoryRun({{"synthetic.vcd", files.at("synthetic.vcd")}})).value();
  EXPECT_FALSE(bare.hung());
  EXPECT_THAT(bare.inferred(), ElementsAre(HasSubstr("compiler_report.json")));
}

TEST(DiagnosisTest, WithDepth32ItRunsAndTheDiffSaysSo) {
  const MemoryRun run(Simulated(ReferenceDesign(32, 20), 3000));
  EXPECT_EQ(stalls::Diagnose(run)->verdict(), v1::VERDICT_NO_HANG);
  EXPECT_EQ(run.Metric("tile.iterations", "24,0", v1::SOURCE_TRACE), 20);
  EXPECT_EQ(run.Metric("tile.kernel_cycles", "24,0", v1::SOURCE_TRACE), 65);
  EXPECT_EQ(run.Metric("tile.period_cycles", "24,0", v1::SOURCE_TRACE), 102);
  const v1::Diff diff = DiffOf(MemoryRun(Simulated(ReferenceDesign(0, 20), 3000)), run).value();
  EXPECT_THAT(diff.findings(0).text(), HasSubstr("Only the base hangs. Deadlock"));
  EXPECT_EQ(diff.findings(0).effect(), v1::EFFECT_IMPROVEMENT);
}

// A hardware trace of both kernels, which stall for 400 cycles in each iteration and then once
// more.
v1::Diagnosis DiagnoseStreamsThatEnd(int writer_iterations, int reader_iterations, int last_stall) {
  std::vector<uint32_t> words;
  for (const auto& [column, stall, iterations] :
       {std::tuple(25, 4, writer_iterations), {24, 8, reader_iterations}}) {
    std::vector<uint8_t> masks;
    for (int i = 0; i <= iterations; ++i) {
      masks.insert(masks.end(), {1, 0, 0, 2});
      masks.insert(masks.end(), i < iterations ? 400 : last_stall, stall);
    }
    TraceEncoder encoder;
    encoder.Cycles(masks);
    std::ranges::copy(encoder.Words(column, 1), std::back_inserter(words));
  }
  v1::ArrayOptions options;
  for (const char* event : {"33", "34", "STREAM_STALL", "LOCK_STALL"}) options.add_slots(event);
  const Files files = {{"aie_trace_0_0.txt", AsXrtText(words)},
                       {"compiler_report.json", GraphJsonOf(ReferenceDesign(0, 4))}};
  return stalls::Diagnose(MemoryRun(files, {}, 1 << 20, options)).value();
}

TEST(DiagnosisTest, StreamsThatMerelyEndInAStallAreNoDeadlock) {
  EXPECT_EQ(DiagnoseStreamsThatEnd(20, 20, 1000).verdict(), v1::VERDICT_DEADLOCK);
  EXPECT_EQ(DiagnoseStreamsThatEnd(20, 20, 100).verdict(), v1::VERDICT_NO_HANG);
  EXPECT_FALSE(DiagnoseStreamsThatEnd(40, 20, 1000).hung());
}

TEST(DiagnosisTest, AVcdCutInItsLastStampIsIncomplete) {
  Files files = Simulated(ReferenceDesign(0, 4), 10'000);
  std::string& vcd = files["synthetic.vcd"];
  vcd.resize(vcd.rfind("\n#") + 4);
  EXPECT_THAT(FindTable(MemoryRun(files).traced(), "tiles")->caveats(),
              ::testing::Contains(HasSubstr("cut off")));
}

TEST(DiagnosisTest, AVcdCountsInTheUnitOfItsTimescale) {
  Files files = Simulated(ReferenceDesign(0, 4), 1000);
  const std::string vcd = files["synthetic.vcd"];
  const auto cycles = [&](const char* timescale, double clock_mhz) {
    files["synthetic.vcd"] = absl::StrReplaceAll(vcd, {{"1 ps", timescale}});
    v1::ArrayOptions options;
    options.set_clock_mhz(clock_mhz);
    return MemoryRun(files, {}, 1 << 20, options)
        .Metric("tile.lock_stall_cycles", "24,0", v1::SOURCE_TRACE);
  };
  const double in_ps = cycles("1 ps", 1250);
  EXPECT_EQ(cycles("1ns", 1250), 1e3 * in_ps);
  EXPECT_EQ(cycles("10 us", 1250), 1e7 * in_ps);
  EXPECT_EQ(cycles("100 fs", 12'500), in_ps);
}

TEST(DiagnosisTest, InAnOddRowACoresOwnMemoryLiesWestOnlyInTheFirstGeneration) {
  ModelDesign design = ReferenceDesign(0, 4);
  design.nodes[1].tile = ModelTile{25, 1};
  design.nodes[2].tile = design.nets[0].memory = design.nets[2].memory = ModelTile{24, 1};
  const auto names_the_buffer = [&](int generation, char side) {
    const std::string stuck =
        "[XRT] WARNING: Potential stuck cores found in AI Engines. Graph : gr Tile : ";
    const MemoryRun run(
        {{"console.txt", fmt::format("{0}(25,1) Status 0x1 : Enable,Stream_Stall_MS0\n{0}(24,1) "
                                     "Status 0x1 : Enable,Lock_Stall_{1}\n",
                                     stuck, side)},
         {"graph.json",
          absl::StrReplaceAll(GraphJsonOf(design),
                              {{R"("hw_gen": 1)", fmt::format(R"("hw_gen": {})", generation)}})}});
    return stalls::Diagnose(run)->text().find("input buffer buf1") != std::string::npos;
  };
  EXPECT_TRUE(names_the_buffer(1, 'W'));
  EXPECT_FALSE(names_the_buffer(1, 'E'));
  EXPECT_TRUE(names_the_buffer(2, 'E'));
  EXPECT_FALSE(names_the_buffer(2, 'W'));
}

TEST(DiagnosisTest, AGraphOfAnotherBuildIsPointedOut) {
  Files files = Simulated(ReferenceDesign(0, 4), 1000);
  ModelDesign moved = ReferenceDesign(0, 4);
  moved.nodes[1].tile = ModelTile{23, 0};
  files.begin()->second = GraphJsonOf(moved);
  EXPECT_THAT(stalls::Diagnose(MemoryRun(files))->inferred(),
              ::testing::Contains(HasSubstr("no kernel on the stalled tile 25,0")));
}

// Kernels in a column, joined by streams and buffers, that take their ports in any order.
ModelDesign RandomDesign(std::mt19937_64& random) {
  const int kernels = 2 + static_cast<int>(random() % 4);
  const int words = 4 + static_cast<int>(random() % 20);
  const uint64_t fault = random() % 8;
  ModelDesign design{{{"in", {}, {}, fault == 0 ? static_cast<int>(random() % 3) : 6}}};
  for (int i = 1; i <= kernels; ++i)
    design.nodes.push_back({fmt::format("k{}", i),
                            ModelTile{7, i - 1},
                            {},
                            fault == 2 && i == kernels ? 1
                            : fault == 3 && i == 1     ? 3
                                                       : 6});
  design.nodes.push_back({"out", {}, {}, fault == 1 ? 1 : 6});
  for (int i = 0; i <= kernels; ++i) {
    design.nets.push_back({i, i + 1, random() % 2 == 0 ? words : 0});
    if (i > 0 && i < kernels && random() % 2 == 0)
      design.nets.back().memory = design.nodes[i + 1].tile;
  }
  for (int target = 2, source = 1; target <= kernels; ++target) {
    if (random() % 3 == 0) continue;
    const bool multicasts = fault > 3 && target > source + 1 && !design.nets[source].memory;
    design.nets.push_back({source,
                           target,
                           random() % 2 == 0 ? 8 * words : 0,
                           {},
                           "side",
                           multicasts ? std::optional(source) : std::nullopt});
    source = target;
  }
  for (int i = 0; i < std::ssize(design.nodes); ++i) {
    std::vector<ModelStep>& steps = design.nodes[i].steps;
    std::vector<ModelStep> moves;
    for (int j = 0; j < std::ssize(design.nets); ++j) {
      const ModelNet& net = design.nets[j];
      if (net.target != i && (net.source != i || net.branch_of)) continue;
      net.memory ? steps.push_back({kAcquire, j})
                 : moves.push_back({net.source == i ? kWrite : kRead, j, words});
    }
    std::ranges::shuffle(moves, random);
    if (random() % 2 == 0) std::ranges::stable_sort(moves, {}, &ModelStep::kind);
    const std::vector<ModelStep> acquires = steps;
    steps.push_back({kEvent0});
    steps.insert(steps.end(), moves.begin(), moves.end());
    steps.push_back({kEvent1});
    for (const ModelStep& acquire : acquires) steps.push_back({kRelease, acquire.net});
  }
  return design;
}

// From the model's own state: who is blocked by whom in its last cycle.
v1::Verdict VerdictOfModel(const ArrayModel& model) {
  const int last = static_cast<int>(model.design().nodes.size()) - 1;
  std::set<int> stuck;
  std::set<int> ends;
  bool is_work_left = false;
  for (int i = 1; i < last; ++i) {
    const ModelActivity& now = model.activity(i);
    if (now.blockers.empty()) continue;
    stuck.insert(i);
    is_work_left = is_work_left || model.iterations_done(i) == 0 ||
                   model.design().nets[now.step->net].source == i;
    std::ranges::copy_if(now.blockers, std::inserter(ends, ends.end()),
                         [&](int node) { return !model.activity(node).is_active; });
  }
  const auto is_off_cycles = [&](int node) {
    return std::ranges::none_of(model.activity(node).blockers,
                                [&](int other) { return stuck.contains(other); });
  };
  while (std::erase_if(stuck, is_off_cycles) > 0) {
  }
  if (!stuck.empty()) return v1::VERDICT_DEADLOCK;
  if (ends.upper_bound(0) != ends.lower_bound(last)) return v1::VERDICT_RATE_MISMATCH;
  if (ends.contains(last)) return v1::VERDICT_BACK_PRESSURE;
  if (ends.contains(0)) return is_work_left ? v1::VERDICT_STARVATION : v1::VERDICT_WAITING_AT_END;
  return v1::VERDICT_NO_HANG;
}

v1::Diagnosis ExpectTheModelsVerdict(ModelDesign design) {
  ArrayModel model(std::move(design));
  v1::Diagnosis found = stalls::Diagnose(MemoryRun(Simulated(model, 2500))).value();
  EXPECT_EQ(v1::Verdict_Name(found.verdict()), v1::Verdict_Name(VerdictOfModel(model)))
      << found.text();
  const auto& nodes = model.design().nodes;
  const auto index_of = [&](const std::string& name) {
    return static_cast<int>(std::ranges::find(nodes, name, &ModelNode::name) - nodes.begin());
  };
  for (const auto* path : {&found.stalled_path(), &found.holder_path()}) {
    for (const v1::Wait& wait : *path)
      EXPECT_TRUE(
          wait.inferred() ||
          model.activity(index_of(wait.waiter())).blockers.contains(index_of(wait.awaited())))
          << wait.text();
  }
  return found;
}

TEST(DiagnosisTest, OnRandomGraphsTheVerdictAndTheWaitsAreTheModelsOwn) {
  std::mt19937_64 random(1);
  std::set<v1::Verdict> verdicts;
  for (int round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    verdicts.insert(ExpectTheModelsVerdict(RandomDesign(random)).verdict());
  }
  EXPECT_EQ(verdicts.size(), 6);
}

TEST(DiagnosisTest, StreamsReadOutOfOrderAndAMulticastThatMeetsAgainAreDeadlocks) {
  const auto design = [](std::vector<ModelStep> a, std::vector<ModelStep> b,
                         std::vector<ModelStep> c, std::vector<ModelNet> nets) {
    return ModelDesign{{{"in", {}, {}, 0},
                        {"a", ModelTile{1, 0}, std::move(a)},
                        {"b", ModelTile{2, 0}, std::move(b)},
                        {"c", ModelTile{3, 0}, std::move(c)},
                        {"out", {}, {}, 0}},
                       std::move(nets)};
  };
  const v1::Diagnosis crossed = ExpectTheModelsVerdict(
      design({{kWrite, 0, 16}, {kWrite, 1, 16}}, {{kRead, 1, 16}, {kRead, 0, 16}, {kWrite, 2}},
             {{kRead, 2}}, {{1, 2}, {1, 2}, {2, 3}}));
  EXPECT_THAT(crossed.culprits(), ElementsAre("a", "b"));
  EXPECT_THAT(crossed.victims(), ElementsAre("c"));
  const v1::Diagnosis rejoined = ExpectTheModelsVerdict(
      design({{kWrite, 0, 16}}, {{kRead, 0, 16}, {kWrite, 2}}, {{kRead, 2}, {kRead, 1, 16}},
             {{1, 2}, {1, 3, 0, {}, "side", 0}, {2, 3}}));
  EXPECT_THAT(rejoined.culprits(), UnorderedElementsAre("a", "b", "c"));
  EXPECT_THAT(rejoined.fix(), HasSubstr("FIFO on net1"));
}

TEST(DiagnosisTest, ASlowKernelIsTheBottleneckAndAnyStallLeadsToIt) {
  const MemoryRun run(
      Simulated({{{"a", ModelTile{1, 0}, {{kWrite, 0, 16}}, 20},
                  {"b", ModelTile{2, 0}, {{kRead, 0, 16}, {kWrite, 1, 16}}, 20},
                  {"slow", ModelTile{3, 0}, {{kRead, 1, 16}, {kCompute, 0, 200}}, 20}},
                 {{0, 1}, {1, 2}}},
                5000));
  EXPECT_EQ(stalls::Diagnose(run)->bottleneck(), "slow");
  v1::ListStallsRequest request;
  request.mutable_tile()->set_column(1);
  request.set_min_cycles(100);
  const v1::Stall stall = stalls::FindStalls(run, request, {})->at(0);
  EXPECT_EQ(stall.place(), "a/out");
  ASSERT_EQ(stall.related_size(), 1);
  EXPECT_EQ(TrackOfSpan(run.profile(), stall.related(0)).kernel(), "b");
  EXPECT_EQ(stalls::ExplainOneStall(run, stall.id())->text(),
            "a cannot write to b/in, which is full; b cannot write to slow/in, which is full.");
}

TEST(DiagnosisTest, EachFormOfStatusGivesTheReferenceAnswer) {
  const std::string graph = GraphJsonOf(ReferenceDesign(0, 4));
  for (
      const char* status :
      {"[XRT] WARNING: Potential stuck cores found in AI Engines. Graph : gr Tile : (25,0) Status "
       "0x1001 : Enable,Stream_Stall_MS0\n"
       "[XRT] WARNING: Potential stuck cores found in AI Engines. Graph : gr Tile : (24,0) Status "
       "0x201 : Enable,Lock_Stall_E\n",
       "Aie_Metadata\n GRAPH[ 0] Name : gr\n Status : unknown\n Column : 24\n Row : 0\n Core:\n "
       "Status : disabled, east_lock_stall\n"
       " Locks:\n 2 : acquired_for_write\n Column : 25\n Row : 0\n Core:\n Status : disabled, "
       "stream_stall_ms0\n",
       R"({"devices": [{"aie_metadata": {"graphs": [{"tile": [{"column": "24", "row": "0", "core": {"status": "east_lock_stall"}, "locks": ""},
               {"column": "25", "row": "0", "core": {"status": "stream_stall_ms0"}}]}]}}]})"}) {
    const v1::Diagnosis found =
        stalls::Diagnose(MemoryRun({{"status", status}, {"graph.json", graph}})).value();
    EXPECT_THAT(found.text(), HasSubstr("Deadlock: gr.k[0] cannot write to gr.k[1]/in, which is "
                                        "full; gr.k[1] waits for its input buffer buf1"))
        << status;
  }
}

}  // namespace
}  // namespace fabscope::testing
