#include "server/store/connection_pool.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

constexpr std::string_view kSilenceCause = "it does not answer";
// What a primary answers once a failover has made it a standby.
constexpr std::string_view kReadOnlyState = "25006";

// Lost connections, deadlocks, exhausted resources and shutdowns all pass.
bool PassesByItself(const std::string& sql_state) {
  const std::string kind = sql_state.substr(0, 2);
  return kind.empty() || kind == "08" || kind == "40" || kind == "53" || kind == "57";
}

// The database has nothing to say on an idle connection, except goodbye.
bool WasClosed(const DatabaseConnection& connection) {
  pollfd socket{.fd = connection.link.sock(), .events = POLLIN};
  return poll(&socket, 1, 0) != 0;
}

void SetUp(DatabaseConnection& connection) {
  // Otherwise PostgreSQL would finish a statement whose socket was shut.
  if (connection.link.server_version() >= 140000)
    pqxx::nontransaction(connection.link).exec("SET client_connection_check_interval = 1000");
  connection.is_set_up = true;
}

}  // namespace

absl::Status DatabaseUnavailable(std::string_view cause) {
  return Fail(v1::ERROR_REASON_DATABASE_UNAVAILABLE,
              "the database is unavailable: {}; try again once it is back", ToText(Trim(cause)));
}

DatabaseConnection::DatabaseConnection(const std::string& url)
    : link(url), quiet(link), socket(fcntl(link.sock(), F_DUPFD_CLOEXEC, 0)) {
  // By itself, libpqxx 6 would connect again, on a socket that nobody watches.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  link.inhibit_reactivation(true);
#pragma GCC diagnostic pop
}

ConnectionPool::ConnectionPool(std::string url, const Limits& limits)
    : url_(std::move(url)),
      slots_("calls", limits.database_connections, limits.queue_seconds,
             Slots::LastSlot::kForAnyone) {}

absl::StatusOr<Slots::Held> ConnectionPool::AwaitTurn(const Cancellation& cancellation,
                                                      const std::string& project) {
  // Long enough for the probe to notice a database that has just come back.
  constexpr auto kGrace = std::chrono::seconds(1);
  {
    std::unique_lock lock(mutex_);
    if (!answers_again_.wait_for(lock, kGrace, [this] { return !is_silent_; }))
      return DatabaseUnavailable(kSilenceCause);
  }
  const int64_t earlier_silences = silences_;
  ASSIGN_OR_RETURN(Slots::Held slot, slots_.Take(cancellation, project));
  if (silences_ != earlier_silences) return DatabaseUnavailable(kSilenceCause);
  return slot;
}

absl::StatusOr<std::unique_ptr<DatabaseConnection>> ConnectionPool::Take(
    const Cancellation& cancellation) {
  const int64_t earlier_silences = silences_;
  std::unique_ptr<DatabaseConnection> connection = TakeIdle();
  if (connection == nullptr)
    RETURN_IF_ERROR(CatchErrors([&] { connection = std::make_unique<DatabaseConnection>(url_); }));
  connection->cancellation = cancellation;
  connection->earlier_silences = earlier_silences;
  connection->ticket = watchdog_.Begin({
      .is_due =
          [this, cancellation, earlier_silences] {
            return !cancellation.Check().ok() || silences_ != earlier_silences;
          },
      .interrupt = [socket = connection->socket.number()] { shutdown(socket, SHUT_RDWR); },
  });
  if (connection->is_set_up) return connection;
  absl::Status status = Use(*connection, [&] { SetUp(*connection); });
  if (status.ok()) return connection;
  GiveBack(std::move(connection));
  return status;
}

void ConnectionPool::GiveBack(std::unique_ptr<DatabaseConnection> connection) {
  connection->transaction.reset();
  const bool was_shut = watchdog_.End(connection->ticket);
  if (was_shut || connection->failed || !connection->link.is_open()) return;
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
}

absl::Status ConnectionPool::Use(DatabaseConnection& connection,
                                 const std::function<void()>& work) {
  absl::Status status = CatchErrors(work);
  if (status.ok()) return status;
  connection.failed = true;
  // After these two the socket was shut from this side, which libpq blames on the database.
  RETURN_IF_ERROR(connection.cancellation.Check());
  if (silences_ != connection.earlier_silences) return DatabaseUnavailable(kSilenceCause);
  return status;
}

void ConnectionPool::SetSilent(bool is_silent) {
  {
    const std::lock_guard lock(mutex_);
    is_silent_ = is_silent;
  }
  if (is_silent) {
    ++silences_;
    DropIdle();
  } else {
    answers_again_.notify_all();
  }
}

absl::Status ConnectionPool::CatchErrors(const std::function<void()>& work) {
  try {
    work();
    return absl::OkStatus();
  } catch (const pqxx::insufficient_privilege& error) {
    return Fail(v1::ERROR_REASON_INTERNAL,
                "the database's role lacks a right: {}; make the role the owner of the database "
                "(ALTER DATABASE name OWNER TO role), or GRANT CREATE ON SCHEMA public TO role",
                ToText(Trim(Split(error.what(), '\n').front())));
  } catch (const pqxx::sql_error& error) {
    const bool is_read_only = error.sqlstate() == kReadOnlyState;
    // New connections may reach the new primary.
    if (is_read_only) DropIdle();
    if (is_read_only || PassesByItself(error.sqlstate())) return DatabaseUnavailable(error.what());
    return Fail(v1::ERROR_REASON_INTERNAL, "the database refused a statement: {}",
                ToText(Trim(error.what())));
  } catch (const std::exception& error) {
    return DatabaseUnavailable(error.what());
  }
}

std::unique_ptr<DatabaseConnection> ConnectionPool::TakeIdle() {
  const std::lock_guard lock(mutex_);
  while (!idle_.empty()) {
    std::unique_ptr<DatabaseConnection> connection = std::move(idle_.back());
    idle_.pop_back();
    if (!WasClosed(*connection)) return connection;
  }
  return nullptr;
}

void ConnectionPool::DropIdle() {
  const std::lock_guard lock(mutex_);
  idle_.clear();
}

}  // namespace fabscope
