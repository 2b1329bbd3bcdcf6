// Real runs of Ryzen AI NPUs, against the corpus's table of what they hold.
#include <fstream>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "fabscope/v1/guidance.pb.h"
#include "fabscope/v1/stall.pb.h"
#include "fabscope/v1/summary.pb.h"
#include "present/table.h"
#include "tests/e2e/corpus.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {
namespace {

using ::testing::HasSubstr;

// Values by what they are and their key, in the words of EXPECTED.tsv.
using NpuFacts = std::map<std::pair<std::string, std::string>, std::string>;

std::string SortedWords(std::string_view text, char separator) {
  std::vector<std::string_view> words = Split(text, separator);
  std::ranges::sort(words);
  return fmt::format("{}", fmt::join(words, std::string(1, separator)));
}

// The targets of a net and the FIFOs of a link have no order.
std::string InOrder(const std::string& what, const std::string& text) {
  if (what == "link") return SortedWords(text, ',');
  const size_t arrow = text.find(" -> ");
  if (arrow == std::string::npos) return text;
  const size_t depth = text.find(" depth");
  return text.substr(0, arrow + 4) + SortedWords(text.substr(arrow + 4, depth - arrow - 4), ' ') +
         text.substr(depth);
}

class GraphFacts {
 public:
  // `shift` leads back to the MLIR's columns.
  GraphFacts(const v1::Graph& graph, int shift) : graph_(graph), shift_(shift) {}

  void AddTo(NpuFacts& facts, const std::string& what_of_nets, bool by_channel) const {
    std::map<std::string, std::string> targets;
    for (const v1::GraphNet& net : graph_.nets()) {
      const v1::GraphPort& source = graph_.ports(net.source());
      const std::string from = PlaceOf(graph_.nodes(source.node()));
      const std::string to = PlaceOf(graph_.nodes(graph_.ports(net.target()).node()));
      if (source.kind() == v1::PORT_KIND_CASCADE) {
        facts[{"cascade", from}] = to;
        continue;
      }
      const std::string key = by_channel ? from + ":DMA" + source.dma_channel().back() : net.name();
      targets[key] += " " + to;
      facts[{what_of_nets, key}] =
          InOrder("net", fmt::format("{} ->{} depth {}", from, targets[key], net.depth()));
    }
    for (int i = 0; i < graph_.nodes_size(); ++i) {
      const v1::GraphNode& node = graph_.nodes(i);
      std::string functions = node.function();
      std::erase(functions, ' ');
      if (node.kind() == v1::NODE_KIND_KERNEL)
        facts[{"kernel", DeviceOf(node) + PlaceOf(node)}] = functions.empty() ? "-" : functions;
      if (node.kind() == v1::NODE_KIND_ROUTER && !by_channel)
        facts[{"link", DeviceOf(node) + FifosOf(i, false)}] = FifosOf(i, true);
    }
  }

 private:
  static std::string DeviceOf(const v1::GraphNode& node) {
    return node.name().substr(0, node.name().find('/') + 1);
  }

  std::string PlaceOf(const v1::GraphNode& node) const {
    if (!node.has_place()) return node.name().substr(node.name().find('%'));
    return fmt::format("{},{}", node.place().column() - shift_, node.place().row());
  }

  std::string FifosOf(int node, bool output) const {
    std::set<std::string> names;
    for (const v1::GraphPort& port : graph_.ports()) {
      if (port.node() == node && port.output() == output)
        names.insert(port.fifo().substr(port.fifo().find('/') + 1));
    }
    return fmt::format("{}", fmt::join(names, ","));
  }

  const v1::Graph& graph_;
  int shift_;
};

class CorpusNpuTest : public CorpusTest {
 protected:
  std::filesystem::path Folder(const std::string& name) const { return runs() / "../npu" / name; }

  v1::Run Upload(const std::string& name) {
    return Ask<v1::Run>(fmt::format("upload '{}' --project c", Folder(name).string()));
  }

  std::map<std::string, NpuFacts> Expected() const {
    std::map<std::string, NpuFacts> cases;
    std::ifstream table(Folder("EXPECTED.tsv"));
    for (std::string line; std::getline(table, line);) {
      const std::vector<std::string_view> cells = Split(line, '\t');
      const std::string what(cells[1]);
      const std::string key = what == "link" ? SortedWords(cells[2], ',') : std::string(cells[2]);
      if (what != "what")
        cases[std::string(cells[0])][{what, key}] = InOrder(what, std::string(cells[3]));
    }
    return cases;
  }

  static void AddTraceFacts(const Tables& tables, int shift, NpuFacts& facts) {
    const auto tile = [&](const RowView& row) {
      const std::vector<std::string_view> parts = Split(row.Text("tile"), ',');
      return fmt::format("{},{}", ParseInt(parts[0]).value() - shift, parts[1]);
    };
    const auto put = [&](const char* what, const std::string& key, std::optional<double> value) {
      if (value) facts[{what, key}] = fmt::format("{}", *value);
    };
    for (const RowView row : RowsOf(tables, "tiles")) {
      facts[{"trace_tile", tile(row)}] = row.Text("tile");
      facts[{"vector_pct", tile(row)}] = "unknown";
      put("vector_pct", tile(row), row.Number("vector_pct"));
      put("event0_intervals", tile(row), row.Number("iterations").value_or(0));
      put("kernel_median_cycles", tile(row), row.Number("kernel_cycles"));
    }
    for (const RowView row : RowsOf(tables, "tile_steady"))
      put("steady_lock_pct", tile(row), row.Number("steady_lock_stall_pct"));
    for (const RowView row : RowsOf(tables, "tile_functions"))
      put("vector_cycles_per_call", tile(row) + " " + row.Text("function"),
          row.Number("vector_cycles"));
    for (const RowView row : RowsOf(tables, "fifo_waits")) {
      const std::string key = tile(row) + " " + row.Text("fifo");
      if (row.Number("steady_cycles") > 0)
        put("steady_wait_cycles", key, row.Number("steady_cycles"));
      if (row.Number("startup_cycles") > 0)
        put("startup_wait_cycles", key, row.Number("startup_cycles"));
      if (row.Number("end_cycles") > 0) facts[{"last_wait", tile(row)}] = row.Text("fifo");
    }
  }

  NpuFacts Found(const std::string& name, const NpuFacts& expected) {
    const auto has = [&](std::string_view what, std::string_view part = "") {
      return std::ranges::any_of(expected, [&](const auto& fact) {
        return fact.first.first == what && Contains(fact.first.second, part);
      });
    };
    // In every pair here, the trace's columns are one more.
    const int shift = has("trace_tile") ? 1 : 0;
    NpuFacts facts;
    for (const auto& file : std::filesystem::recursive_directory_iterator(Folder(name))) {
      if (!has("lowered_net") || file.path().filename() != "input_with_addresses.mlir") continue;
      Shell(fmt::format("fabscope upload '{}' --project c", file.path().string()));
      GraphFacts(Ask<v1::Graph>("graph c/latest"), 0).AddTo(facts, "lowered_net", true);
    }
    const v1::Run run = Upload(name);
    if (std::ranges::count(run.diagnostics(), "stale_design", &v1::Diagnostic::code) > 0)
      facts[{"same_build", "mlir"}] = "no";
    if (has("kernel"))
      GraphFacts(Ask<v1::Graph>("graph c/latest"), shift).AddTo(facts, "net", has("net", ":DMA"));
    AddTraceFacts(Ask<v1::StallReport>("stalls c/latest").tables(), shift, facts);
    return facts;
  }

  v1::Diagnosis DiagnosisOf(const std::string& name) {
    Upload(name);
    return Ask<v1::StallReport>("stalls c/latest").diagnosis();
  }
};

TEST_F(CorpusNpuTest, GraphsWaitsAndSharesAreThoseOfTheTable) {
  // The product has no such figure, or the row is a remark of the design's author.
  const std::set<std::string> not_shown = {"event1_intervals", "kernel_pairs",
                                           "author_kernel_cycles", "author_vector_pct"};
  const std::set<std::string> complete = {
      "kernel",  "net",        "lowered_net",        "link",
      "cascade", "same_build", "steady_wait_cycles", "startup_wait_cycles"};
  for (const auto& [name, expected] : Expected()) {
    if (name.starts_with("layers")) continue;
    NpuFacts found = Found(name, expected);
    for (const auto& [key, value] : found) {
      const bool is_disowned =
          expected.contains({"same_build", "mlir"}) && key.second.ends_with("unknown");
      EXPECT_TRUE(expected.contains(key) || !complete.contains(key.first) || is_disowned)
          << name << " has a surplus " << key.first << " " << key.second << ": " << value;
    }
    for (const auto& [key, value] : expected) {
      if (not_shown.contains(key.first)) continue;
      const std::string place = fmt::format("{}: {} {}", name, key.first, key.second);
      if (ParseDouble(value)) {
        EXPECT_NEAR(ParseDouble(found[key]).value_or(NAN), *ParseDouble(value), 0.006) << place;
      } else {
        EXPECT_EQ(found[key], value) << place;
      }
    }
  }
}

TEST_F(CorpusNpuTest, LayersHaveTheirShiftedNames) {
  const std::string name = "layers-yolov8-excerpt";
  EXPECT_THAT(Upload(name).DebugString(), HasSubstr("shifted_names"));
  NpuFacts expected = Expected()[name];
  Values metrics = MetricsOf("");
  for (const auto& [key, layer] : expected) {
    if (key.first != "layer_name") continue;
    EXPECT_EQ((metrics[{"layer.p50_cycles", layer}]),
              ParseDouble(expected[{"layer_median_cycles", key.second}]));
    EXPECT_EQ((metrics[{"layer.calls", layer}]),
              ParseDouble(expected[{"layer_calls", key.second}]));
  }
  EXPECT_EQ(
      RowsOf(Ask<v1::Summary>("summary c/latest --table layers --top 1000").tables(), "layers")
          .size(),
      159);
  // From its 199th record to its last.
  EXPECT_EQ((metrics[{"inference.p50_cycles", "inference"}]), 158'866'073 - 51'023'511);
}

TEST_F(CorpusNpuTest, TheVerdictGoesByTheSteadyState) {
  const v1::Diagnosis output = DiagnosisOf("vecscalar-2025");
  EXPECT_THAT(output.text(),
              HasSubstr("86 % of its steady state, mostly for room in the FIFO out,"));
  EXPECT_FALSE(output.hung());
  EXPECT_EQ(DiagnosisOf("pipeline-13-cores-2025").stalled_path(0).buffer(), "out1");
  EXPECT_THAT(DiagnosisOf("gemm-8-cores").text(), HasSubstr("waits only 2.3 %"));
  EXPECT_THAT(DiagnosisOf("matmul-memtile-2025").text(), HasSubstr("a pause of 77,293 cycles"));
  for (const char* name : {"2-cores", "4-cores", "2x2-cores", "two-inputs-lossy", "congested"}) {
    const v1::Diagnosis diagnosis = DiagnosisOf(std::string("broadcast-") + name);
    EXPECT_EQ(diagnosis.bottleneck(), "") << name;
    EXPECT_EQ(Contains(Shell("fabscope show c/latest"), "lost_events"),
              name != std::string("2-cores"))
        << name;
  }
}

TEST_F(CorpusNpuTest, NoFixPromisesMoreThanTheTraceShows) {
  EXPECT_THAT(DiagnosisOf("broadcast-congested").fix(), HasSubstr("can win at most 13 %"));
  // Its graph ran no iteration.
  Shell(R"(fabscope upload "$FABSCOPE_CORPUS/aie/aiesim-vcd-gemm" --project c --name idle)");
  EXPECT_EQ(Shell("fabscope stalls c/idle --format json | jq -r .diagnosis.fix"), "\n");
}

TEST_F(CorpusNpuTest, ScalarKernelsAreToldSo) {
  for (const std::string name : {"scalar-no-mlir", "scalar-lowered-2026", "vector-no-mlir"}) {
    Upload(name);
    EXPECT_EQ(Contains(Shell("fabscope guidance c/latest"), "shows no vector arithmetic"),
              name.starts_with("scalar"))
        << name;
  }
}

TEST_F(CorpusNpuTest, PortsNameTheWaitsOfATraceWithoutRequestsOrMarkers) {
  const std::string slots = "NONE,NONE,NONE,PORT_RUNNING_0,PORT_RUNNING_1,NONE,NONE,LOCK_STALL";
  Shell(fmt::format("fabscope upload '{}' --project c --slots {}",
                    Folder("pipeline-13-cores-2025").string(), slots));
  EXPECT_EQ(Figure(Ask<v1::StallReport>("stalls c/latest").tables(), "fifo_waits", "out1",
                   "steady_cycles"),
            86'496'344);
}

}  // namespace
}  // namespace fabscope::testing
