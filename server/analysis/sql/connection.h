// A database in SQLite's memory that lasts for one query, with a bound on that memory.
#pragma once

#include <memory>
#include <string>

#include <absl/status/status.h>
#include <sqlite3.h>

namespace fabscope::sql {

using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

// A thread has one at a time, and uses it alone.
class Connection {
 public:
  explicit Connection(int64_t memory_bytes);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  sqlite3* handle() const { return handle_; }

  // For the server's own statements.
  absl::Status Execute(const std::string& statements) const;
  // Null after an error.
  Statement Prepare(const std::string& text, const char** rest = nullptr) const;

 private:
  sqlite3* handle_ = nullptr;
};

// Counts memory that a table holds itself against the bound, or with a negative size gives it back.
// False, and nothing is counted, if it does not fit.
bool ReserveMemory(int64_t bytes);

std::string QuotedName(const std::string& name);

}  // namespace fabscope::sql
