// Expected values come from the vendor's own summary
// files, which this file reads with no help from the importers.
#include "tests/e2e/corpus.h"

#include <fmt/core.h>

#include "base/text.h"
#include "tests/support/memory_run.h"

namespace fabscope::testing {
namespace {

struct VendorFigure {
  double count = 0;
  double total_ms = 0;
};

struct VendorTableKind {
  std::string title;
  std::string count_metric;
  std::string total_metric;
  size_t subject_cell;
  size_t count_cell;
  // Counted from the row's end, since later releases add cells in the middle.
  size_t total_cell_from_end;
};

using VendorFigures = std::map<std::pair<const VendorTableKind*, std::string>, VendorFigure>;

VendorFigures ReadVendorFigures(const std::string& summary) {
  static const std::vector<VendorTableKind> kKinds = {
      {"OpenCL API Calls", "api.calls", "api.total_ms", 0, 1, 4},
      {"TITLE:Native API Calls", "api.calls", "api.total_ms", 0, 1, 4},
      {"TITLE:HAL API Calls", "api.calls", "api.total_ms", 0, 1, 4},
      {"Kernel Execution", "kernel.enqueues", "kernel.total_ms", 0, 1, 4},
      {"Compute Unit Utilization", "cu.calls", "cu.total_ms", 1, 5, 5},
      {"User Level Ranges", "range.count", "range.total_ms", 0, 2, 2},
      {"Data Transfer: Host to Global", "transfer.transfers", "transfer.total_ms", 1, 2, 2},
      {"Data Transfer: Host and Global", "transfer.transfers", "transfer.total_ms", 1, 2, 2}};
  VendorFigures figures;
  const VendorTableKind* kind = nullptr;
  for (std::string_view line : Split(summary, '\n')) {
    if (line.empty()) kind = nullptr;
    for (const VendorTableKind& candidate : kKinds)
      kind = line.starts_with(candidate.title) ? &candidate : kind;
    ConsumePrefix(line, "ENTRY:");
    ConsumeSuffix(line, ",");
    std::vector<std::string_view> cells = Split(line, ',');
    if (kind == nullptr || cells.size() <= kind->count_cell || !ParseInt(cells[kind->count_cell]))
      continue;
    // SDAccel 2016.2 has no cell for the unit's clock.
    if (kind->count_metric == "cu.calls" && cells.size() == 10) cells.emplace_back();
    VendorFigure& figure = figures[{kind, std::string(cells[kind->subject_cell])}];
    figure.count += *ParseDouble(cells[kind->count_cell]);
    figure.total_ms += ParseDouble(cells[cells.size() - kind->total_cell_from_end]).value_or(NAN);
  }
  return figures;
}

// The summary and the trace read the clock separately from 2021.1 on, but for HAL calls and ranges.
double AllowedMsPerCall(const v1::Run& run, const VendorTableKind& kind,
                        const std::string& subject) {
  if (run.environment().tool_version() < "2021" || Contains(kind.title, "HAL") ||
      Contains(kind.title, "User"))
    return 0.0001;
  return subject == "clReleaseDevice" ? 0.12 : 0.05;
}

TEST_F(CorpusTest, EveryRunsFiguresEqualTheVendors) {
  int run_count = 0;
  int recomputed = 0;
  for (const auto& entry : std::filesystem::directory_iterator(runs())) {
    if (!entry.is_directory()) continue;
    const std::string name = entry.path().filename();
    SCOPED_TRACE(name);
    const v1::Run run = UploadRun(name);
    EXPECT_EQ(run.status(),
              name.starts_with("broken") ? v1::RUN_STATUS_ABORTED : v1::RUN_STATUS_OK);
    EXPECT_EQ(std::ranges::count(run.diagnostics(), "bad_row", &v1::Diagnostic::code),
              Contains(name, "bad-stalls") ? 1 : 0);
    ++run_count;
    Files files = ReadFolder(entry.path());
    std::string summary;
    for (const char* file : {"sdaccel_profile_summary.csv", "profile_summary.csv",
                             "opencl_summary.csv", "summary.csv"}) {
      if (files.contains(file)) summary = files[file];
    }
    Values reported = MetricsOf("--source reported");
    Values traced = MetricsOf("--source trace");
    for (const auto& [key, vendor] : ReadVendorFigures(summary)) {
      const auto& [kind, subject] = key;
      SCOPED_TRACE(kind->title + ": " + subject);
      EXPECT_EQ((reported[{kind->count_metric, subject}]), vendor.count);
      if (!std::isnan(vendor.total_ms)) {
        EXPECT_DOUBLE_EQ((reported[{kind->total_metric, subject}]), vendor.total_ms);
      }

      if (!traced.contains({kind->count_metric, subject})) continue;
      const bool transfer = kind->count_metric == "transfer.transfers";
      // With both layers traced, the vendor adds the native API's transfers to OpenCL's.
      if (transfer && files.contains("opencl_trace.csv") && files.contains("native_trace.csv"))
        continue;
      EXPECT_EQ((traced[{kind->count_metric, subject}]), vendor.count);
      ++recomputed;
      const bool on_device =
          kind->count_metric == "cu.calls" || kind->count_metric == "kernel.enqueues";
      if (std::isnan(vendor.total_ms) ||
          (on_device && run.target() == v1::TARGET_HARDWARE_EMULATION))
        continue;
      const std::string total =
          kind->count_metric == "cu.calls" ? "cu.uncorrected_ms" : kind->total_metric;
      EXPECT_NEAR((traced[{total, subject}]), vendor.total_ms,
                  1e-5 * vendor.total_ms + vendor.count * AllowedMsPerCall(run, *kind, subject));
    }
  }
  EXPECT_GE(run_count, 35);
  EXPECT_GE(recomputed, 750);
  fmt::print("{} runs, {} rows recomputed\n", run_count, recomputed);
}

TEST_F(CorpusTest, AClockAtHalfRateIsFittedSoThatExecutionsLieInTheirEnqueues) {
  for (const char* name : {"ultra96-mmult-1-2020.1", "ultra96-mmult-2-2020.1"}) {
    const MemoryRun run(ReadFolder(runs() / name));
    const std::vector<NamedSpan> executions = run.Spans("/Executions");
    const std::vector<NamedSpan> enqueues = run.Spans("Kernel Enqueues");
    ASSERT_EQ(executions.size(), 256);
    ASSERT_EQ(enqueues.size(), 256);
    for (size_t i = 0; i < executions.size(); ++i) {
      EXPECT_TRUE(enqueues[i].start <= executions[i].start && executions[i].end <= enqueues[i].end)
          << name << " " << i;
    }
    EXPECT_THAT(run.Message("clock_rate"), ::testing::HasSubstr("multiplied by 2.000"));
  }
}

TEST_F(CorpusTest, ANativeRunShowsItsInferredKernelsAndItsFullBuffer) {
  EXPECT_EQ(std::ranges::count(UploadRun("kv260-canny-native-2025.2").diagnostics(),
                               "trace_buffer_full", &v1::Diagnostic::code),
            1);
  EXPECT_THAT(Shell("fabscope summary c/latest --table kernels"),
              ::testing::ContainsRegex("canny_top +101 .*inferred"));
}

TEST_F(CorpusTest, TransfersThatTheVendorCountsTwiceShowOnce) {
  UploadRun("u55c-facile-1-2022.1");
  EXPECT_EQ((MetricsOf("--source reported")[{"transfer.transfers", "READ"}]), 2000);
  EXPECT_EQ((MetricsOf("")[{"transfer.transfers", "READ"}]), 1000);
  EXPECT_EQ(
      Figure(Ask<v1::Summary>("summary c/latest").tables(), "host_transfers", "READ", "transfers"),
      1000);
}

}  // namespace
}  // namespace fabscope::testing
