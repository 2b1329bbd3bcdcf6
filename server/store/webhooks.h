// A project's webhooks, and the queue and log of their notices, which all servers share.
#pragma once

#include <optional>

#include "fabscope/v1/webhook.pb.h"
#include "server/store/database.h"

namespace fabscope {

struct StoredWebhook {
  v1::Webhook webhook;
  std::string url;
  std::string secret;
};

// Fills in its id and time.
absl::Status InsertWebhook(Database& database, int64_t project, StoredWebhook& stored);
// Oldest first. An `id` of 0 is any.
absl::StatusOr<std::vector<StoredWebhook>> SelectWebhooks(Database& database, int64_t project,
                                                          int64_t id = 0);
absl::Status RemoveWebhook(Database& database, int64_t id);

struct Outgoing {
  v1::NoticeEvent event = v1::NOTICE_EVENT_UNSPECIFIED;
  std::string text;
  std::string body;
};

absl::Status QueueNotice(Transaction& transaction, int64_t webhook, const Outgoing& notice);

// A try that no other server makes for the next half minute.
struct DeliveryClaim {
  int64_t id = 0;
  // With this one.
  int64_t tries = 0;
  std::string url;
  std::string secret;
  std::string body;
};

// The one that has been due for longest, if any is.
absl::StatusOr<std::optional<DeliveryClaim>> ClaimDelivery(Database& database);
// Logs a notice that is never tried again, and claims it.
absl::StatusOr<DeliveryClaim> ClaimSingleTry(Database& database, const StoredWebhook& stored,
                                             const Outgoing& notice);

struct TryOutcome {
  v1::DeliveryState state = v1::DELIVERY_STATE_UNSPECIFIED;
  std::string result;
  // Of one that stays pending.
  int64_t pause_seconds = 0;
};

absl::StatusOr<v1::Delivery> RecordTry(Database& database, int64_t delivery,
                                       const TryOutcome& outcome);

// The newest first.
absl::StatusOr<std::vector<v1::Delivery>> SelectDeliveries(Database& database, int64_t project,
                                                           int64_t before_id, int32_t limit);
absl::Status RemoveOldDeliveries(Database& database);

}  // namespace fabscope
