#include "server/store/tokens.h"

#include <array>

#include <absl/strings/escaping.h>
#include <google/protobuf/util/time_util.h>
#include <openssl/rand.h>

#include "base/enum_words.h"
#include "base/sha256.h"
#include "base/status.h"

namespace fabscope {
namespace {

// `statement` has `{}` where the columns go. Takes a Database or a Transaction.
absl::StatusOr<std::vector<v1::Token>> QueryTokens(auto& database, std::string_view statement,
                                                   const SqlValues& values) {
  const std::string columns = fmt::format(
      "id, description, role, project, {}, {}, {}, maker_id", MicrosecondsOf("create_time"),
      MicrosecondsOf("expire_time"), MicrosecondsOf("revoke_time"));
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query(fmt::format(fmt::runtime(statement), columns), values));
  std::vector<v1::Token> tokens;
  for (const SqlRow& row : rows) {
    const auto time = [&](size_t column) {
      return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(row.Int(column));
    };
    v1::Token& token = tokens.emplace_back();
    token.set_id(row.Int(0));
    token.set_description(row.Text(1));
    token.set_role(EnumOfWord<v1::Role>(row.Text(2)));
    token.set_project(row.Text(3));
    *token.mutable_create_time() = time(4);
    if (!row.Text(5).empty()) *token.mutable_expire_time() = time(5);
    if (!row.Text(6).empty()) *token.mutable_revoke_time() = time(6);
    if (!row.Text(7).empty()) token.set_maker_id(row.Int(7));
  }
  return tokens;
}

// One change at a time, so that a token cannot make another while it is being revoked.
absl::StatusOr<Transaction> BeginTokenChange(Database& database) {
  ASSIGN_OR_RETURN(Transaction transaction, database.Begin());
  RETURN_IF_ERROR(transaction.Run("LOCK TABLE tokens IN SHARE ROW EXCLUSIVE MODE"));
  return transaction;
}

absl::StatusOr<v1::Revocation> RevokeMadeTokens(Transaction& transaction, const v1::Token& maker) {
  ASSIGN_OR_RETURN(const SqlRows made, transaction.Query(R"(
      WITH RECURSIVE made AS (
        SELECT id FROM tokens WHERE maker_id = $1
        UNION SELECT tokens.id FROM tokens JOIN made ON tokens.maker_id = made.id),
      revoked AS (
        UPDATE tokens SET revoke_time = now() WHERE id IN (SELECT id FROM made) AND revoke_time IS NULL
        RETURNING id)
      SELECT id FROM revoked ORDER BY id)",
                                                         {maker.id()}));
  v1::Revocation revocation;
  for (const SqlRow& row : made) revocation.add_also_revoked_ids(row.Int(0));
  if (maker.role() != v1::ROLE_ADMIN) return revocation;

  ASSIGN_OR_RETURN(const SqlRows suspects, transaction.Query(R"(
      SELECT id FROM tokens
      WHERE maker_id IS NULL AND id > $1 AND $2 IN ('', project)
        AND revoke_time IS NULL AND coalesce(expire_time > now(), true)
      ORDER BY id)",
                                                             {maker.id(), maker.project()}));
  for (const SqlRow& row : suspects) revocation.add_maybe_made_ids(row.Int(0));
  return revocation;
}

}  // namespace

absl::StatusOr<v1::CreateTokenResponse> IssueToken(Database& database,
                                                   const v1::CreateTokenRequest& request,
                                                   int64_t maker) {
  std::array<unsigned char, 32> random{};
  if (RAND_bytes(random.data(), random.size()) != 1)
    return Fail(v1::ERROR_REASON_INTERNAL, "the system gives no random numbers");
  v1::CreateTokenResponse issued;
  // The prefix lets a scanner find one that has leaked.
  issued.set_secret("fabscope_" +
                    absl::BytesToHexString(std::string(random.begin(), random.end())));
  ASSIGN_OR_RETURN(Transaction transaction, BeginTokenChange(database));
  ASSIGN_OR_RETURN(
      const std::vector<v1::Token> tokens,
      QueryTokens(transaction, R"(
      INSERT INTO tokens (digest, description, role, project, expire_time, maker_id)
      SELECT $1, $2, $3, $4, to_timestamp(nullif($5::bigint, 0)), $6::bigint
      WHERE NOT EXISTS (SELECT FROM tokens WHERE id = $6::bigint AND revoke_time IS NOT NULL)
      RETURNING {})",
                  {Sha256::HexOf(issued.secret()), request.description(), WordOf(request.role()),
                   request.parent(), request.expire_time().seconds(), maker}));
  if (tokens.empty())
    return Fail(v1::ERROR_REASON_UNAUTHENTICATED,
                "the token was revoked; ask an admin for another");
  RETURN_IF_ERROR(transaction.Commit());
  *issued.mutable_token() = tokens.front();
  return issued;
}

absl::StatusOr<bool> HasTokens(Database& database) {
  ASSIGN_OR_RETURN(const SqlRows rows, database.Query("SELECT 1 FROM tokens LIMIT 1"));
  return !rows.empty();
}

absl::StatusOr<std::optional<v1::Token>> FindToken(Database& database, std::string_view secret) {
  ASSIGN_OR_RETURN(
      const std::vector<v1::Token> tokens,
      QueryTokens(database, "SELECT {} FROM tokens WHERE digest = $1", {Sha256::HexOf(secret)}));
  return tokens.empty() ? std::nullopt : std::optional(tokens.front());
}

absl::StatusOr<std::vector<v1::Token>> SelectTokens(Database& database, const std::string& project,
                                                    int64_t after_id, int32_t limit) {
  return QueryTokens(
      database, "SELECT {} FROM tokens WHERE $1 IN ('', project) AND id > $2 ORDER BY id LIMIT $3",
      {project, after_id, limit});
}

absl::StatusOr<v1::Token> MarkRevoked(Database& database, const v1::RevokeTokenRequest& request) {
  ASSIGN_OR_RETURN(Transaction transaction, BeginTokenChange(database));
  ASSIGN_OR_RETURN(const std::vector<v1::Token> tokens,
                   QueryTokens(transaction,
                               "UPDATE tokens SET revoke_time = coalesce(revoke_time, now()) "
                               "WHERE $1 IN ('', project) AND id = $2 RETURNING {}",
                               {request.parent(), request.id()}));
  if (tokens.empty()) {
    return Fail(v1::ERROR_REASON_NOT_FOUND,
                "there is no token {}; `fabscope token list` lists them", request.id());
  }
  v1::Token token = tokens.front();
  if (!request.keep_made()) {
    ASSIGN_OR_RETURN(*token.mutable_revocation(), RevokeMadeTokens(transaction, token));
  }
  RETURN_IF_ERROR(transaction.Commit());
  return token;
}

}  // namespace fabscope
