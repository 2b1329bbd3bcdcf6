#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <absl/status/status.h>

namespace fabscope {

// Every bound on what the server takes in or holds. The defaults are well above real use.
// LimitKinds says what each one bounds.
struct Limits {
  int64_t request_bytes = int64_t{16} << 20;
  int64_t upload_bytes = int64_t{64} << 30;
  int64_t files_per_run = 10'000;
  int64_t whole_file_bytes = int64_t{32} << 20;
  int64_t program_bytes = int64_t{1} << 30;
  int64_t gmon_bytes = int64_t{128} << 20;
  int64_t call_sites = 5'000'000;
  int64_t line_bytes = int64_t{1} << 20;
  int64_t reported_cells = 1'000'000;
  int64_t names = 1'000'000;
  int64_t name_bytes = int64_t{64} << 20;
  int64_t tracks = 50'000;
  int64_t clocks = 1000;
  int64_t nesting = 64;
  int64_t open_spans = 1'000'000;
  int64_t diff_spans = 25'000'000;
  int64_t path_spans = 25'000'000;
  int64_t history_runs = 10'000;
  int64_t history_points = 200'000;
  int64_t history_figures = 5'000'000;
  int64_t policy_entries = 1000;
  int64_t sql_seconds = 30;
  int64_t sql_memory_bytes = int64_t{256} << 20;
  int64_t sql_rows = 100'000;
  int64_t sql_answer_bytes = int64_t{32} << 20;
  int64_t cache_bytes = int64_t{64} << 20;
  int64_t concurrent_imports = 4;
  int64_t concurrent_queries = 8;
  int64_t concurrent_downloads = 16;
  // Two servers fit into PostgreSQL's default of 100.
  int64_t database_connections = 40;
  int64_t queue_seconds = 20;
  int64_t stall_seconds = 30;
  int64_t drain_seconds = 30;
  int64_t labels_per_run = 100;
  int64_t user_metrics_per_run = 10'000;
  int64_t text_bytes = 1024;
  int64_t filter_terms = 64;
};

struct LimitKind {
  std::string_view name;
  int64_t Limits::* field;
  // In Markdown, for the manual. It may refer to the one before it.
  std::string_view bounds;
};

std::span<const LimitKind> LimitKinds();

// Takes NAME=N.
absl::Status SetLimit(Limits& limits, std::string_view assignment);

// Refuses limits that do not go together.
absl::Status CheckLimits(const Limits& limits);

}  // namespace fabscope
