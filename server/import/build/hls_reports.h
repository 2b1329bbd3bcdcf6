// What each of HLS's files says by itself. They overlap, and syntheses.cc joins them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/import/import.h"
#include "server/model/build.h"

namespace fabscope::build {

// In the order in which they are believed about a module's figures.
enum class HlsSource : uint8_t { kXml, kModuleText, kSummary, kEstimate };

struct HlsReport {
  HlsSource source = HlsSource::kXml;
  std::string file;
  std::optional<int64_t> date;
  std::string device;
  // The first is the one that the report is about. Never empty.
  std::vector<Module> modules;
  // The report says that it is about a top function, and that it lists all modules.
  bool is_of_top = false;
  bool lists_all_modules = false;
  // The modules that the first one uses, from a module report.
  std::vector<std::string> instantiated;
  v1::Resources available;
};

// A line `Pipelining result` of the log, with what led to it.
struct LoggedPipeline {
  std::string module;
  // Empty for a function.
  std::string loop;
  Pipeline pipeline;
};

struct CosimulationReport {
  stored::v1::Cosimulation result;
  std::optional<int64_t> date;
};

struct HlsFiles {
  std::vector<HlsReport> reports;
  std::vector<LoggedPipeline> logged;
  std::vector<CosimulationReport> cosimulations;
  int64_t rows = 0;
};

// Counts modules and loops towards the limit on the vendor's tables.
absl::Status AddHlsReport(Import& import, HlsReport report);

}  // namespace fabscope::build
