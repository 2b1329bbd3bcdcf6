// One look at one test, for one webhook.
#pragma once

#include "server/service/cohorts.h"
#include "server/store/watches.h"

namespace fabscope {

struct News {
  std::vector<v1::Notice> notices;
  // What the webhook will then have been told.
  stored::v1::TestWatch state;
  // When to look again even if the test stays as it is, in seconds from the epoch.
  std::optional<int64_t> due_seconds;
};

absl::StatusOr<News> LookForNews(const Call& call, const OpenedProject& project,
                                 const v1::Webhook& webhook, const Watch& watch);

}  // namespace fabscope
