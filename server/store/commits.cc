#include "server/store/commits.h"

#include <fmt/format.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {

absl::Status InsertCommits(Database& database, const std::string& project,
                           const v1::CreateUploadRequest& request) {
  std::vector<std::string> ids;
  std::vector<std::string> parents;
  std::vector<int64_t> seconds;
  const auto add = [&](const v1::Commit& commit) {
    if (!commit.has_time()) return;
    ids.push_back(commit.id());
    parents.push_back(fmt::format("{}", fmt::join(commit.parents(), " ")));
    seconds.push_back(commit.time().seconds());
  };
  add(request.spec().git());
  std::ranges::for_each(request.ancestors(), add);
  if (ids.empty()) return absl::OkStatus();
  // In one order, so that two uploads never wait for each other's rows.
  return database.Run(
      R"(
      INSERT INTO commits
      SELECT $1, id, string_to_array(parents, ' '), to_timestamp(seconds)
      FROM unnest($2::text[], $3::text[], $4::bigint[]) AS told (id, parents, seconds)
      ORDER BY id ON CONFLICT DO NOTHING)",
      {project, SqlValue::Array(ids), SqlValue::Array(parents), SqlValue::Array(seconds)});
}

absl::Status LoadCommits(Database& database, const std::string& project,
                         const std::vector<std::string>& heads, Ancestry ancestry, int64_t limit,
                         CommitGraph& graph) {
  // OFFSET 0 makes each step a look-up by key, whatever the planner guesses of the walk's size.
  const std::string walk = fmt::format(R"(
      WITH RECURSIVE heads AS (
        SELECT id, parents, commit_time FROM commits WHERE project = $1 AND id = ANY ($2::text[])),
      walk AS (
        SELECT * FROM heads
        UNION
        SELECT found.* FROM walk, unnest(walk.parents) AS parent,
          LATERAL (SELECT id, parents, commit_time FROM commits
                   WHERE project = $1 AND id = parent OFFSET 0) found
        WHERE $3 OR walk.commit_time > (SELECT min(commit_time) - interval '1 day' FROM heads))
      SELECT id, array_to_string(parents, ' '), {} FROM walk LIMIT $4)",
                                       MicrosecondsOf("commit_time"));
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query(walk, {project, SqlValue::Array(heads),
                                         ancestry == Ancestry::kNearest, limit}));
  for (const SqlRow& row : rows)
    graph.Add(row.Text(0), {.parents = row.Words(1), .time_us = row.Int(2)});
  return absl::OkStatus();
}

}  // namespace fabscope
