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

// `statement` has `{}` where the columns go.
absl::StatusOr<std::vector<v1::Token>> QueryTokens(Database& database, std::string_view statement,
                                                   const SqlValues& values) {
  const std::string columns =
      fmt::format("id, description, role, project, {}, {}, {}", MicrosecondsOf("create_time"),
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
  }
  return tokens;
}

}  // namespace

absl::StatusOr<v1::CreateTokenResponse> IssueToken(Database& database,
                                                   const v1::CreateTokenRequest& request) {
  std::array<unsigned char, 32> random{};
  if (RAND_bytes(random.data(), random.size()) != 1)
    return Fail(v1::ERROR_REASON_INTERNAL, "the system gives no random numbers");
  v1::CreateTokenResponse issued;
  // The prefix lets a scanner find one that has leaked.
  issued.set_secret("fabscope_" +
                    absl::BytesToHexString(std::string(random.begin(), random.end())));
  ASSIGN_OR_RETURN(
      const std::vector<v1::Token> tokens,
      QueryTokens(database,
                  "INSERT INTO tokens (digest, description, role, project, expire_time) "
                  "VALUES ($1, $2, $3, $4, to_timestamp(nullif($5::bigint, 0))) RETURNING {}",
                  {Sha256::HexOf(issued.secret()), request.description(), WordOf(request.role()),
                   request.parent(), request.expire_time().seconds()}));
  *issued.mutable_token() = tokens.at(0);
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

absl::StatusOr<v1::Token> MarkRevoked(Database& database, const std::string& project, int64_t id) {
  ASSIGN_OR_RETURN(const std::vector<v1::Token> tokens,
                   QueryTokens(database,
                               "UPDATE tokens SET revoke_time = coalesce(revoke_time, now()) "
                               "WHERE $1 IN ('', project) AND id = $2 RETURNING {}",
                               {project, id}));
  if (!tokens.empty()) return tokens.front();
  return Fail(v1::ERROR_REASON_NOT_FOUND, "there is no token {}; `fabscope token list` lists them",
              id);
}

}  // namespace fabscope
