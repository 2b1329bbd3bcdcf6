// Reads stored runs again once the code that read them has a later revision, so that a correction
// reaches them with no command. Each server reads one run at a time, beside its other imports.
#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "server/service/call.h"
#include "server/store/refreshes.h"
#include "server/store/runs.h"

namespace fabscope {

// Tells `report` how far all servers are, every few seconds.
void RefreshUntilStopped(Backend& backend, const std::function<void(const RefreshCounts&)>& report,
                         const std::stop_token& stop);

// Has the outdated ones among `runs` read before all others. Returns how many of them are still to
// come; those that are pruned or have failed never will.
absl::StatusOr<int64_t> RefreshFirst(const Call& call, std::span<const StoredRun> runs);

}  // namespace fabscope
