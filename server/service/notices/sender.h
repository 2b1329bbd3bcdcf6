// Posts notices to their webhooks.
#pragma once

#include <stop_token>

#include "server/service/call.h"
#include "server/store/webhooks.h"

namespace fabscope {

// Makes one try, of up to 10 s, and logs it. With `may_retry`, a failure is queued again.
absl::StatusOr<v1::Delivery> TryDelivery(Backend& backend, const DeliveryClaim& claim,
                                         bool may_retry);

// Takes its share of the queue. A try that has begun is finished.
void DeliverUntilStopped(Backend& backend, const std::stop_token& stop);

}  // namespace fabscope
