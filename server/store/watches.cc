#include "server/store/watches.h"

#include "base/status.h"

namespace fabscope {

absl::StatusOr<std::vector<Watch>> SelectDueWatches(Database& database) {
  // This runs every second, and should not hold a connection behind others' locks for nothing.
  ASSIGN_OR_RETURN(const SqlRows webhooks, database.Query("SELECT 1 FROM webhooks LIMIT 1"));
  if (webhooks.empty()) return std::vector<Watch>();
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query(fmt::format(R"(
      SELECT p.name, h.id, t.test, t.version, turn, {}, state
      FROM webhooks h JOIN projects p ON p.id = h.project_id JOIN tests t USING (project_id)
        LEFT JOIN watches w ON w.webhook_id = h.id AND w.test = t.test
      WHERE w.version IS DISTINCT FROM t.version OR due_time <= now()
      ORDER BY random() LIMIT 20)",
                                              MicrosecondsOf("h.create_time"))));
  std::vector<Watch> watches;
  for (const SqlRow& row : rows) {
    watches.push_back({row.Text(0), row.Int(1), row.Text(2), row.Int(3), row.Int(4), row.Int(5)});
    watches.back().state.ParseFromString(row.Text(6));
  }
  return watches;
}

absl::Status CommitWatch(Database& database, const Watch& watch, std::optional<int64_t> due_seconds,
                         const std::vector<Outgoing>& notices) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  ASSIGN_OR_RETURN(const SqlRows taken,
                   transaction.Query(R"(
      INSERT INTO watches (webhook_id, test, version, due_time, state)
      SELECT id, $2, $3, to_timestamp(nullif($4, '')::bigint), $6 FROM webhooks WHERE id = $1 FOR KEY SHARE
      ON CONFLICT (webhook_id, test) DO UPDATE
        SET (turn, version, due_time, state) = (watches.turn + 1, excluded.version, excluded.due_time, excluded.state)
        WHERE watches.turn = $5
      RETURNING 1)",
                                     {watch.webhook, watch.test, watch.version,
                                      due_seconds ? std::to_string(*due_seconds) : "", watch.turn,
                                      SqlValue::Bytea(watch.state.SerializeAsString())}));
  if (taken.empty()) return absl::OkStatus();
  for (const Outgoing& notice : notices)
    RETURN_IF_ERROR(QueueNotice(transaction, watch.webhook, notice));
  return transaction.Commit();
}

}  // namespace fabscope
