// Looks at each test that has changed, and queues a notice for each new finding.
#pragma once

#include <stop_token>

#include "server/service/call.h"

namespace fabscope {

void WatchUntilStopped(Backend& backend, const std::stop_token& stop);

}  // namespace fabscope
