#include "server/model/limits.h"

#include <algorithm>
#include <vector>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {

std::span<const LimitKind> LimitKinds() {
  static const std::vector<LimitKind> kKinds = {
      {"request_bytes", &Limits::request_bytes,
       "One gRPC or HTTP request; at least 3 MiB. HTTP bodies over 64 KiB get `BUSY` while 16 "
       "times this is in memory"},
      {"upload_bytes", &Limits::upload_bytes, "A run's files, uncompressed"},
      {"files_per_run", &Limits::files_per_run, "The files of a run"},
      {"whole_file_bytes", &Limits::whole_file_bytes,
       "A file that is read whole: a summary, a run summary, a settings file or a section of an "
       "xclbin's metadata. Traces are streamed. A larger link summary is only marked "
       "`unreadable_file`"},
      {"program_bytes", &Limits::program_bytes, "An ELF, which is read into memory whole"},
      {"gmon_bytes", &Limits::gmon_bytes, "One gmon file"},
      {"call_sites", &Limits::call_sites, "Places that make calls, in all gmon files of a run"},
      {"line_bytes", &Limits::line_bytes,
       "One line of a file, or one event of Chrome trace JSON, whose lines may be longer"},
      {"reported_cells", &Limits::reported_cells, "The cells of the vendor's tables in one run"},
      {"names", &Limits::names, "Distinct names in a run, or functions in a gmon profile"},
      {"name_bytes", &Limits::name_bytes, "Those names and the tracks' descriptions together"},
      {"tracks", &Limits::tracks, "The tracks of a run"},
      {"clocks", &Limits::clocks, "The clocks of a run"},
      {"nesting", &Limits::nesting, "The depth of groups in a trace"},
      {"open_spans", &Limits::open_spans, "Starts and ends that wait for their partner"},
      {"diff_spans", &Limits::diff_spans,
       "Each run's spans in a diff, counted by the chunks that its tracks and window touch. A diff "
       "holds about 16 bytes for every span, 80 for those of the few tracks that it is aligning, "
       "and 1 KB for each name"},
      {"path_spans", &Limits::path_spans,
       "The calls, transfers and kernel runs in a critical path. Past it, guidance and diffs go "
       "without the path"},
      {"history_runs", &Limits::history_runs,
       "The runs of one test in a history, where asking for more is a `BAD_REQUEST`, or of the "
       "commit in a check"},
      {"history_points", &Limits::history_points, "The figures in the history of one metric"},
      {"history_figures", &Limits::history_figures,
       "The figures of all metrics of one test, when changes are sought or runs are checked"},
      {"policy_entries", &Limits::policy_entries,
       "A project's budgets, expected tests and metric settings, each"},
      {"sql_seconds", &Limits::sql_seconds, "The time of one SQL query"},
      {"sql_memory_bytes", &Limits::sql_memory_bytes,
       "Its memory. It holds up to 40 MB of chunks besides"},
      {"sql_rows", &Limits::sql_rows, "The rows of its answer"},
      {"sql_answer_bytes", &Limits::sql_answer_bytes, "The size of its answer"},
      {"cache_bytes", &Limits::cache_bytes,
       "What the server keeps between calls. An entry larger than half of this does not count, and "
       "up to three such are kept"},
      {"concurrent_imports", &Limits::concurrent_imports,
       "Imports at once in one server; others wait. They run at a lower priority than queries"},
      {"concurrent_queries", &Limits::concurrent_queries,
       "The same for queries that read whole traces or histories: SQL, statuses, tables of runs, "
       "diffs, span pairs, guidance, critical paths, what-ifs, stall reports and lists, capture "
       "plans, summaries with a window, filter or top count, timelines and spans searched by name, "
       "timelines of long tracks that are not in the order of time, histories, changes and checks"},
      {"concurrent_downloads", &Limits::concurrent_downloads,
       "The same for downloads, exports and tests of webhooks"},
      {"database_connections", &Limits::database_connections,
       "The same for one server's connections to PostgreSQL. It must be above "
       "`concurrent_imports`. The readiness probe takes one more"},
      {"queue_seconds", &Limits::queue_seconds,
       "Such a wait. Then the call gets `BUSY`, on which the command and the page wait and try "
       "again"},
      {"stall_seconds", &Limits::stall_seconds,
       "How long the reader of a download or export may take over 256 KiB. Then it is dropped"},
      {"drain_seconds", &Limits::drain_seconds,
       "How long calls may go on once the server is told to stop"},
      {"labels_per_run", &Limits::labels_per_run, "The labels of a run"},
      {"user_metrics_per_run", &Limits::user_metrics_per_run, "Your own metrics in a run"},
      {"text_bytes", &Limits::text_bytes,
       "A test, commit, branch, platform, label, metric name, subject, pattern, anchor, note or "
       "job's link. It can only be lowered"},
      {"filter_terms", &Limits::filter_terms,
       "Comparisons in a run filter, patterns in a span filter, renames in a diff, keys to group "
       "by, or series labels"},
  };
  return kKinds;
}

absl::Status SetLimit(Limits& limits, std::string_view assignment) {
  const std::vector<std::string_view> parts = Split(assignment, '=');
  const auto kind = std::ranges::find(LimitKinds(), parts.front(), &LimitKind::name);
  if (kind == LimitKinds().end()) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "there is no limit '{}'; --list-limits names them",
                Excerpt(parts.front()));
  }
  // Texts are keys of indexes, whose rows have a fixed size. Most others end up in 32 bits.
  const int64_t most = kind->field == &Limits::upload_bytes ? int64_t{1} << 50
                       : kind->field == &Limits::text_bytes ? Limits().text_bytes
                                                            : INT32_MAX - 1;
  const int64_t value = parts.size() == 2 ? ParseInt(parts.back()).value_or(0) : 0;
  if (value < 1 || value > most) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "write {}=N, with a whole number from 1 to {}",
                kind->name, most);
  }
  limits.*kind->field = value;
  return absl::OkStatus();
}

absl::Status CheckLimits(const Limits& limits) {
  if (constexpr int64_t kPieceInJson = 3 << 20; limits.request_bytes < kPieceInJson) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "request_bytes must be at least {}, to hold one piece of an upload", kPieceInJson);
  }
  if (limits.database_connections > limits.concurrent_imports) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "imports must leave a connection for queries, so database_connections "
              "({}) must be above concurrent_imports ({})",
              limits.database_connections, limits.concurrent_imports);
}

}  // namespace fabscope
