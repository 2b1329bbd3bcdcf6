#include "server/model/limits.h"

#include "base/status.h"
#include "base/text.h"

namespace fabscope {

const std::map<std::string_view, int64_t Limits::*>& LimitsByName() {
#define FABSCOPE_LIMIT(name) {#name, &Limits::name}
  static const std::map<std::string_view, int64_t Limits::*> kFields = {
      FABSCOPE_LIMIT(request_bytes),
      FABSCOPE_LIMIT(upload_bytes),
      FABSCOPE_LIMIT(files_per_run),
      FABSCOPE_LIMIT(whole_file_bytes),
      FABSCOPE_LIMIT(program_bytes),
      FABSCOPE_LIMIT(gmon_bytes),
      FABSCOPE_LIMIT(call_sites),
      FABSCOPE_LIMIT(line_bytes),
      FABSCOPE_LIMIT(reported_cells),
      FABSCOPE_LIMIT(names),
      FABSCOPE_LIMIT(name_bytes),
      FABSCOPE_LIMIT(tracks),
      FABSCOPE_LIMIT(clocks),
      FABSCOPE_LIMIT(nesting),
      FABSCOPE_LIMIT(open_spans),
      FABSCOPE_LIMIT(diff_spans),
      FABSCOPE_LIMIT(path_spans),
      FABSCOPE_LIMIT(history_runs),
      FABSCOPE_LIMIT(history_points),
      FABSCOPE_LIMIT(history_figures),
      FABSCOPE_LIMIT(policy_entries),
      FABSCOPE_LIMIT(sql_seconds),
      FABSCOPE_LIMIT(sql_memory_bytes),
      FABSCOPE_LIMIT(sql_rows),
      FABSCOPE_LIMIT(sql_answer_bytes),
      FABSCOPE_LIMIT(cache_bytes),
      FABSCOPE_LIMIT(concurrent_imports),
      FABSCOPE_LIMIT(concurrent_queries),
      FABSCOPE_LIMIT(concurrent_downloads),
      FABSCOPE_LIMIT(database_connections),
      FABSCOPE_LIMIT(queue_seconds),
      FABSCOPE_LIMIT(stall_seconds),
      FABSCOPE_LIMIT(drain_seconds),
      FABSCOPE_LIMIT(labels_per_run),
      FABSCOPE_LIMIT(user_metrics_per_run),
      FABSCOPE_LIMIT(text_bytes),
      FABSCOPE_LIMIT(filter_terms)};
#undef FABSCOPE_LIMIT
  return kFields;
}

absl::Status SetLimit(Limits& limits, std::string_view assignment) {
  const std::vector<std::string_view> parts = Split(assignment, '=');
  const auto field = LimitsByName().find(parts.front());
  if (field == LimitsByName().end()) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "there is no limit '{}'; --list-limits names them",
                Excerpt(parts.front()));
  }
  // Texts are keys of indexes, whose rows have a fixed size. Most others end up in 32 bits.
  const int64_t most = field->second == &Limits::upload_bytes ? int64_t{1} << 50
                       : field->second == &Limits::text_bytes ? Limits().text_bytes
                                                              : INT32_MAX - 1;
  const int64_t value = parts.size() == 2 ? ParseInt(parts.back()).value_or(0) : 0;
  if (value < 1 || value > most) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "write {}=N, with a whole number from 1 to {}",
                field->first, most);
  }
  limits.*field->second = value;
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
