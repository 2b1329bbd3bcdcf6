#pragma once

#include "fabscope/v1/webhook.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::CreateWebhookResponse> CreateWebhook(const Call& call,
                                                        const v1::CreateWebhookRequest& request);
absl::StatusOr<v1::ListWebhooksResponse> ListWebhooks(const Call& call,
                                                      const v1::ListWebhooksRequest& request);
absl::StatusOr<google::protobuf::Empty> DeleteWebhook(const Call& call,
                                                      const v1::DeleteWebhookRequest& request);
absl::StatusOr<v1::Delivery> TestWebhook(const Call& call, const v1::TestWebhookRequest& request);
absl::StatusOr<v1::ListDeliveriesResponse> ListDeliveries(const Call& call,
                                                          const v1::ListDeliveriesRequest& request);

}  // namespace fabscope
