// Tokens, of which only a digest is stored.
#pragma once

#include <optional>
#include <vector>

#include "fabscope/v1/token.pb.h"
#include "server/store/database.h"

namespace fabscope {

// Makes a secret, and stores the token.
absl::StatusOr<v1::CreateTokenResponse> IssueToken(Database& database,
                                                   const v1::CreateTokenRequest& request);

// Whether any was ever issued.
absl::StatusOr<bool> HasTokens(Database& database);

// Also one that is revoked or expired.
absl::StatusOr<std::optional<v1::Token>> FindToken(Database& database, std::string_view secret);

// In both, `project` is `projects/P`, or empty for any.
absl::StatusOr<std::vector<v1::Token>> SelectTokens(Database& database, const std::string& project,
                                                    int64_t after_id, int32_t limit);
absl::StatusOr<v1::Token> MarkRevoked(Database& database, const std::string& project, int64_t id);

}  // namespace fabscope
