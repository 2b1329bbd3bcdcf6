#include "server/store/runs.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/time_util.h>

#include "base/enum_words.h"
#include "base/json.h"
#include "base/status.h"
#include "server/model/revisions.h"

namespace fabscope {

using google::protobuf::util::TimeUtil;

std::string RunColumns() {
  return fmt::format(R"(
      r.id, upload_id, (SELECT name FROM projects WHERE id = project_id), name, import_id, test, commit,
      branch, run_order, status, platform, target, span_count, warning_count, {}, labels, job_url, pinned,
      excluded, review, note, pruned, revisions, commit_id, commit_parents, {}, commit_subject, work_ids,
      binary_id, copy_of, reviews -> -1)",
                     MicrosecondsOf("create_time"), MicrosecondsOf("commit_time"));
}

std::string JsonOfLabels(const google::protobuf::Map<std::string, std::string>& labels) {
  google::protobuf::Struct object;
  for (const auto& [key, value] : labels) (*object.mutable_fields())[key].set_string_value(value);
  return ToJson(object, JsonLayout::kCompact);
}

absl::StatusOr<StoredRun> RunOfRow(const SqlRow& row) {
  StoredRun stored{.id = row.Int(0), .upload = row.Int(1)};
  v1::Run& run = stored.run;
  run.set_name(fmt::format("projects/{}/runs/{}", row.Text(2), row.Text(3)));
  run.set_import_id(row.Int(4));
  run.set_test(row.Text(5));
  run.set_commit(row.Text(6));
  run.set_branch(row.Text(7));
  run.set_order(row.Int(8));
  run.set_status(EnumOfWord<v1::RunStatus>(row.Text(9)));
  run.set_platform(row.Text(10));
  run.set_target(EnumOfWord<v1::Target>(row.Text(11)));
  run.set_span_count(row.Int(12));
  run.set_warning_count(static_cast<int32_t>(row.Int(13)));
  *run.mutable_create_time() = TimeUtil::MicrosecondsToTimestamp(row.Int(14));
  run.set_job_url(row.Text(16));
  run.set_pinned(row.Text(17) == "t");
  run.set_excluded(row.Text(18) == "t");
  run.set_review(EnumOfWord<v1::Review>(row.Text(19)));
  run.set_note(row.Text(20));
  run.set_pruned(row.Text(21) == "t");
  *run.mutable_revisions() = ParseRevisions(row.Text(22));
  if (!row.Text(23).empty()) {
    v1::Commit& git = *run.mutable_git();
    git.set_id(row.Text(23));
    for (std::string& parent : row.Words(24)) git.add_parents(std::move(parent));
    if (!row.Text(25).empty()) *git.mutable_time() = TimeUtil::MicrosecondsToTimestamp(row.Int(25));
    git.set_subject(row.Text(26));
    for (std::string& work_id : row.Words(27)) git.add_work_ids(std::move(work_id));
  }
  run.set_binary_id(row.Text(28));
  if (!row.Text(29).empty())
    run.set_copy_of(fmt::format("projects/{}/runs/{}", row.Text(2), row.Text(29)));
  if (!row.Text(30).empty()) RETURN_IF_ERROR(FromJson(row.Text(30), *run.mutable_last_review()));
  if (run.note().empty() && run.review() != v1::REVIEW_UNSPECIFIED)
    run.set_note(run.last_review().reason());
  google::protobuf::Struct labels;
  if (row.Text(15) != "{}") RETURN_IF_ERROR(FromJson(row.Text(15), labels));
  for (const auto& [key, value] : labels.fields())
    (*run.mutable_labels())[key] = value.string_value();
  return stored;
}

namespace {

absl::StatusOr<std::vector<StoredRun>> RunsWhere(Database& database, const std::string& condition,
                                                 const SqlValues& values, int32_t limit) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query(
          fmt::format("SELECT {} FROM runs r WHERE {} ORDER BY run_order DESC, id DESC LIMIT {}",
                      RunColumns(), condition, limit),
          values));
  std::vector<StoredRun> runs;
  for (const SqlRow& row : rows) {
    ASSIGN_OR_RETURN(runs.emplace_back(), RunOfRow(row));
  }
  return runs;
}

absl::StatusOr<std::optional<StoredRun>> OnlyRunWhere(Database& database,
                                                      const std::string& condition, int64_t key) {
  ASSIGN_OR_RETURN(std::vector<StoredRun> runs, RunsWhere(database, condition, {key}, 1));
  return runs.empty() ? std::nullopt : std::optional(std::move(runs.front()));
}

constexpr const char* kInProject = "project_id = (SELECT id FROM projects WHERE name = $1)";

std::string SqlOfCondition(const RunCondition& condition, SqlValues& values) {
  std::string column = condition.field == "order" ? "run_order" : condition.field;
  if (column.ends_with("_time")) column = MicrosecondsOf(column);
  if (condition.field == "labels") {
    values.emplace_back(condition.label);
    column = fmt::format("coalesce(labels ->> ${}::text, '')", values.size());
  }
  values.emplace_back(condition.value);
  if (condition.comparison == ":") return fmt::format("strpos({}, ${}) > 0", column, values.size());
  return fmt::format("{} {} ${}", column, condition.comparison, values.size());
}

}  // namespace

absl::StatusOr<int64_t> FindProject(Database& database, const std::string& project) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query("SELECT id FROM projects WHERE name = $1", {project}));
  if (!rows.empty()) return rows[0].Int(0);
  return Fail(v1::ERROR_REASON_NOT_FOUND,
              "there is no project '{}'; `fabscope projects` lists them", project);
}

absl::StatusOr<std::vector<v1::Project>> SelectProjects(Database& database, const std::string& only,
                                                        const std::string& after_name,
                                                        int32_t limit) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query(fmt::format("SELECT name, {} FROM projects WHERE name > $1 AND "
                                              "$3 IN ('', name) ORDER BY name LIMIT $2",
                                              MicrosecondsOf("create_time")),
                                  {after_name, limit, only}));
  std::vector<v1::Project> projects;
  for (const SqlRow& row : rows) {
    v1::Project& project = projects.emplace_back();
    project.set_name("projects/" + row.Text(0));
    *project.mutable_create_time() = TimeUtil::MicrosecondsToTimestamp(row.Int(1));
  }
  return projects;
}

absl::StatusOr<std::vector<StoredRun>> SelectRuns(Database& database, const RunQuery& query) {
  // With the id itself, the planner knows how many runs the project has.
  ASSIGN_OR_RETURN(const int64_t project, FindProject(database, query.project));
  std::string where = "project_id = $1";
  SqlValues values = {project};
  for (const RunCondition& condition : query.conditions)
    where += " AND " + SqlOfCondition(condition, values);
  if (query.base_branch) {
    values.emplace_back(*query.base_branch);
    where += fmt::format(" AND branch IN (${}, '')", values.size());
  }
  if (query.of_commits) {
    values.push_back(SqlValue::Array(*query.of_commits));
    where += fmt::format(" AND commit_id = ANY (${}::text[])", values.size());
  }
  if (query.only_without_git) where += " AND commit_time IS NULL";
  if (!query.with_series.empty()) {
    // Unlike EXISTS, this never makes the planner read a whole series first.
    values.push_back(SqlValue::Array(query.with_series));
    where += fmt::format(
        " AND (SELECT 1 FROM points WHERE run_id = r.id AND series_id = ANY (${}::bigint[]) LIMIT "
        "1) IS NOT NULL",
        values.size());
  }
  if (query.after) {
    values.insert(values.end(), {query.after->first, query.after->second});
    where += fmt::format(" AND (run_order, id) < (${}, ${})", values.size() - 1, values.size());
  }
  return RunsWhere(database, where, values, query.limit);
}

absl::StatusOr<StoredRun> FindRun(Database& database, const std::string& project,
                                  const std::string& run_id) {
  ASSIGN_OR_RETURN(
      std::vector<StoredRun> runs,
      run_id == "latest"
          ? RunsWhere(database, kInProject, {project}, 1)
          : RunsWhere(database, fmt::format("{} AND name = $2", kInProject), {project, run_id}, 1));
  if (!runs.empty()) return std::move(runs.front());
  ASSIGN_OR_RETURN(const int64_t project_id, FindProject(database, project));
  ASSIGN_OR_RETURN(const SqlRows deleted,
                   database.Query("SELECT 1 FROM deleted_runs WHERE project_id = $1 AND name = $2",
                                  {project_id, run_id}));
  if (!deleted.empty()) {
    return Fail(v1::ERROR_REASON_NOT_FOUND,
                "project {0} has no run '{1}', since it was deleted; `fabscope restore {0}/{1}` "
                "brings it back, and `fabscope purge {0}/{1}` removes it for good",
                project, run_id);
  }
  return Fail(v1::ERROR_REASON_NOT_FOUND,
              "project {0} has no run '{1}'; `fabscope runs --project {0}` lists them", project,
              run_id);
}

absl::StatusOr<std::optional<StoredRun>> FindRunOfUpload(Database& database, int64_t upload) {
  return OnlyRunWhere(database, "upload_id = $1", upload);
}

absl::StatusOr<std::optional<StoredRun>> FindRunById(Database& database, int64_t id) {
  return OnlyRunWhere(database, "id = $1", id);
}

absl::StatusOr<LockedRun> LockRun(Transaction& transaction, const StoredRun& run) {
  RETURN_IF_ERROR(
      transaction.Run("SELECT FROM projects WHERE id = (SELECT project_id FROM runs WHERE id = $1) "
                      "FOR NO KEY UPDATE",
                      {run.id}));
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      transaction.Query("SELECT import_id, pruned::int FROM runs WHERE id = $1 FOR NO KEY UPDATE",
                        {run.id}));
  if (rows.empty())
    return Fail(v1::ERROR_REASON_NOT_FOUND, "{} has just been deleted", run.run.name());
  return LockedRun{rows[0].Int(0), rows[0].Int(1) != 0};
}

}  // namespace fabscope
