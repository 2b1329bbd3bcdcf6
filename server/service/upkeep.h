// What a server does unasked: it probes its database, and sweeps.
#pragma once

#include <stop_token>

#include "server/store/database.h"

namespace fabscope {

// Fails if the database does not answer within 5 s. Give it a pool of its own, so that a server
// whose connections are all in use does not pass for one without a database.
absl::Status ProbeDatabase(const Database& database);

// Removes what has expired, and prunes runs by their projects' policies, now and every 10 minutes.
void SweepUntilStopped(const Database& database, bool prunes, const std::stop_token& stop);

}  // namespace fabscope
