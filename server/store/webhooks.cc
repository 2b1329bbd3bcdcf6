#include "server/store/webhooks.h"

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include "base/enum_words.h"
#include "base/status.h"

namespace fabscope {
namespace {

google::protobuf::Timestamp TimeInCell(const SqlRow& row, size_t column) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(row.Int(column));
}

std::string DeliveryColumns() {
  return fmt::format("id, webhook_id, event, text, state, tries, result, {}, {}",
                     MicrosecondsOf("create_time"), MicrosecondsOf("next_try_time"));
}

v1::Delivery DeliveryOfRow(const SqlRow& row) {
  v1::Delivery delivery;
  delivery.set_id(row.Int(0));
  delivery.set_webhook_id(row.Int(1));
  delivery.set_event(EnumOfWord<v1::NoticeEvent>(row.Text(2)));
  delivery.set_text(row.Text(3));
  delivery.set_state(EnumOfWord<v1::DeliveryState>(row.Text(4)));
  delivery.set_tries(static_cast<int32_t>(row.Int(5)));
  delivery.set_result(row.Text(6));
  *delivery.mutable_create_time() = TimeInCell(row, 7);
  if (delivery.state() == v1::DELIVERY_STATE_PENDING)
    *delivery.mutable_next_try_time() = TimeInCell(row, 8);
  return delivery;
}

}  // namespace

absl::Status InsertWebhook(Database& database, int64_t project, StoredWebhook& stored) {
  v1::Webhook& webhook = stored.webhook;
  std::vector<std::string> events;
  for (const int event : webhook.events())
    events.push_back(WordOf(static_cast<v1::NoticeEvent>(event)));
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query("INSERT INTO webhooks (project_id, url, secret, host, form, events) VALUES "
                     "($1, $2, $3, $4, $5, $6) RETURNING id, " +
                         MicrosecondsOf("create_time"),
                     {project, stored.url, stored.secret, webhook.host(), WordOf(webhook.form()),
                      fmt::to_string(fmt::join(events, " "))}));
  webhook.set_id(rows[0].Int(0));
  *webhook.mutable_create_time() = TimeInCell(rows[0], 1);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<StoredWebhook>> SelectWebhooks(Database& database, int64_t project,
                                                          int64_t id) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(fmt::format(R"(
      SELECT url, secret, id, host, form, events, {} FROM webhooks
      WHERE project_id = $1 AND $2::bigint IN (0, id) ORDER BY id)",
                                                                  MicrosecondsOf("create_time")),
                                                      {project, id}));
  std::vector<StoredWebhook> webhooks;
  for (const SqlRow& row : rows) {
    webhooks.push_back({.url = row.Text(0), .secret = row.Text(1)});
    v1::Webhook& webhook = webhooks.back().webhook;
    webhook.set_id(row.Int(2));
    webhook.set_host(row.Text(3));
    webhook.set_form(EnumOfWord<v1::NoticeForm>(row.Text(4)));
    for (const std::string& event : row.Words(5))
      webhook.add_events(EnumOfWord<v1::NoticeEvent>(event));
    *webhook.mutable_create_time() = TimeInCell(row, 6);
  }
  return webhooks;
}

absl::Status RemoveWebhook(Database& database, int64_t id) {
  return database.Run("DELETE FROM webhooks WHERE id = $1", {id});
}

absl::Status QueueNotice(Transaction& transaction, int64_t webhook, const Outgoing& notice) {
  return transaction.Run(
      "INSERT INTO deliveries (webhook_id, event, text, body) VALUES ($1, $2, $3, $4)",
      {webhook, WordOf(notice.event), notice.text, notice.body});
}

absl::StatusOr<std::optional<DeliveryClaim>> ClaimDelivery(Database& database) {
  // First tries go first, so that a receiver that is down holds up no other for long.
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      UPDATE deliveries d SET tries = tries + 1, next_try_time = now() + interval '30 seconds'
      FROM webhooks w
      WHERE w.id = webhook_id AND d.id = (
        SELECT id FROM deliveries WHERE state = 'pending' AND next_try_time <= now()
        ORDER BY tries > 0, next_try_time, id LIMIT 1 FOR UPDATE SKIP LOCKED)
      RETURNING d.id, tries, url, secret, body)"));
  if (rows.empty()) return std::nullopt;
  const SqlRow& row = rows[0];
  return DeliveryClaim{row.Int(0), row.Int(1), row.Text(2), row.Text(3), row.Text(4)};
}

absl::StatusOr<DeliveryClaim> ClaimSingleTry(Database& database, const StoredWebhook& stored,
                                             const Outgoing& notice) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(R"(
      INSERT INTO deliveries (webhook_id, event, text, body, state, tries)
      VALUES ($1, $2, $3, $4, 'failed', 1) RETURNING id)",
                                                      {stored.webhook.id(), WordOf(notice.event),
                                                       notice.text, notice.body}));
  return DeliveryClaim{rows[0].Int(0), 1, stored.url, stored.secret, notice.body};
}

absl::StatusOr<v1::Delivery> RecordTry(Database& database, int64_t delivery,
                                       const TryOutcome& outcome) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query("UPDATE deliveries SET state = $2, result = $3, next_try_time = now() + "
                     "make_interval(secs => $4) WHERE id = $1 RETURNING " +
                         DeliveryColumns(),
                     {delivery, WordOf(outcome.state), outcome.result, outcome.pause_seconds}));
  if (rows.empty()) return Fail(v1::ERROR_REASON_NOT_FOUND, "the webhook has just been removed");
  return DeliveryOfRow(rows[0]);
}

absl::StatusOr<std::vector<v1::Delivery>> SelectDeliveries(Database& database, int64_t project,
                                                           int64_t before_id, int32_t limit) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query(fmt::format(R"(
      SELECT {} FROM deliveries
      WHERE webhook_id IN (SELECT id FROM webhooks WHERE project_id = $1) AND id < $2
      ORDER BY id DESC LIMIT $3)",
                                                                  DeliveryColumns()),
                                                      {project, before_id, limit}));
  std::vector<v1::Delivery> deliveries(rows.size());
  std::ranges::transform(rows, deliveries.begin(), DeliveryOfRow);
  return deliveries;
}

absl::Status RemoveOldDeliveries(Database& database) {
  return database.Run(
      "DELETE FROM deliveries WHERE state != 'pending' AND create_time < now() - interval '30 "
      "days'");
}

}  // namespace fabscope
