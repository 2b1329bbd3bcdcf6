// Tokens, of which only a digest is stored.
#pragma once

#include <optional>
#include <vector>

#include "fabscope/v1/token.pb.h"
#include "server/store/database.h"

namespace fabscope {

// Makes a secret, and stores the token. `maker` is the id of the token that asks, or 0.
absl::StatusOr<v1::CreateTokenResponse> IssueToken(Database& database,
                                                   const v1::CreateTokenRequest& request,
                                                   int64_t maker);

// Whether any was ever issued.
absl::StatusOr<bool> HasTokens(Database& database);

// Also one that is revoked or expired.
absl::StatusOr<std::optional<v1::Token>> FindToken(Database& database, std::string_view secret);

// `project` is `projects/P`, or empty for any.
absl::StatusOr<std::vector<v1::Token>> SelectTokens(Database& database, const std::string& project,
                                                    int64_t after_id, int32_t limit);

absl::StatusOr<v1::Token> MarkRevoked(Database& database, const v1::RevokeTokenRequest& request);

}  // namespace fabscope
