#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include <absl/status/status.h>

namespace fabscope {

// Every bound on what the server takes in or holds. The defaults are well above real use, and
// docs/reference/operating.md lists them.
struct Limits {
  // One request, as gRPC or HTTP carries it.
  int64_t request_bytes = int64_t{16} << 20;
  // All the files of a run, before compression.
  int64_t upload_bytes = int64_t{64} << 30;
  int64_t files_per_run = 10'000;
  // A file that is read whole, such as a summary. Traces are streamed.
  int64_t whole_file_bytes = int64_t{32} << 20;
  // These two are read whole too. A program is mostly debug information.
  int64_t program_bytes = int64_t{1} << 30;
  int64_t gmon_bytes = int64_t{128} << 20;
  // Places that make calls, in all gmon files of a run.
  int64_t call_sites = 5'000'000;
  int64_t line_bytes = int64_t{1} << 20;
  // The vendor's tables of one run, together.
  int64_t reported_cells = 1'000'000;
  // Distinct names in a run, and their size together.
  int64_t names = 1'000'000;
  int64_t name_bytes = int64_t{64} << 20;
  int64_t tracks = 50'000;
  int64_t clocks = 1000;
  // Groups inside one another in a trace.
  int64_t nesting = 64;
  // Spans that have begun and not yet ended, plus ends that wait for their start.
  int64_t open_spans = 1'000'000;
  // Of each run in a diff, which holds about 16 bytes for every span, 80 for those of a few
  // tracks, and 1 KB for each name.
  int64_t diff_spans = 25'000'000;
  // Calls, transfers and kernel runs in a critical path, which holds about 100 bytes for each.
  int64_t path_spans = 25'000'000;
  // Of one test in a history, or of the commit in a check.
  int64_t history_runs = 10'000;
  // In the answer about one metric.
  int64_t history_points = 200'000;
  // Of all metrics of one test, when changes are sought or runs are checked.
  int64_t history_figures = 5'000'000;
  // Budgets, expected tests and metric settings of a project, each.
  int64_t policy_entries = 1000;
  // Of one SQL query: its time, what SQLite may hold for it, and the rows and bytes of its answer.
  int64_t sql_seconds = 30;
  int64_t sql_memory_bytes = int64_t{256} << 20;
  int64_t sql_rows = 100'000;
  int64_t sql_answer_bytes = int64_t{32} << 20;
  // Parsed profiles, filtered tiles and the places where lists go on, kept between calls.
  int64_t cache_bytes = int64_t{64} << 20;
  // Further imports, queries that read whole traces or histories, and downloads or exports wait for
  // their turn and then get BUSY.
  int64_t concurrent_imports = 4;
  int64_t concurrent_queries = 8;
  int64_t concurrent_downloads = 16;
  // So do further statements. Two servers fit into PostgreSQL's default of 100.
  int64_t database_connections = 40;
  int64_t queue_seconds = 20;
  // A download or export whose reader takes nothing for so long is ended.
  int64_t stall_seconds = 30;
  // How long a server that is told to stop lets its calls go on.
  int64_t drain_seconds = 30;
  int64_t labels_per_run = 100;
  int64_t user_metrics_per_run = 10'000;
  // A test, commit, branch, platform, label, metric name, subject or filter pattern.
  int64_t text_bytes = 1024;
  // Comparisons in a list filter, and patterns in a span filter.
  int64_t filter_terms = 64;
};

const std::map<std::string_view, int64_t Limits::*>& LimitsByName();

// Takes NAME=N.
absl::Status SetLimit(Limits& limits, std::string_view assignment);

// Refuses limits that do not go together.
absl::Status CheckLimits(const Limits& limits);

}  // namespace fabscope
