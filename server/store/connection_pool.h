// The connections behind a Database. Only database.cc uses this.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <pqxx/pqxx>

#include "base/file_descriptor.h"
#include "server/model/limits.h"
#include "server/model/slots.h"
#include "server/model/watchdog.h"

namespace fabscope {

struct DatabaseConnection {
  explicit DatabaseConnection(const std::string& url);

  pqxx::connection link;
  // Keeps the database's notices off standard error.
  pqxx::quiet_errorhandler quiet;
  // A copy, since libpq closes its own on an error, and the number may then be another file's.
  FileDescriptor socket;
  bool is_set_up = false;
  bool failed = false;

  // These belong to the present lease.
  std::unique_ptr<pqxx::transaction_base> transaction;
  Cancellation cancellation;
  int64_t earlier_silences = 0;
  Watchdog::Ticket ticket;
};

class ConnectionPool {
 public:
  ConnectionPool(std::string url, const Limits& limits);

  // While the database is silent, this soon fails.
  absl::StatusOr<Slots::Held> AwaitTurn(const Cancellation& cancellation,
                                        const std::string& project);

  // For a caller that has its turn.
  absl::StatusOr<std::unique_ptr<DatabaseConnection>> Take(const Cancellation& cancellation);
  void GiveBack(std::unique_ptr<DatabaseConnection> connection);

  // Runs `work`, which uses the connection, and turns what it throws into a status.
  absl::Status Use(DatabaseConnection& connection, const std::function<void()>& work);

  // As in Database.
  void SetSilent(bool is_silent);

 private:
  absl::Status CatchErrors(const std::function<void()>& work);
  std::unique_ptr<DatabaseConnection> TakeIdle();
  void DropIdle();

  std::string url_;
  Slots slots_;
  // Counted, so that a lease notices a silence that has already ended.
  std::atomic<int64_t> silences_ = 0;
  std::mutex mutex_;
  bool is_silent_ = false;
  std::condition_variable answers_again_;
  std::vector<std::unique_ptr<DatabaseConnection>> idle_;
  Watchdog watchdog_;
};

absl::Status DatabaseUnavailable(std::string_view cause);

}  // namespace fabscope
