#include "server/store/database.h"

#include <fmt/format.h>
#include <poll.h>
#include <pqxx/pqxx>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {

struct DatabaseConnection {
  explicit DatabaseConnection(const std::string& url) : link(url), quiet(link) {}

  pqxx::connection link;
  // Keeps the database's notices off standard error.
  pqxx::quiet_errorhandler quiet;
  std::unique_ptr<pqxx::transaction_base> transaction;
  bool failed = false;
};

namespace {

constexpr pqxx::oid kByteaType = 17;

absl::Status DatabaseUnavailable(std::string_view cause) {
  return Fail(v1::ERROR_REASON_DATABASE_UNAVAILABLE, "the database is unavailable: {}",
              ToText(Trim(cause)));
}

template <typename Work>
absl::Status CatchingDatabaseErrors(const Work& work) {
  try {
    work();
    return absl::OkStatus();
  } catch (const pqxx::sql_error& error) {
    // Lost connections, deadlocks, exhausted resources and shutdowns all pass.
    const std::string kind = error.sqlstate().substr(0, 2);
    if (kind.empty() || kind == "08" || kind == "40" || kind == "53" || kind == "57") {
      return DatabaseUnavailable(error.what());
    }
    return Fail(v1::ERROR_REASON_INTERNAL, "the database refused a statement: {}",
                ToText(Trim(error.what())));
  } catch (const std::exception& error) {
    return DatabaseUnavailable(error.what());
  }
}

// libpqxx 6 takes text and bytea only as arguments of different types, so a list of both goes as
// the text values followed by the one bytea, which callers put last.
pqxx::result Execute(pqxx::transaction_base& transaction, const std::string& sql,
                     const SqlValues& values) {
  if (values.empty()) return transaction.exec(sql);
  std::vector<std::string> texts;
  for (const SqlValue& value : values) {
    if (!value.is_bytea) texts.push_back(value.bytes);
  }
  const auto text_values = pqxx::prepare::make_dynamic_params(texts);
  if (!values.back().is_bytea) return transaction.exec_params(sql, text_values);
  return transaction.exec_params(sql, text_values, pqxx::binarystring(values.back().bytes));
}

SqlRows Copied(const pqxx::result& result) {
  SqlRows rows;
  for (const pqxx::row& row : result) {
    std::vector<std::string>& cells = rows.emplace_back().cells;
    for (const pqxx::field& field : row) {
      const bool hex = field.type() == kByteaType && !field.is_null();
      cells.push_back(hex ? pqxx::binarystring(field).str()
                          : std::string(field.c_str(), field.size()));
    }
  }
  return rows;
}

// The database has nothing to say on an idle connection, except goodbye.
bool WasClosed(const DatabaseConnection& connection) {
  pollfd socket{.fd = connection.link.sock(), .events = POLLIN};
  return poll(&socket, 1, 0) != 0;
}

}  // namespace

SqlValue SqlValue::Array(const std::vector<int64_t>& numbers) {
  return fmt::format("{{{}}}", fmt::join(numbers, ","));
}

std::string MicrosecondsOf(std::string_view column) {
  return fmt::format("(extract(epoch FROM {}) * 1000000)::bigint", column);
}

int64_t SqlRow::Int(size_t column) const { return ParseInt(Text(column)).value_or(0); }

double SqlRow::Real(size_t column) const { return ParseDouble(Text(column)).value_or(0); }

Transaction::Transaction(Database& database, Slots::Held slot,
                         std::unique_ptr<DatabaseConnection> connection)
    : database_(database), slot_(std::move(slot)), connection_(std::move(connection)) {}

Transaction::Transaction(Transaction&& other) noexcept = default;

Transaction::~Transaction() {
  if (connection_ == nullptr) return;
  connection_->transaction.reset();
  if (!connection_->failed && connection_->link.is_open())
    database_.GiveBack(std::move(connection_));
}

absl::StatusOr<SqlRows> Transaction::Query(const std::string& sql, const SqlValues& values) {
  SqlRows rows;
  absl::Status status = CatchingDatabaseErrors(
      [&] { rows = Copied(Execute(*connection_->transaction, sql, values)); });
  if (status.ok()) return rows;
  connection_->failed = true;
  return status;
}

absl::Status Transaction::Commit() {
  if (connection_->failed) return DatabaseUnavailable("the transaction failed");
  absl::Status status = CatchingDatabaseErrors([&] { connection_->transaction->commit(); });
  connection_->failed = !status.ok();
  return status;
}

Database::Database(std::string url, const Limits& limits)
    : url_(std::move(url)), slots_("calls", limits.database_connections, limits.queue_seconds) {}

Database::~Database() = default;

absl::StatusOr<Transaction> Database::Begin() { return Lease(Commits::kOnRequest); }

absl::StatusOr<SqlRows> Database::Query(const std::string& sql, const SqlValues& values) {
  ASSIGN_OR_RETURN(Transaction lease, Lease(Commits::kEachStatement));
  return lease.Query(sql, values);
}

absl::StatusOr<std::string> Database::ReadBulk(const std::string& select) {
  ASSIGN_OR_RETURN(Transaction lease, Lease(Commits::kEachStatement));
  std::optional<std::string> data;
  const absl::Status status = CatchingDatabaseErrors([&] {
    const pqxx::result result = lease.connection_->transaction->exec(
        "DECLARE bulk BINARY CURSOR FOR " + select + "; FETCH ALL bulk");
    if (!result.empty()) data.emplace(result[0][0].c_str(), result[0][0].size());
  });
  lease.connection_->failed = !status.ok();
  RETURN_IF_ERROR(status);
  if (data) return *std::move(data);
  return Fail(v1::ERROR_REASON_EXPIRED, "its data was deleted or replaced meanwhile; ask again");
}

absl::StatusOr<Transaction> Database::Lease(Commits commits) {
  ASSIGN_OR_RETURN(Slots::Held slot, slots_.Take(Cancellation()));
  std::unique_ptr<DatabaseConnection> connection = TakeIdle();
  RETURN_IF_ERROR(CatchingDatabaseErrors([&] {
    if (connection == nullptr) connection = std::make_unique<DatabaseConnection>(url_);
    if (commits == Commits::kOnRequest) {
      connection->transaction = std::make_unique<pqxx::work>(connection->link);
    } else {
      connection->transaction = std::make_unique<pqxx::nontransaction>(connection->link);
    }
  }));
  return Transaction(*this, std::move(slot), std::move(connection));
}

std::unique_ptr<DatabaseConnection> Database::TakeIdle() {
  const std::lock_guard lock(mutex_);
  while (!idle_.empty()) {
    std::unique_ptr<DatabaseConnection> connection = std::move(idle_.back());
    idle_.pop_back();
    if (!WasClosed(*connection)) return connection;
  }
  return nullptr;
}

void Database::GiveBack(std::unique_ptr<DatabaseConnection> connection) {
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
}

}  // namespace fabscope
