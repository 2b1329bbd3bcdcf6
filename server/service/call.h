// What every use case is given. Each has the form
//
//   absl::StatusOr<v1::Run> GetRun(const Call& call, const v1::GetRunRequest& request);
//
// and its contract is the comment on the method of that name in proto/.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "fabscope/v1/file.pb.h"
#include "fabscope/v1/token.pb.h"
#include "server/model/cache.h"
#include "server/model/cancellation.h"
#include "server/model/limits.h"
#include "server/model/piece_inbox.h"
#include "server/model/slots.h"
#include "server/store/database.h"

namespace fabscope {

// What all calls to one server share.
struct Backend {
  Backend(std::string database_url, const Limits& chosen_limits)
      : database(std::move(database_url), chosen_limits),
        limits(chosen_limits),
        import_slots("imports", limits.concurrent_imports, limits.queue_seconds),
        query_slots("queries", limits.concurrent_queries, limits.queue_seconds),
        download_slots("downloads", limits.concurrent_downloads, limits.queue_seconds),
        cache(limits.cache_bytes) {}

  Database database;
  const Limits limits;
  Slots import_slots;
  Slots query_slots;
  Slots download_slots;
  Cache cache;
  PieceInboxes inboxes;
  // These are set before the first call. The address is such as `http://127.0.0.1:7411`.
  std::string web_address;
  // Other machines can reach it, so it needs a token even if the database has none.
  bool is_public = false;
  // It reads outdated runs again.
  bool refreshes = false;
  // Webhooks may call these, even without TLS or on a private network.
  std::vector<std::string> webhook_hosts;
};

struct Call {
  Database& database() const { return cancellable_database; }
  const Limits& limits() const { return backend.limits; }

  Backend& backend;
  Cancellation cancellation;
  // The one that the request names, if any. Projects take turns when the server is busy.
  std::string project;
  v1::Token caller;
  mutable Database cancellable_database = backend.database.Until(cancellation, project);
};

// Sends the next stretch of a streamed answer. An error means that nobody listens any more.
using SendChunk = std::function<absl::Status(const v1::FileChunk&)>;

}  // namespace fabscope
