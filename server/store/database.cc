#include "server/store/database.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <libpq-fe.h>

#include "base/status.h"
#include "base/text.h"
#include "server/store/connection_pool.h"

namespace fabscope {
namespace {

constexpr pqxx::oid kByteaType = 17;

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

}  // namespace

SqlValue SqlValue::Array(const std::vector<int64_t>& numbers) {
  return fmt::format("{{{}}}", fmt::join(numbers, ","));
}

SqlValue SqlValue::Array(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted;
  quoted.reserve(texts.size());
  for (const std::string& text : texts)
    quoted.push_back('"' + absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}) + '"');
  return fmt::format("{{{}}}", fmt::join(quoted, ","));
}

std::vector<std::string> SqlRow::Words(size_t column) const {
  return absl::StrSplit(Text(column), ' ', absl::SkipEmpty());
}

std::string MicrosecondsOf(std::string_view column) {
  return fmt::format("(extract(epoch FROM {}) * 1000000)::bigint", column);
}

int64_t SqlRow::Int(size_t column) const { return ParseInt(Text(column)).value_or(0); }

double SqlRow::Real(size_t column) const { return ParseDouble(Text(column)).value_or(0); }

Transaction::Transaction(ConnectionPool& pool, Slots::Held slot,
                         std::unique_ptr<DatabaseConnection> connection)
    : pool_(pool), slot_(std::move(slot)), connection_(std::move(connection)) {}

Transaction::Transaction(Transaction&& other) noexcept = default;

Transaction::~Transaction() {
  if (connection_ != nullptr) pool_.GiveBack(std::move(connection_));
}

absl::StatusOr<SqlRows> Transaction::Query(const std::string& sql, const SqlValues& values) {
  SqlRows rows;
  RETURN_IF_ERROR(pool_.Use(
      *connection_, [&] { rows = Copied(Execute(*connection_->transaction, sql, values)); }));
  return rows;
}

absl::Status Transaction::Commit() {
  if (connection_->failed) return DatabaseUnavailable("the transaction failed");
  return pool_.Use(*connection_, [&] { connection_->transaction->commit(); });
}

Database::Database(std::string url, const Limits& limits)
    : pool_(std::make_shared<ConnectionPool>(std::move(url), limits)) {}

Database Database::Until(Cancellation cancellation, std::string project) const {
  Database view = *this;
  view.cancellation_ = std::move(cancellation);
  view.project_ = std::move(project);
  return view;
}

void Database::SetSilent(bool is_silent) { pool_->SetSilent(is_silent); }

absl::StatusOr<Transaction> Database::Begin() { return Lease(Commits::kOnRequest); }

absl::StatusOr<SqlRows> Database::Query(const std::string& sql, const SqlValues& values) {
  ASSIGN_OR_RETURN(Transaction lease, Lease(Commits::kEachStatement));
  return lease.Query(sql, values);
}

absl::StatusOr<std::string> Database::ReadBulk(const std::string& select) {
  ASSIGN_OR_RETURN(std::vector<std::string> data, ReadBulks(select, 1));
  return std::move(data.front());
}

absl::StatusOr<std::vector<std::string>> Database::ReadBulks(const std::string& select,
                                                             size_t count) {
  ASSIGN_OR_RETURN(Transaction lease, Lease(Commits::kEachStatement));
  std::vector<std::string> data;
  RETURN_IF_ERROR(pool_->Use(*lease.connection_, [&] {
    const pqxx::result result = lease.connection_->transaction->exec(
        "DECLARE bulk BINARY CURSOR FOR " + select + "; FETCH ALL bulk");
    for (const pqxx::row& row : result) data.emplace_back(row[0].c_str(), row[0].size());
  }));
  if (data.size() == count) return data;
  return Fail(v1::ERROR_REASON_CONFLICT, "its data was deleted or replaced meanwhile; ask again");
}

absl::StatusOr<Transaction> Database::Lease(Commits commits) {
  RETURN_IF_ERROR(cancellation_.Check());
  ASSIGN_OR_RETURN(Slots::Held slot, pool_->AwaitTurn(cancellation_, project_));
  ASSIGN_OR_RETURN(std::unique_ptr<DatabaseConnection> taken, pool_->Take(cancellation_));
  Transaction lease(*pool_, std::move(slot), std::move(taken));
  DatabaseConnection& connection = *lease.connection_;
  RETURN_IF_ERROR(pool_->Use(connection, [&] {
    if (commits == Commits::kOnRequest) {
      connection.transaction = std::make_unique<pqxx::work>(connection.link);
    } else {
      connection.transaction = std::make_unique<pqxx::nontransaction>(connection.link);
    }
  }));
  return lease;
}

absl::Status CheckDatabaseUrl(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool is_sound = options != nullptr;
  // An unescaped @ or / ends the password early, and leaves its rest in one of these.
  for (const PQconninfoOption* option = options.get(); is_sound && option->keyword != nullptr;
       ++option) {
    const std::string_view keyword = option->keyword;
    const std::string_view value = option->val != nullptr ? option->val : "";
    if (keyword == "port") is_sound = value.find_first_not_of("0123456789,") == std::string::npos;
    if (keyword == "host" || keyword == "dbname")
      is_sound = value.find('@', 1) == std::string::npos;
  }
  if (is_sound) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "the database's URL is malformed; write postgresql://USER:PASSWORD@HOST/DATABASE, "
              "with %25, %40 and %2F for a password's %, @ and /");
}

}  // namespace fabscope
