#include "server/service/access.h"

#include <ctime>

#include "base/enum_words.h"
#include "base/status.h"
#include "base/text.h"
#include "server/service/admission.h"
#include "server/store/tokens.h"

namespace fabscope {
namespace {

void CollectResources(const google::protobuf::Message& message, std::vector<std::string>& names) {
  for (const char* name :
       {"parent", "name", "run", "upload", "base", "candidate", "baseline_run"}) {
    const auto* field = message.GetDescriptor()->FindFieldByName(name);
    if (field != nullptr && message.GetReflection()->HasField(message, field))
      names.push_back(message.GetReflection()->GetString(message, field));
  }
  if (const auto* nested = message.GetDescriptor()->FindFieldByName("comparison"))
    CollectResources(message.GetReflection()->GetMessage(message, nested), names);
}

}  // namespace

std::string ProjectOf(const google::protobuf::Message& request) {
  std::vector<std::string> names;
  CollectResources(request, names);
  if (names.empty()) return "";
  const std::string& name = names.front();
  return name.substr(0, name.find('/', name.find('/') + 1));
}

absl::StatusOr<v1::Token> Identify(const Call& call, const Credentials& credentials) {
  std::string_view secret = credentials.authorization;
  std::optional<v1::Token> token;
  if (ConsumePrefix(secret, "Bearer ")) {
    ASSIGN_OR_RETURN(token, FindToken(call.database(), Trim(secret)));
  }
  if (token) return *std::move(token);
  ASSIGN_OR_RETURN(const bool has_tokens, HasTokens(call.database()));
  if (has_tokens || call.backend.is_public) {
    return Fail(
        v1::ERROR_REASON_UNAUTHENTICATED, "{}",
        credentials.authorization.empty()
            ? "this server needs a token: put yours in FABSCOPE_TOKEN, or ask an admin for one"
            : "this server does not know the token; check FABSCOPE_TOKEN, or ask an admin for one");
  }
  if (!credentials.is_from_owner()) {
    return Fail(
        v1::ERROR_REASON_UNAUTHENTICATED,
        "this server has no tokens, so it answers only the account that runs it, and root. "
        "Ask its owner for a token, and put it in FABSCOPE_TOKEN. The owner makes the first "
        "with `fabscope-server --data-dir DIR create-admin-token`, and yours with "
        "`fabscope token create`");
  }
  // A page of another site can point a name of its own at this machine.
  if (credentials.foreign_host)
    return Fail(
        v1::ERROR_REASON_FORBIDDEN,
        "without tokens, this server answers only as localhost; use that name, or make a token");
  v1::Token owner;
  owner.set_role(v1::ROLE_ADMIN);
  return owner;
}

absl::Status Authorize(const v1::Token& token, const google::protobuf::MethodDescriptor& method,
                       const google::protobuf::Message& request) {
  const bool expired =
      token.has_expire_time() && token.expire_time().seconds() <= std::time(nullptr);
  if (expired || token.has_revoke_time()) {
    return Fail(v1::ERROR_REASON_UNAUTHENTICATED, "the token {}; ask an admin for another",
                token.has_revoke_time() ? "was revoked" : "has expired");
  }
  if (token.role() < RoleNeededFor(method)) {
    return Fail(v1::ERROR_REASON_FORBIDDEN,
                "this needs the role {}, and the token has {}; ask an admin for another",
                WordOf(RoleNeededFor(method)), WordOf(token.role()));
  }
  if (token.project().empty()) return absl::OkStatus();
  std::vector<std::string> names;
  CollectResources(request, names);
  const bool stays_within = std::ranges::all_of(names, [&](const std::string& name) {
    return (name + "/").starts_with(token.project() + "/");
  });
  if (stays_within && (!names.empty() || AdmissionOf(method).needs_no_project()))
    return absl::OkStatus();
  return Fail(v1::ERROR_REASON_FORBIDDEN,
              "the token is for {} only; name that project, or ask an admin for another token",
              token.project());
}

}  // namespace fabscope
