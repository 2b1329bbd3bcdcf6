#pragma once

#include "fabscope/v1/token.pb.h"
#include "server/service/call.h"

namespace fabscope {

absl::StatusOr<v1::Token> GetCaller(const Call& call, const v1::GetCallerRequest& request);
absl::StatusOr<v1::CreateTokenResponse> CreateToken(const Call& call,
                                                    const v1::CreateTokenRequest& request);
absl::StatusOr<v1::ListTokensResponse> ListTokens(const Call& call,
                                                  const v1::ListTokensRequest& request);
absl::StatusOr<v1::Token> RevokeToken(const Call& call, const v1::RevokeTokenRequest& request);

}  // namespace fabscope
