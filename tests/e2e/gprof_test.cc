// Compares every row of the flat profile and the call graph with binutils' gprof.
#include <fstream>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "fabscope/v1/run.pb.h"
#include "server/analysis/functions/functions.h"
#include "server/import/gprof/attribution.h"
#include "tests/e2e/harness.h"
#include "tests/support/memory_run.h"
#include "tests/support/written_program.h"

namespace fabscope::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

// What a row is about, then its figures. Times are in samples.
using GprofRow = std::pair<std::string, std::vector<double>>;

// gprof 2.40 goes on into the next string after a dotted name that it allows.
bool GprofDropsLocal(const char* name) {
  static const RE2 kAllowed(R"([^.$]*(\.(clone\.|constprop\.)?\d+)+)");
  for (;; name += std::strlen(name) + 1) {
    if (std::strpbrk(name, ".$") == nullptr) return false;
    if (!RE2::FullMatch(name, kAllowed)) return true;
  }
}

gprof::CodeMap SymbolsAsGprofSelects(std::vector<gprof::Symbol> symbols) {
  std::erase_if(symbols, [](const gprof::Symbol& symbol) {
    if (symbol.type == STT_GNU_IFUNC) return true;
    if (symbol.binding == STB_WEAK) return symbol.type == STT_OBJECT || symbol.type == STT_TLS;
    if (symbol.code_end == 0) return true;
    if (symbol.binding != STB_LOCAL) return false;
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it lies in the ELF's string table.
    return symbol.name.empty() || GprofDropsLocal(symbol.name.data());
  });
  std::ranges::stable_sort(symbols, {}, [](const gprof::Symbol& symbol) {
    return std::tuple(symbol.address, symbol.binding == STB_LOCAL, symbol.type != STT_FUNC,
                      std::min<size_t>(symbol.name.find_first_not_of('_'), 2));
  });
  symbols.erase(std::ranges::unique(symbols, {}, &gprof::Symbol::address).begin(), symbols.end());
  for (size_t i = 0; i + 1 < symbols.size(); ++i)
    symbols[i].size = symbols[i + 1].address - symbols[i].address;
  symbols.pop_back();
  return symbols;
}

std::vector<GprofRow> OwnRows(stored::v1::CallProfile calls) {
  Profile profile;
  *profile.add_call_profiles() = std::move(calls);
  const std::vector<FunctionRef> functions = ChooseFunctions(profile, {}).value();
  std::vector<GprofRow> rows;
  for (const FunctionRef& each : functions) {
    const v1::Function function = each.Describe();
    if (function.self_time() == 0 && function.calls() == 0) continue;
    rows.push_back(
        {"flat " + function.name(),
         {function.self_pct(), function.self_time() / 1e9, static_cast<double>(function.calls())}});
  }
  std::string owner;
  std::set<int> cycles;
  for (const v1::CallRow& row : CallRowsOf(profile)) {
    const bool is_whole =
        row.relation() == v1::RELATION_SELF || row.relation() == v1::RELATION_CYCLE;
    if (row.relation() == v1::RELATION_SELF) owner = row.name();
    if (row.relation() == v1::RELATION_CYCLE && !cycles.insert(row.cycle()).second) continue;
    // gprof's line for a member of a cycle has only the calls from outside the cycle.
    const double count = row.relation() == v1::RELATION_SELF && row.cycle() > 0
                             ? -1
                             : static_cast<double>(row.calls());
    rows.push_back(
        {row.relation() == v1::RELATION_CYCLE ? "cycle"
         : is_whole
             ? "whole " + owner
             : fmt::format("{} {} {}", owner, row.relation() == v1::RELATION_PARENT ? "from" : "to",
                           row.name()),
         {count,
          static_cast<double>(is_whole && count >= 0 ? row.recursive_calls() : row.callee_calls()),
          row.self_time() / 1e9, row.child_time() / 1e9}});
  }
  return rows;
}

void AddFlatRows(const std::string& report, std::vector<GprofRow>& rows) {
  static const RE2 kRow(
      R"(\s*([\d.]+)\s+[\d.]+\s+([\d.]+)\s+(?:(\d+)\s+[\d.]+\s+[\d.]+\s+)?(\S+))");
  for (const std::string_view line : Split(report, '\n')) {
    double share = 0;
    double self = 0;
    std::string calls;
    std::string name;
    if (RE2::FullMatch(std::string(line), kRow, &share, &self, &calls, &name))
      rows.push_back({"flat " + name, {share, self, ParseDouble(calls).value_or(0)}});
  }
}

void AddGraphRows(const std::string& report, std::vector<GprofRow>& rows) {
  static const RE2 kLine(
      R"((\[\d+\]\s+[\d.]+)?\s+(?:(\d+\.\d+)\s+(\d+\.\d+)\s+)?(?:(\d+)(?:[/+](\d+))?\s+)?)"
      R"((<cycle \d+ as a whole>|\S+)( <cycle \d+>)? \[\d+\])");
  std::vector<GprofRow> entry;
  size_t own = 0;
  for (const std::string_view line : Split(report, '\n')) {
    std::array<std::string, 7> parts;
    auto& [index, self, children, calls, others, name, cycle] = parts;
    if (RE2::FullMatch(std::string(line), kLine, &index, &self, &children, &calls, &others, &name,
                       &cycle)) {
      const auto number = [](const std::string& text) { return ParseDouble(text).value_or(0); };
      const bool is_member = !index.empty() && !cycle.empty();
      if (!index.empty()) own = entry.size();
      entry.push_back({name,
                       {is_member ? -1 : number(calls), is_member ? 0 : number(others),
                        number(self), number(children)}});
    } else if (line.starts_with("-----")) {
      const std::string owner = entry.at(own).first;
      rows.emplace_back(owner.starts_with('<') ? "cycle" : "whole " + owner, entry[own].second);
      for (size_t i = 0; i < entry.size() && !owner.starts_with('<'); ++i) {
        if (entry[i].first != owner)
          rows.emplace_back(fmt::format("{} {} {}", owner, i < own ? "from" : "to", entry[i].first),
                            entry[i].second);
      }
      entry.clear();
    }
  }
}

class GprofTest : public EndToEndTest {
 protected:
  // At one sample a second, gprof's two decimals show hundredths of a sample. With every bin
  // filled, every symbol's range counts.
  void ExpectAsGprof(const std::string& elf, std::string gmon, bool fill_bins) {
    const gprof::Program program = gprof::Program::Parse(elf).value();
    const size_t rate_at = 25 + 2 * program.layout().address_bytes;
    const size_t bins =
        gprof::ParseGmon(gmon, program.layout()).value().histograms.at(0).bins.size();
    gmon.replace(rate_at, 4, 4, '\0');
    gmon[rate_at + (program.layout().order == std::endian::big ? 3 : 0)] = 1;
    for (size_t i = 0; fill_bins && i < 2 * bins; ++i)
      gmon[rate_at + 20 + i] = static_cast<char>(
          (i % 2 == 0) == (program.layout().order == std::endian::big) ? 0 : 1 + i % 7);
    std::ofstream(folder() / "a.elf") << elf;
    std::ofstream(folder() / "a.gmon") << gmon;

    std::vector<GprofRow> expected;
    AddFlatRows(Shell("gprof -b -p --no-demangle a.elf a.gmon"), expected);
    AddGraphRows(Shell("gprof -b -q --no-demangle a.elf a.gmon"), expected);
    std::vector<GprofRow> own =
        OwnRows(gprof::Attribute(gprof::ParseGmon(gmon, program.layout()).value(),
                                 SymbolsAsGprofSelects(program.Symbols())));
    ASSERT_THAT(expected, Contains(::testing::Key("cycle")));
    for (const GprofRow& wanted : expected) {
      const auto same = std::ranges::find_if(own, [&](const GprofRow& row) {
        return row.first == wanted.first &&
               std::ranges::equal(row.second, wanted.second,
                                  [](double a, double b) { return std::abs(a - b) < 0.0051; });
      });
      ASSERT_NE(same, own.end()) << ::testing::PrintToString(wanted);
      own.erase(same);
    }
    EXPECT_THAT(own, ::testing::IsEmpty());
  }

  void ExpectFolderAsGprof(const std::string& path) {
    Files files = ReadFolder(path);
    for (const bool fill_bins : {false, true}) {
      SCOPED_TRACE(path + (fill_bins ? ", filled" : ""));
      ExpectAsGprof(files["firmware.elf"], files["gmon.out"], fill_bins);
    }
  }
};

TEST_F(GprofTest, RealProfilesOfThumbAArch64AndPowerPcAgree) {
  for (const char* path :
       {"deploy/samples/firmware", "tests/fixtures/gprof/aarch64", "tests/fixtures/gprof/powerpc"})
    ExpectFolderAsGprof(FABSCOPE_SOURCE_DIR "/" + std::string(path));
}

TEST_F(GprofTest, ProgramsBuiltHereAgreeAndUploadFromTheirBuildTree) {
  for (const std::string flags : {"-static", "-pie"}) {
    Shell(
        "rm -rf run; mkdir -p run/obj; cd run; gcc -pg -g -O2 -fno-inline "
        "-fno-optimize-sibling-calls -c "
        "$SOURCE/tests/fixtures/gprof/*.c;"
        "gcc -pg *.o -o firmware.elf " +
        flags + "; mv *.o obj; cp /bin/ls obj; ./firmware.elf");
    ExpectFolderAsGprof(folder() / "run");
    const auto run = Ask<v1::Run>("upload run --project p");
    EXPECT_EQ(run.files_size(), 2);
    const auto found =
        Ask<v1::ListFunctionsResponse>("functions p/latest --find encode_field").functions();
    ASSERT_EQ(found.size(), 1);
    EXPECT_EQ(found[0].calls(), 93'000);
    EXPECT_EQ(found[0].line(), 40);
  }
  EXPECT_THAT(Refusal("gcc -pg -O0 $SOURCE/tests/fixtures/gprof/*.c -o other; fabscope upload "
                      "other run/gmon.out --project p"),
              HasSubstr("does not belong to other"));
  EXPECT_THAT(Refusal("strip run/firmware.elf; fabscope upload run --project p"),
              HasSubstr("is stripped"));
}

TEST_F(GprofTest, RandomGraphsInTheSdksFlavourAgreeInBothByteOrders) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    WrittenProgram program = RandomProgram(300, seed);
    program.machine = seed < 2 ? EM_ARM : EM_MICROBLAZE;
    program.order = seed % 2 == 0 ? std::endian::little : std::endian::big;
    program.version = seed % 3 == 0 ? 0 : 1;
    ExpectAsGprof(program.Elf(), program.Gmon(), /*fill_bins=*/false);
  }
}

}  // namespace
}  // namespace fabscope::testing
