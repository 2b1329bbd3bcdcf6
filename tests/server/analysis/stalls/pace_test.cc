// What the verdict, the guidance and the diff say of synthetic cores whose waits are scripted.
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "server/analysis/stalls/diagnosis.h"
#include "tests/support/memory_run.h"
#include "tests/support/span_rows.h"
#include "tests/support/trace_encoder.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

struct ScriptedCall {
  int64_t cycles = 1000;
  int64_t vector_cycles = 500;
};

// The core acquires its input and its output, makes its calls and releases both.
struct ScriptedTurn {
  int64_t input_wait = 1;
  int64_t output_wait = 1;
  std::vector<ScriptedCall> calls = {{}};
};

struct ScriptedCore {
  std::string input = "in";
  std::string output = "out";
  std::vector<std::string> functions = {"k"};
  std::function<ScriptedTurn(int)> turn = [](int) { return ScriptedTurn(); };
  int turns = 40;
  std::vector<int64_t> last_waits = {3000};
};

void AppendScriptedTrace(const ScriptedCore& core, int row, std::vector<std::string>& events) {
  enum Slot : uint8_t { kStart, kEnd, kVector, kAcquireRequest, kReleaseRequest, kStall };
  constexpr std::array kNames = {"INSTR_EVENT_0",          "INSTR_EVENT_1",          "INSTR_VECTOR",
                                 "INSTR_LOCK_ACQUIRE_REQ", "INSTR_LOCK_RELEASE_REQ", "LOCK_STALL"};
  events.push_back(fmt::format(
      R"({{"name":"process_name","ph":"M","pid":{0},"args":{{"name":"core_trace for tile{0},0"}}}})",
      row));
  for (size_t slot = 0; slot < kNames.size(); ++slot)
    events.push_back(
        fmt::format(R"({{"name":"thread_name","ph":"M","pid":{},"tid":{},"args":{{"name":"{}"}}}})",
                    row, slot, kNames[slot]));
  const auto span = [&](size_t slot, int64_t start, int64_t cycles) {
    for (const auto& [phase, time] : {std::pair('B', start), std::pair('E', start + cycles)})
      events.push_back(fmt::format(R"({{"name":"{}","ts":{},"ph":"{}","pid":{},"tid":{}}})",
                                   kNames[slot], time, phase, row, slot));
  };
  int64_t now = 1;
  const auto lock = [&](Slot request, int64_t wait) {
    span(request, now, 1);
    span(kStall, now + 3, wait);
    now += wait + 10;
  };
  for (int i = 0; i < core.turns; ++i) {
    const ScriptedTurn turn = core.turn(i);
    lock(kAcquireRequest, turn.input_wait);
    lock(kAcquireRequest, turn.output_wait);
    for (const ScriptedCall& call : turn.calls) {
      span(kStart, now, 1);
      if (call.vector_cycles > 0) span(kVector, now + 2, call.vector_cycles);
      span(kEnd, now + call.cycles, 1);
      now += call.cycles + 5;
    }
    lock(kReleaseRequest, 1);
    lock(kReleaseRequest, 1);
  }
  for (const int64_t wait : core.last_waits) lock(kAcquireRequest, wait);
}

std::string ScriptedProgram(const ScriptedCore& core, int row) {
  std::string calls;
  for (const std::string& name : core.functions) calls += "func.call @" + name + "() : () -> ()\n";
  return fmt::format(R"(%core{0} = aie.core(%t{0}) {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%n = arith.constant 4294967295 : index
scf.for %i = %c0 to %n step %c1 {{
%0 = aie.objectfifo.acquire @{1}(Consume, 1) : !aie.objectfifosubview<memref<256xi32>>
%1 = aie.objectfifo.acquire @{2}(Produce, 1) : !aie.objectfifosubview<memref<256xi32>>
{3}aie.objectfifo.release @{1}(Consume, 1)
aie.objectfifo.release @{2}(Produce, 1)
}}
aie.end
}}
)",
                     row, core.input, core.output, calls);
}

// Rows 0 and 1 are the interface and the memory tile.
std::string FifoBetween(std::string_view name, int from, int to) {
  return fmt::format(
      "aie.objectfifo @{}(%t{}, {{%t{}}}, 2 : i32) : !aie.objectfifo<memref<256xi32>>\n", name,
      from, to);
}

// The cores lie on the rows from 2.
Files ScriptedFiles(const std::vector<ScriptedCore>& cores,
                    std::string design = FifoBetween("in", 0, 2) + FifoBetween("out", 2, 0)) {
  std::string tiles;
  for (int row = 0; row < 4; ++row) tiles += fmt::format("%t{0} = aie.tile(0, {0})\n", row);
  std::vector<std::string> events;
  for (int row = 2; const ScriptedCore& core : cores) {
    AppendScriptedTrace(core, row, events);
    design += ScriptedProgram(core, row++);
  }
  return {{"trace.json", fmt::format("[{}]", fmt::join(events, ",\n"))},
          {"aie.mlir", "module {\naie.device(npu1_1col) {\n" + tiles + design + "}\n}\n"}};
}

auto EveryTurn(const ScriptedTurn& turn) {
  return [=](int) { return turn; };
}

v1::Diagnosis DiagnosisOfScript(const Files& files) {
  return stalls::Diagnose(MemoryRun(files)).value();
}

TEST(PaceTest, ASlowSiblingOfASplitIsBlamedRatherThanMainMemory) {
  const v1::Diagnosis diagnosis = DiagnosisOfScript(
      ScriptedFiles({{"inA", "outA", {"slow"}, EveryTurn({.calls = {{.cycles = 4000}}})},
                     {"inB", "outB", {"fast"}, EveryTurn({.input_wait = 3001})}},
                    FifoBetween("in", 0, 1) + FifoBetween("inA", 1, 2) + FifoBetween("inB", 1, 3) +
                        "aie.objectfifo.link [@in] -> [@inA, @inB]([] [0, 128])\n" +
                        FifoBetween("outA", 2, 0) + FifoBetween("outB", 3, 0)));
  EXPECT_EQ(diagnosis.bottleneck(), "slow");
  EXPECT_THAT(diagnosis.fix(), HasSubstr("Speed up slow"));
}

TEST(PaceTest, AWaitIsFollowedThroughACoreThatWaitsInTurn) {
  const v1::Diagnosis diagnosis = DiagnosisOfScript(ScriptedFiles(
      {{"in", "mid", {"a"}, EveryTurn({.output_wait = 2001, .calls = {{.cycles = 2000}}})},
       {"mid", "out", {"b"}, EveryTurn({.output_wait = 3001})}},
      FifoBetween("in", 0, 2) + FifoBetween("mid", 2, 3) + FifoBetween("out", 3, 0)));
  EXPECT_THAT(diagnosis.fix(), HasSubstr("b waits for room in the FIFO out"));
  EXPECT_THAT(diagnosis.fix(), HasSubstr("Move less data to main memory"));
}

TEST(PaceTest, ALastingWaitForRoomIsNotCalledHarmless) {
  EXPECT_EQ(DiagnosisOfScript(ScriptedFiles({{.last_waits = {5'000'000}}})).verdict(),
            v1::VERDICT_NO_HANG);
  const v1::Diagnosis full = DiagnosisOfScript(ScriptedFiles({{.last_waits = {1, 5'000'000}}}));
  EXPECT_EQ(full.verdict(), v1::VERDICT_UNKNOWN);
  EXPECT_THAT(full.text(), HasSubstr("room in the FIFO out"));
}

TEST(PaceTest, EvenlySpacedGapsArePausesOrAreNamed) {
  ScriptedCore core{
      .turn = [](int i) { return ScriptedTurn{.input_wait = i % 10 == 0 ? 100'000 : 1}; }};
  EXPECT_THAT(DiagnosisOfScript(ScriptedFiles({core})).text(), HasSubstr("leaves out 3 pauses"));
  core.turns = 60;
  EXPECT_THAT(DiagnosisOfScript(ScriptedFiles({core})).fix(), HasSubstr("in 5 long gaps"));
}

TEST(PaceTest, OneOddPeriodMakesNoRound) {
  const MemoryRun run(ScriptedFiles(
      {{.turn = [](int i) { return ScriptedTurn{.input_wait = i == 3 ? 1 : 900}; }, .turns = 16}}));
  EXPECT_EQ(Figure(run.traced(), "tile_steady", "0,2", "round_iterations"), 1);
}

TEST(PaceTest, ACountOfIterationsThatWasCutIsCalledIncomplete) {
  v1::ArrayOptions options;
  options.add_slots("INSTR_EVENT_0");
  for (const int64_t repeats : {1000, 2'100'000}) {
    TraceEncoder encoder;
    encoder.Event(/*mask=*/1, /*idle=*/9);
    for (int64_t done = 0; done < repeats; done += 1000) encoder.Repeat(1000);
    encoder.Stop(0);
    const MemoryRun run({{"trace.txt", AsMlirAieText(encoder.Words(0, 2))}}, {}, 1 << 20, options);
    EXPECT_EQ(std::isnan(Figure(run.traced(), "tiles", "0,2", "iterations")), repeats > 2'000'000);
    EXPECT_EQ(FindTable(run.traced(), "tile_steady")->quality(),
              repeats > 2'000'000 ? v1::QUALITY_INCOMPLETE : v1::QUALITY_GOOD);
  }
}

TEST(PaceTest, AScalarFunctionIsFoundBesideAVectorOne) {
  const v1::Diagnosis diagnosis =
      DiagnosisOfScript(ScriptedFiles({{.functions = {"softmax", "mul"},
                                        .turn = EveryTurn({.calls = {{8000, 0}, {2000, 1500}}})}}));
  EXPECT_THAT(diagnosis.text(), HasSubstr("80 % of its time in softmax, which shows no vector"));
  EXPECT_THAT(diagnosis.fix(), HasSubstr("Vectorise softmax"));
}

TEST(PaceTest, BurstsOfWaitingAreARegressionEvenWithAFasterKernel) {
  const MemoryRun base(ScriptedFiles({{}}));
  for (const int64_t cycles : {1000, 850}) {
    const MemoryRun candidate(ScriptedFiles({{.turn = [&](int i) {
      return ScriptedTurn{.input_wait = i % 4 == 3 ? 4001 : 1, .calls = {{.cycles = cycles}}};
    }}}));
    const v1::Finding finding = DiffOf(base, candidate).value().findings(0);
    EXPECT_EQ(finding.effect(), v1::EFFECT_REGRESSION) << finding.text();
    EXPECT_THAT(finding.text(), HasSubstr("is stalled on lock"));
  }
}

TEST(PaceTest, BuildsThatTakeTheirLocksInAnotherOrderAreRivals) {
  Files files = ScriptedFiles({{.turn = EveryTurn({.output_wait = 900})}});
  files["a.mlir"] =
      absl::StrReplaceAll(files["aie.mlir"], {{"acquire @in(Consume", "acquire @out(Produce"},
                                              {"acquire @out(Produce", "acquire @in(Consume"}});
  EXPECT_THAT(DiagnosisOfScript(files).text(), Not(HasSubstr("FIFO")));
  files["a.mlir"] = absl::StrReplaceAll(files["aie.mlir"], {{"256xi32", "64xi32"}});
  EXPECT_THAT(DiagnosisOfScript(files).text(), HasSubstr("room in the FIFO out"));
  EXPECT_EQ(MemoryRun(files).profile().array().graph().nets(0).object_type(), "");
}

}  // namespace
}  // namespace fabscope::testing
