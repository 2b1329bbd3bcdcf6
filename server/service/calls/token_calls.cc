#include "server/service/calls/token_calls.h"

#include <google/protobuf/util/time_util.h>

#include "base/enum_words.h"
#include "base/status.h"
#include "server/service/log.h"
#include "server/service/paging.h"
#include "server/service/request_checks.h"
#include "server/service/resource_names.h"
#include "server/store/tokens.h"

namespace fabscope {
namespace {

absl::Status CheckParent(const std::string& parent) {
  return parent.empty() ? absl::OkStatus() : ParseProjectName(parent).status();
}

}  // namespace

absl::StatusOr<v1::Token> GetCaller(const Call& call, const v1::GetCallerRequest& /*request*/) {
  return call.caller;
}

absl::StatusOr<v1::CreateTokenResponse> CreateToken(const Call& call,
                                                    const v1::CreateTokenRequest& request) {
  using google::protobuf::util::TimeUtil;
  // Turning access control on takes access to the database itself.
  if (call.caller.id() == 0) {
    return Fail(v1::ERROR_REASON_FORBIDDEN,
                "the first token comes from `fabscope-server --data-dir DIR create-admin-token`");
  }
  RETURN_IF_ERROR(CheckParent(request.parent()));
  RETURN_IF_ERROR(CheckTexts("the description", {request.description()}, call.limits()));
  if (WordOf(request.role()).empty())
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "a token's role is read, upload or admin");
  const int64_t expiry =
      request.has_expire_time() ? request.expire_time().seconds() : TimeUtil::kTimestampMaxSeconds;
  if (expiry <= TimeUtil::GetCurrentTime().seconds() || expiry > TimeUtil::kTimestampMaxSeconds)
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "a token must expire in the future, before the year 10000");
  if (call.caller.has_expire_time() && expiry > call.caller.expire_time().seconds()) {
    return Fail(v1::ERROR_REASON_FORBIDDEN,
                "a token cannot outlive the one that makes it, which expires at {}",
                TimeUtil::ToString(call.caller.expire_time()));
  }
  ASSIGN_OR_RETURN(v1::CreateTokenResponse issued,
                   IssueToken(call.database(), request, call.caller.id()));
  LogInfo("token_created", {{"id", issued.token().id()},
                            {"role", WordOf(request.role())},
                            {"project", request.parent()},
                            {"token", call.caller.id()}});
  return issued;
}

absl::StatusOr<v1::ListTokensResponse> ListTokens(const Call& call,
                                                  const v1::ListTokensRequest& request) {
  RETURN_IF_ERROR(CheckParent(request.parent()));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  ASSIGN_OR_RETURN(std::vector<v1::Token> tokens, SelectTokens(call.database(), request.parent(),
                                                               page.number(0), page.size() + 1));
  v1::ListTokensResponse response;
  if (page.Trim(tokens)) response.set_next_page_token(page.NextToken({tokens.back().id()}));
  response.mutable_tokens()->Add(tokens.begin(), tokens.end());
  return response;
}

absl::StatusOr<v1::Token> RevokeToken(const Call& call, const v1::RevokeTokenRequest& request) {
  RETURN_IF_ERROR(CheckParent(request.parent()));
  ASSIGN_OR_RETURN(v1::Token token, MarkRevoked(call.database(), request));
  LogInfo("token_revoked", {{"id", token.id()}, {"token", call.caller.id()}});
  for (const int64_t id : token.revocation().also_revoked_ids())
    LogInfo("token_revoked", {{"id", id}, {"token", call.caller.id()}});
  return token;
}

}  // namespace fabscope
