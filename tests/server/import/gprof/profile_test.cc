#include <gmock/gmock.h>

#include "base/status.h"
#include "server/analysis/functions/functions.h"
#include "server/analysis/summary/metrics.h"
#include "tests/support/span_rows.h"
#include "tests/support/written_program.h"
#include "tests/support/xrt_text.h"

namespace fabscope::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

// main calls work 10 times and rest once. At 1 MHz they take 0.1, 3 and 0.2 ms.
WrittenProgram SmallProgram() {
  return {
      .symbols = {{"main", 0x100000, 0x100}, {"work", 0x100100, 0x100}, {"rest", 0x100200, 0xe00}},
      .samples = {{0x100010, 100}, {0x100120, 3000}, {0x100200, 200}},
      .arcs = {{0x100020, 0x10010c, 4}, {0x100030, 0x10010c, 6}, {0x100040, 0x100208, 1}}};
}

Files FilesOf(const WrittenProgram& program) {
  return {{"app.elf", program.Elf()}, {"gmon.out", program.Gmon()}};
}

double Of(const MemoryRun& run, const std::string& figure, const std::string& function) {
  return run.Metric("function." + figure, function, v1::SOURCE_TRACE);
}

std::vector<std::string> NamesOf(const MemoryRun& run, const v1::FunctionQuery& query = {}) {
  std::vector<std::string> names;
  const std::vector<FunctionRef> functions = ChooseFunctions(run.profile(), query).value();
  names.reserve(functions.size());
  for (const FunctionRef& function : functions) names.push_back(function.stored().name());
  return names;
}

std::string RefusalOf(const Files& files) { return MessageOf(MemoryRun(files).status()); }

TEST(GmonTest, TheSdksFlavourKeepsMicrosecondsOnArmAndBothMicroBlazes) {
  for (const auto& [machine, order, platform] : {std::tuple(EM_ARM, std::endian::little, "arm"),
                                                 {EM_MICROBLAZE, std::endian::little, "microblaze"},
                                                 {0xBAAB, std::endian::big, "microblaze"}}) {
    WrittenProgram program = SmallProgram();
    program.machine = machine;
    program.order = order;
    program.version = 0;
    const MemoryRun run(FilesOf(program), {}, 7);
    ASSERT_EQ(run.status(), absl::OkStatus());
    EXPECT_THAT(run.Diagnostics(), IsEmpty());
    EXPECT_EQ(DerivePlatform(run.profile().environment()), platform);
    EXPECT_EQ(Of(run, "calls", "work"), 10);
    EXPECT_DOUBLE_EQ(Of(run, "self_mean_ms", "work"), 0.3);
    EXPECT_DOUBLE_EQ(Of(run, "self_pct", "work"), 100 * 3000.0 / 3300);
    EXPECT_DOUBLE_EQ(Of(run, "total_ms", "main"), 3.3);
    EXPECT_TRUE(std::isnan(Of(run, "calls", "main")));
  }
}

TEST(GmonTest, ClonesStayApartAndSizesAreHonoured) {
  WrittenProgram program = SmallProgram();
  program.symbols = {{"$t", 0x100110, 0, STB_LOCAL, STT_NOTYPE},
                     {"loop", 0x100120, 0, STB_LOCAL, STT_NOTYPE},
                     {"_Z4restv.part.0", 0x100201, 0x20, STB_LOCAL},
                     {"rest.isra.0", 0x100300, 0x20, STB_LOCAL},
                     {"main", 0x100000, 0x100},
                     {"work", 0x100100, 0x100}};
  program.samples[0x100280] = 700;
  program.samples[0x100300] = 5;
  const MemoryRun run(FilesOf(program));
  EXPECT_THAT(NamesOf(run), ElementsAre("work", "rest() [clone .part.0]", "main", "rest.isra.0"));
  EXPECT_EQ(Of(run, "calls", "work"), 10);
  EXPECT_DOUBLE_EQ(Of(run, "self_ms", "work"), 3);
  EXPECT_DOUBLE_EQ(Of(run, "self_ms", "rest() [clone .part.0]"), 0.2);
  EXPECT_THAT(run.profile().call_profiles(0).about().notes(0),
              HasSubstr("17.5 % of the samples lie in code without"));
}

TEST(GmonTest, StaticFunctionsOfOneNameAreToldApartByTheirFiles) {
  WrittenProgram program = SmallProgram();
  program.symbols = {{"a.c", 0, 0, STB_LOCAL, STT_FILE},
                     {"step", 0x100100, 0x100, STB_LOCAL},
                     {"b.c", 0, 0, STB_LOCAL, STT_FILE},
                     {"step", 0x100200, 0x100, STB_LOCAL},
                     {"main", 0x100000, 0x100}};
  EXPECT_THAT(NamesOf(MemoryRun(FilesOf(program))),
              ElementsAre("step (a.c)", "step (b.c)", "main"));
  program.samples.erase(0x100200);
  program.arcs.pop_back();
  EXPECT_THAT(NamesOf(MemoryRun(FilesOf(program))), ElementsAre("step (a.c)", "main"));
}

TEST(GmonTest, FilesAddUpPastSixteenBitsEvenIfEqualButGprofsSumDoesNot) {
  WrittenProgram program = SmallProgram();
  program.samples[0x100120] = 30'000;
  Files files = FilesOf(program);
  files["second run.dat"] = files["gmon.out.1234"] = files["gmon.sum"] = files["gmon.out"];
  const MemoryRun run(files);
  EXPECT_DOUBLE_EQ(Of(run, "self_ms", "work"), 90);
  EXPECT_EQ(Of(run, "calls", "work"), 30);
  EXPECT_THAT(run.Diagnostics(), ElementsAre(Pair("copied_file", 1)));
}

TEST(GmonTest, WhatDoesNotBelongTogetherIsRefusedWithItsCause) {
  const auto with_elf = [](const std::function<void(WrittenProgram&)>& change) {
    WrittenProgram other = SmallProgram();
    change(other);
    return RefusalOf({{"app.elf", other.Elf()}, {"gmon.out", SmallProgram().Gmon()}});
  };
  EXPECT_THAT(with_elf([](auto& elf) { elf.end += 16; }),
              HasSubstr("the profile covers 0x100000 to 0x101000"));
  EXPECT_EQ(with_elf([](auto& elf) { elf.end += 12; }), "");
  EXPECT_THAT(with_elf([](auto& elf) {
                elf.symbols = {{"main", 0x100000, 0x80}, {"work", 0x100080, 0xf80}};
              }),
              HasSubstr("1 of the 2 functions that the profile calls do not begin there"));
  EXPECT_THAT(with_elf([](auto& elf) { elf.symbols.clear(); }), HasSubstr("app.elf is stripped"));
  EXPECT_THAT(with_elf([](auto& elf) { elf.order = std::endian::big; }),
              HasSubstr("32-bit little-endian program, and the ELF is 32-bit big-endian"));
  EXPECT_THAT(RefusalOf({{"gmon.out", SmallProgram().Gmon()}}),
              HasSubstr("together with the program's ELF"));
  EXPECT_THAT(RefusalOf({{"gmon.out", ""}, {"app.elf", SmallProgram().Elf()}}),
              HasSubstr("it is empty"));

  WrittenProgram slower = SmallProgram();
  slower.rate = 100'000;
  Files files = FilesOf(SmallProgram());
  files["gmon.2"] = slower.Gmon();
  EXPECT_THAT(RefusalOf(files), HasSubstr("the sample rates differ (100,000 and 1,000,000 Hz)"));
  slower.rate = 0;
  EXPECT_THAT(RefusalOf(FilesOf(slower)), HasSubstr("sample rate is 0"));
}

TEST(GmonTest, ARebuildThatMovesOneFunctionOfManyIsRefused) {
  const WrittenProgram ran = RandomProgram(100, 1);
  WrittenProgram rebuilt = ran;
  rebuilt.symbols[50].size += 32;
  rebuilt.symbols[51].address += 32;
  rebuilt.symbols[51].size -= 32;
  EXPECT_THAT(RefusalOf({{"app.elf", rebuilt.Elf()}, {"gmon.out", ran.Gmon()}}),
              HasSubstr("does not belong"));
}

TEST(GmonTest, AProfileInAnotherFolderJoinsARunUnlessThereAreSeveral) {
  Files files = {{"summary.csv", SummaryCsv("", "")},
                 {"build/app.elf", SmallProgram().Elf()},
                 {"build/gmon.out", SmallProgram().Gmon()}};
  EXPECT_EQ(Of(MemoryRun(files), "calls", "work"), 10);
  files["tool/gmon.out"] = RandomProgram(100, 1).Gmon();
  EXPECT_EQ(MemoryRun(files).profile().call_profiles_size(), 0);
  files.erase("summary.csv");
  EXPECT_THAT(RefusalOf(files),
              HasSubstr("build/gmon.out: it is of build/app.elf, but tool/gmon.out is not"));
}

TEST(GmonTest, AmongSeveralProgramsTheOneThatFitsIsTaken) {
  WrittenProgram other = SmallProgram();
  other.end += 0x40;
  Files files = FilesOf(SmallProgram());
  files["a-loader.elf"] = other.Elf();
  EXPECT_EQ(MemoryRun(files).profile().call_profiles(0).about().name(), "app.elf");
  other = SmallProgram();
  other.symbols[1].name = "renamed";
  files["b.elf"] = other.Elf();
  EXPECT_THAT(RefusalOf(files), HasSubstr("it could be of app.elf or of b.elf"));
}

TEST(GmonTest, CutOrDamagedFilesAreRefusedOrReadButNeverCrash) {
  const Files whole = FilesOf(SmallProgram());
  const size_t first_arc = whole.at("gmon.out").size() - 3 * size_t{13};
  for (size_t size = 1; size < whole.at("gmon.out").size(); ++size) {
    Files files = whole;
    files["gmon.out"].resize(size);
    EXPECT_EQ(MemoryRun(files).status().ok(), size >= first_arc && (size - first_arc) % 13 == 0)
        << size;
  }
  std::mt19937_64 random(1);
  for (int round = 0; round < 400; ++round) {
    Files files = whole;
    std::string& bytes = files[round % 2 == 0 ? "gmon.out" : "app.elf"];
    const size_t place = random() % 200;
    bytes[round % 4 < 2 ? place : bytes.size() - 1 - place] = static_cast<char>(random());
    EXPECT_NE(ReasonOf(MemoryRun(files).status()), v1::ERROR_REASON_INTERNAL);
  }
}

TEST(GmonTest, WrappedBinsAndFewSamplesSpoilTimesButNotCalls) {
  WrittenProgram program = SmallProgram();
  program.symbols[2].name = "XScuGic_DeviceInterruptHandler";
  program.arcs[2].count = 3300;
  EXPECT_THAT(MemoryRun(FilesOf(program)).Diagnostics(), IsEmpty());
  program.arcs[2].count += 2 * 65'536;
  const MemoryRun wrapped(FilesOf(program));
  EXPECT_THAT(wrapped.Message("wrapped_bins"), HasSubstr("134,372 interrupts but 3,300 samples"));
  for (const v1::Metric& metric : DeriveMetrics(wrapped.profile(), {}))
    EXPECT_EQ(metric.quality() == v1::QUALITY_GOOD, metric.name() == "function.calls")
        << metric.name();

  program = SmallProgram();
  program.samples = {{0x100120, 60'000}};
  EXPECT_THAT(MemoryRun(FilesOf(program)).Message("wrapped_bins"),
              HasSubstr("One bin holds 60,000"));
  program.samples = {{0x100120, 99}};
  EXPECT_THAT(MemoryRun(FilesOf(program)).Diagnostics(), ElementsAre(Pair("few_samples", 1)));
  program.samples = {};
  const MemoryRun unsampled(FilesOf(program));
  EXPECT_EQ(Of(unsampled, "calls", "work"), 10);
  EXPECT_TRUE(std::isnan(Of(unsampled, "self_ms", "work")));
}

TEST(FunctionsTest, SearchSortAndPagesOfTheCallTable) {
  const MemoryRun run(FilesOf(SmallProgram()));
  v1::FunctionQuery query;
  query.set_order(v1::FUNCTION_ORDER_TOTAL);
  EXPECT_THAT(NamesOf(run, query), ElementsAre("main", "work", "rest"));
  query.set_order(v1::FUNCTION_ORDER_NAME);
  query.set_reverse(true);
  query.add_patterns("R");
  EXPECT_THAT(NamesOf(run, query), ElementsAre("work", "rest"));

  std::vector<std::string> rows;
  for (int offset = 0; offset < 10; offset += 2) {
    for (const v1::CallRow& row : CallRowsOf(run.profile(), offset, 2))
      rows.push_back(fmt::format("{} {}", row.name(), row.calls()));
  }
  EXPECT_THAT(rows,
              ElementsAre("work 10", "main 10", "rest 1", "main 1", "main 0", "work 10", "rest 1"));
}

TEST(FunctionsTest, ALongChainOfCallsIsWholeAndOnlyItsTopFunctionsBecomeMetrics) {
  const MemoryRun run(FilesOf(RandomProgram(20'000, 1)));
  const auto& calls = run.profile().call_profiles(0);
  ASSERT_EQ(calls.functions_size(), 20'000);
  const auto& root = calls.functions(0).cycle() > 0 ? calls.cycles(calls.functions(0).cycle() - 1)
                                                    : calls.functions(0);
  EXPECT_NEAR((root.self_time() + root.child_time()) / calls.about().total_time(), 1, 1e-9);
  const auto count =
      std::ranges::count(DeriveMetrics(run.profile(), {}), "function.self_ms", &v1::Metric::name);
  EXPECT_THAT(count, ::testing::AllOf(::testing::Ge(150), ::testing::Le(350)));
}

TEST(FunctionsTest, TheDiffNamesWhatSlowedDownAndPassesOverSamplingNoise) {
  const MemoryRun base(FilesOf(SmallProgram()));
  WrittenProgram program = SmallProgram();
  program.samples[0x100010] = 125;
  EXPECT_EQ(DiffOf(base, MemoryRun(FilesOf(program)))->findings(0).text(),
            "No difference beyond noise.");
  program.samples[0x100120] = 6000;
  const v1::Diff slower = DiffOf(base, MemoryRun(FilesOf(program))).value();
  EXPECT_EQ(slower.findings(0).subject(), "work");
  EXPECT_EQ(slower.findings(0).effect(), v1::EFFECT_REGRESSION);
  EXPECT_DOUBLE_EQ(Figure(slower.tables(), "flat_profile", "work", "candidate_self_ms"), 6);
  program.arcs[0].count += 10;
  EXPECT_THAT(DiffOf(base, MemoryRun(FilesOf(program)))->findings(0).text(),
              HasSubstr("at the same cost each"));

  program = SmallProgram();
  program.symbols[1].name = "labour";
  const std::string renamed = R"({"renames": {"work": "labour"}})";
  EXPECT_EQ(DiffOf(base, MemoryRun(FilesOf(program)), renamed)->findings(0).text(),
            "No difference beyond noise.");
}

std::string SimulatedXml(const std::string& tile, int kernel_cycles) {
  const auto times = [](const char* tag, int self, int total) {
    return fmt::format(
        "<function_time><{0}>{1}</{0}></function_time><function_and_descendants_time><{0}>{2}</{0}>"
        "</function_and_descendants_time>",
        tag, self, total);
  };
  const std::string kernel =
      "<function_name>fir&lt;4, "
      "2&gt;</function_name><mangled_function_name>_Z3fir</mangled_function_name><calls>4</calls>";
  return fmt::format(
      "<?xml "
      "version=\"1.0\"?>\n<profile><total_cycle_count>9000</"
      "total_cycle_count><report_cycle_count>{}</report_cycle_count>"
      "<report_command>profile save "
      "profile_funct_{}.xml</report_command><function><calls>1</calls><function_name>main</"
      "function_name>"
      "<mangled_function_name>_main</mangled_function_name>{}<callee>{}{}</callee></"
      "function><function>{}{}</function></profile>",
      100 + kernel_cycles, tile, times("total_cycle_count", 100, 100 + kernel_cycles), kernel,
      times("cycle_count", kernel_cycles, kernel_cycles), kernel,
      times("total_cycle_count", kernel_cycles, kernel_cycles));
}

TEST(SimulatorProfileTest, EachTileIsAProfileInCyclesFromItsXmlOrElseItsText) {
  const auto text = [](const std::string& tile) {
    return "Function profiling report information for array.tile_" + tile +
           ".cm.proc.iss\r\n\r\n  Total cycle count : 9000\r\n  Report cycle count : 50\r\n\r\n"
           "  1  50 100.00%  50 50 50  50 100.00%  50 50 50  0 273 0 main _main\r\n"
           "  0  0 0.00%  - - -  0 0.00%  - - -  288 300 0 idle<1, 2> _Z4idle\r\n\r\n  Calls "
           "Cycles\r\n"
           "  1  50 100.00%  50 50 50  50 100.00%  50 50 50  0 273 0 main _main\r\n";
  };
  const MemoryRun run(
      {{"renamed.xml", SimulatedXml("3_0", 300)}, {"a.txt", text("3_1")}, {"b.txt", text("4_2")}});
  EXPECT_THAT(NamesOf(run), ElementsAre("fir<4, 2>", "main", "main", "idle<1, 2>"));
  EXPECT_EQ(run.Metric("function.self_mean_cycles", "fir<4, 2>", v1::SOURCE_REPORTED), 75);
  EXPECT_EQ(run.Metric("function.total_cycles", "3,0/main", v1::SOURCE_REPORTED), 400);
  EXPECT_EQ(run.Metric("function.self_pct", "4,1/main", v1::SOURCE_REPORTED), 100);
  const v1::CallRow parent = CallRowsOf(run.profile(), 1, 1).at(0);
  EXPECT_EQ(std::tuple(parent.name(), parent.calls(), parent.self_time()),
            std::tuple("main", 4, 300));

  const MemoryRun slower({{"profile_funct_3_0.xml", SimulatedXml("3_0", 330)}});
  EXPECT_THAT(DiffOf(run, slower)->findings(0).text(),
              HasSubstr("fir<4, 2> on tile 3,0 went from 300 cycles to 330 cycles"));
  EXPECT_THAT(RefusalOf({{"a.xml", SimulatedXml("3_0", 300).substr(0, 700)}}),
              HasSubstr("cut short"));
}

}  // namespace
}  // namespace fabscope::testing
