// Expected values are those of the corpus's EXPECTED.tsv.
#include <fstream>

#include <re2/re2.h>

#include "base/text.h"
#include "fabscope/v1/function.pb.h"
#include "fabscope/v1/stall.pb.h"
#include "fabscope/v1/summary.pb.h"
#include "present/table.h"
#include "tests/e2e/corpus.h"
#include "tests/support/array_model.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

class CorpusAieTest : public CorpusTest {
 protected:
  std::string Case(const std::string& name) const { return runs().parent_path() / "aie" / name; }

  // By case: what, key and value.
  std::map<std::string, std::vector<std::array<std::string, 3>>> Expected() const {
    std::map<std::string, std::vector<std::array<std::string, 3>>> cases;
    std::ifstream file(Case("EXPECTED.tsv"));
    for (std::string line; std::getline(file, line);) {
      const std::vector<std::string_view> cells = Split(line, '\t');
      if (cells[0] != "name")
        cases[std::string(cells[0])].push_back(
            {std::string(cells[1]), std::string(cells[2]), std::string(cells[3])});
    }
    return cases;
  }
};

// The number in `column` of the row that has all these texts; 0 if there is no such row.
double NumberWhere(const Tables& tables, const char* table,
                   const std::map<std::string, std::string>& texts, const std::string& column) {
  for (const RowView row : RowsOf(tables, table)) {
    if (std::ranges::all_of(texts, [&](const auto& text) {
          return EqualsIgnoringCase(row.Text(text.first), text.second);
        }))
      return row.Number(column).value_or(NAN);
  }
  return 0;
}

// Nothing for a value that no table shows.
std::optional<double> ShownNumber(const Tables& tables, const std::string& what,
                                  const std::string& key) {
  const std::map<std::string, std::string> of_streams = {{"start_timer", "start_timer"},
                                                         {"span_cycles", "traced_cycles"},
                                                         {"edges", "edges"},
                                                         {"pc_frames", "pc_frames"}};
  const std::map<std::string, std::string> of_events = {{"intervals", "count"},
                                                        {"cycles", "cycles"},
                                                        {"closed_cycles", "cycles"},
                                                        {"stall_pct", "share_pct"},
                                                        {"high_ps", "cycles"}};
  const std::map<std::string, std::string> of_outputs = {{"beats", "beats"},
                                                         {"first_ps", "first_ps"},
                                                         {"last_ps", "last_ps"},
                                                         {"tlast_marks", "tlast_marks"}};
  std::string module;
  std::string tile;
  std::string event;
  if (what == "throughput_MBps")
    return NumberWhere(tables, "throughput", {{"port", key}}, "rate_mb_s");
  if (what == "total_sim_ps") return NumberWhere(tables, "simulation", {}, "total_ps");
  if (of_outputs.contains(what)) return NumberWhere(tables, "outputs", {}, of_outputs.at(what));
  const bool of_stream =
      RE2::FullMatch(key, R"((\w+)\((\d+,\d+)\)(?:/slot\d)??(?:/(\w+))?)", &module, &tile, &event);
  if (!of_stream &&
      (!RE2::FullMatch(key, R"(\((\d+,\d+)\)/(\w+)/event\d+_(\w+))", &tile, &module, &event) ||
       event == "disabled" || event == "group_core_stall"))
    return std::nullopt;
  const std::string kind = module == "memtile" ? "" : module.starts_with('c') ? "core" : "memory";
  if (of_streams.contains(what))
    return NumberWhere(
        tables, "trace_streams",
        {{"stream", kind.empty() ? "Memory tile " + tile : "Tile " + tile + " " + kind}},
        of_streams.at(what));
  if (!of_events.contains(what)) return std::nullopt;
  const std::map<std::string, std::string> row = {
      {"tile", kind.empty() ? "Memory tile " + tile : tile}, {"module", kind}, {"event", event}};
  const double unfinished =
      what == "closed_cycles" ? NumberWhere(tables, "tile_events", row, "unfinished_cycles") : 0;
  return (what == "high_ps" ? 800 : 1) *
             NumberWhere(tables, "tile_events", row, of_events.at(what)) -
         unfinished;
}

// Of a function's row, such as `(23,0)/main`, or of a tile's profile.
std::optional<double> ProfiledNumber(const v1::ListFunctionsResponse& list, const std::string& what,
                                     const std::string& key) {
  for (const v1::FunctionProfile& profile : list.profiles()) {
    if (key != "(" + profile.name() + ")") continue;
    if (what == "total_cycles") return profile.simulated_cycles();
    if (what == "report_cycles") return profile.total_time();
  }
  for (const v1::Function& function : list.functions()) {
    if (key != fmt::format("({})/{}", function.profile(), function.name())) continue;
    if (what == "calls") return function.calls();
    return what == "self_cycles" ? function.self_time() : function.total_time();
  }
  return std::nullopt;
}

// What the graph says, in the form of the expected rows.
std::multiset<std::array<std::string, 3>> FactsOfGraph(const v1::Graph& graph) {
  const auto count = [&](v1::NodeKind kind) {
    return std::to_string(std::ranges::count(graph.nodes(), kind, &v1::GraphNode::kind));
  };
  const auto place = [](const v1::Tile& tile) {
    return fmt::format("({},{})", tile.column(), tile.row());
  };
  std::multiset<std::array<std::string, 3>> facts = {
      {"kernels", "graph", count(v1::NODE_KIND_KERNEL)},
      {"plios", "graph", count(v1::NODE_KIND_INTERFACE)},
      {"nets", "graph", std::to_string(graph.nets_size())}};
  for (const v1::GraphNode& node : graph.nodes())
    facts.insert({"kernel_at", place(node.tile()), node.name()});
  for (const v1::GraphNet& net : graph.nets()) {
    for (const auto& [near, far] :
         {std::pair(net.source(), net.target()), {net.target(), net.source()}}) {
      const v1::GraphPort& port = graph.ports(near);
      facts.insert({"stream_port", place(graph.nodes(port.node()).tile()) + "/" + port.channel(),
                    port.name() + " <> " + graph.ports(far).name()});
      for (const v1::GraphBuffer& buffer : port.buffers())
        facts.insert(
            {"lock", fmt::format("{}/{}", place(buffer.tile()), buffer.locks(0)), buffer.name()});
    }
  }
  return facts;
}

TEST_F(CorpusAieTest, EveryCaseGivesItsExpectedValues) {
  int checked = 0;
  for (const auto& [name, rows] : Expected()) {
    SCOPED_TRACE(name);
    if (name == "npu1-not-a-trace") {
      EXPECT_THAT(Refusal("fabscope upload --project c " + Case(name)),
                  HasSubstr("not the packets of an AI Engine trace"));
      continue;
    }
    const auto run = Ask<v1::Run>("upload --project c " + Case(name));
    EXPECT_EQ(run.status(), name == "aiesim-crashed-log" ? v1::RUN_STATUS_ABORTED
                            : name == "tutorial-hang-status" || name == "x86sim-deadlock"
                                ? v1::RUN_STATUS_HUNG
                                : v1::RUN_STATUS_OK);
    EXPECT_EQ(std::ranges::count(run.diagnostics(), "trace_buffer_full", &v1::Diagnostic::code),
              name == "npu-matmul-buffer-full" || name == "npu1-starved-no-start" ? 1 : 0);
    EXPECT_EQ(Ask<v1::StallReport>("stalls c/latest").diagnosis().hung(),
              name == "tutorial-hang-status" || name == "x86sim-deadlock");
    const Tables tables = Ask<v1::Summary>("summary c/latest").tables();
    const bool has_graph = name.starts_with("compile") || name.starts_with("aieml");
    const auto facts = FactsOfGraph(has_graph ? Ask<v1::Graph>("graph c/latest") : v1::Graph());
    const bool has_profile =
        std::ranges::count(run.files(), "aie_function_profile", &v1::RunFile::format) > 0;
    const auto functions = has_profile ? Ask<v1::ListFunctionsResponse>("functions c/latest")
                                       : v1::ListFunctionsResponse();
    if (has_profile) Shell("fabscope upload --project text --exclude '*.xml' " + Case(name));
    const auto from_text =
        has_profile ? Ask<v1::ListFunctionsResponse>("functions text/latest") : functions;
    for (auto [what, key, value] : rows) {
      SCOPED_TRACE(fmt::format("{} {} {}", what, key, value));
      if (const std::optional<double> shown = ShownNumber(tables, what, key)) {
        EXPECT_NEAR(*shown, *ParseDouble(value), 0.0006);
      } else if (const std::optional<double> profiled = ProfiledNumber(from_text, what, key)) {
        EXPECT_EQ(profiled, ParseDouble(value));
        // The expected rows are the text's, and this case's XML was saved two cycles later.
        const int later = name == "aiesim-vcd-gemm" && what == "total_cycles" ? 2 : 0;
        EXPECT_EQ(ProfiledNumber(functions, what, key), *profiled + later);
      } else if (has_graph && what != "aie_tile_row_start") {
        EXPECT_GE(
            facts.count({what, key, what == "lock" ? value.substr(0, value.find(' ')) : value}), 1);
      } else {
        continue;
      }
      ++checked;
    }
  }
  EXPECT_GE(checked, 399);
}

TEST_F(CorpusAieTest, TheRealStatusDumpGivesTheReferenceAnswer) {
  std::ofstream(folder() / "compiler_report.json") << GraphJsonOf(ReferenceDesign(0, 4));
  Shell("fabscope upload --project c compiler_report.json " + Case("tutorial-hang-status"));
  const auto report = Ask<v1::StallReport>("stalls c/latest");
  EXPECT_EQ(report.diagnosis().text(),
            "Deadlock: gr.k[0] cannot write to gr.k[1]/in, which is full; gr.k[1] waits for its "
            "input buffer buf1 (gr.k[1]/inm), whose lock gr.k[0] holds.");
  EXPECT_THAT(report.diagnosis().fix(), HasSubstr("A deeper FIFO on net1"));
  EXPECT_THAT(FindTable(report.tables(), "tiles")->empty_reason(),
              HasSubstr("percentages are unknown"));
  EXPECT_THAT(Shell("fabscope stalls c/latest"),
              ::testing::ContainsRegex(
                  "24,0 +lock 1 +released_for_read.*24,0 +s2mm0 +stalled_on_requesting_lock"));
  Shell("fabscope upload --project c " + Case("x86sim-deadlock"));
  EXPECT_THAT(Ask<v1::StallReport>("stalls c/latest").diagnosis().culprits(),
              ::testing::ElementsAre("mygraph.p_d", "mygraph.d_s", "strmbrdcst_i3_po1"));
}

}  // namespace
}  // namespace fabscope::testing
