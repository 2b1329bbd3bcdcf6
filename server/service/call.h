// What every use case is given. Each has the form
//
//   absl::StatusOr<v1::Run> GetRun(const Call& call, const v1::GetRunRequest& request);
//
// and its contract is the comment on the method of that name in proto/.
#pragma once

#include <functional>
#include <semaphore>
#include <string>

#include "fabscope/v1/file.pb.h"
#include "server/model/cancellation.h"
#include "server/model/limits.h"
#include "server/store/database.h"

namespace fabscope {

// What all calls to one server share.
struct Backend {
  Backend(std::string database_url, const Limits& chosen_limits)
      : database(std::move(database_url)),
        limits(chosen_limits),
        import_slots(limits.concurrent_imports) {}

  Database database;
  const Limits limits;
  std::counting_semaphore<> import_slots;
  // Such as `http://127.0.0.1:7411`. Set before the first call.
  std::string web_address;
};

struct Call {
  Database& database() const { return backend.database; }
  const Limits& limits() const { return backend.limits; }

  Backend& backend;
  Cancellation cancellation;
};

// Sends the next stretch of a streamed answer. An error means that nobody listens any more.
using SendChunk = std::function<absl::Status(const v1::FileChunk&)>;

}  // namespace fabscope
