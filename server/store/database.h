// PostgreSQL, with statuses in place of exceptions.
//
//   ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
//   RETURN_IF_ERROR(transaction.Run("DELETE FROM runs WHERE id = $1", {id}));
//   RETURN_IF_ERROR(transaction.Commit());
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "server/model/limits.h"
#include "server/model/slots.h"

namespace fabscope {

// A value for `$n`. A statement takes at most one bytea, as its last value.
struct SqlValue {
  SqlValue(std::string text) : bytes(std::move(text)) {}
  SqlValue(const char* text) : bytes(text) {}
  template <std::integral Integer>
  SqlValue(Integer number) : bytes(std::to_string(number)) {}

  static SqlValue Array(const std::vector<int64_t>& numbers);
  static SqlValue Array(const std::vector<std::string>& texts);

  static SqlValue Bytea(std::string data) {
    SqlValue value(std::move(data));
    value.is_bytea = true;
    return value;
  }

  std::string bytes;
  bool is_bytea = false;
};

// Null reads as empty text, and bytea as its bytes.
struct SqlRow {
  const std::string& Text(size_t column) const { return cells.at(column); }
  int64_t Int(size_t column) const;
  double Real(size_t column) const;
  // Of a list that is separated by spaces.
  std::vector<std::string> Words(size_t column) const;

  std::vector<std::string> cells;
};

using SqlValues = std::vector<SqlValue>;
using SqlRows = std::vector<SqlRow>;

// An expression for a time, counted from the epoch.
std::string MicrosecondsOf(std::string_view column);

class ConnectionPool;
struct DatabaseConnection;

// Rolls back unless committed. For one thread at a time.
class Transaction {
 public:
  Transaction(Transaction&& other) noexcept;
  Transaction& operator=(Transaction&&) = delete;
  ~Transaction();

  absl::StatusOr<SqlRows> Query(const std::string& sql, const SqlValues& values = {});
  absl::Status Run(const std::string& sql, const SqlValues& values = {}) {
    return Query(sql, values).status();
  }
  absl::Status Commit();

 private:
  friend class Database;
  Transaction(ConnectionPool& pool, Slots::Held slot,
              std::unique_ptr<DatabaseConnection> connection);

  ConnectionPool& pool_;
  Slots::Held slot_;
  std::unique_ptr<DatabaseConnection> connection_;
};

// A pool of connections, safe to use from several threads. A lost connection is a
// DATABASE_UNAVAILABLE error, and the next call connects again. While all are in use, callers wait;
// so nobody may ask for one while holding another.
class Database {
 public:
  // Takes a URL or any other connection string of libpq.
  Database(std::string url, const Limits& limits);

  // The same pool. A statement, or a wait for a connection, fails soon after it is cancelled.
  // Projects take turns when connections are short.
  Database Until(Cancellation cancellation, std::string project = "") const;

  // Says whether the database has stopped answering, which a statement cannot tell from being slow.
  // While it has, statements in progress and new ones fail as DATABASE_UNAVAILABLE.
  void SetSilent(bool is_silent);

  absl::StatusOr<Transaction> Begin();

  // In a transaction of its own. Without values, `sql` may be several statements.
  absl::StatusOr<SqlRows> Query(const std::string& sql, const SqlValues& values = {});
  absl::Status Run(const std::string& sql, const SqlValues& values = {}) {
    return Query(sql, values).status();
  }

  // The one bytea that `select` finds, without the cost of hex. Bulk data is never absent but for
  // having been swept, so no row is a CONFLICT error.
  absl::StatusOr<std::string> ReadBulk(const std::string& select);
  // The same for `count` rows.
  absl::StatusOr<std::vector<std::string>> ReadBulks(const std::string& select, size_t count);

 private:
  enum class Commits : bool { kEachStatement, kOnRequest };

  absl::StatusOr<Transaction> Lease(Commits commits);

  std::shared_ptr<ConnectionPool> pool_;
  Cancellation cancellation_;
  std::string project_;
};

// libpq would quote a malformed URL in its error, with the password.
absl::Status CheckDatabaseUrl(const std::string& url);

}  // namespace fabscope
