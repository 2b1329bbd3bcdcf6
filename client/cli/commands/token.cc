#include <google/protobuf/util/time_util.h>

#include "base/enum_words.h"
#include "base/paths.h"
#include "client/cli/commands/commands.h"
#include "client/cli/value_text.h"
#include "fabscope/v1/token.grpc.pb.h"

namespace fabscope::cli {
namespace {

using TokenStub = v1::TokenService::Stub;
using google::protobuf::util::TimeUtil;

struct TokenFlags {
  std::string action;
  std::optional<int64_t> id;
  std::string parent;
  bool all_projects = false;
  std::string role;
  std::string description;
  std::optional<double> days;
};

v1::Table TokenTable(const std::vector<v1::Token>& tokens) {
  v1::Table table = MakeTable("tokens", "", v1::SOURCE_UNSPECIFIED,
                              {{"id", "Id"},
                               {"role", "Role"},
                               {"project", "Project"},
                               {"state", "State"},
                               {"create_time", "Created"},
                               {"expire_time", "Expires"},
                               {"description", "Description"}});
  for (const v1::Token& token : tokens) {
    const bool expired =
        token.has_expire_time() && token.expire_time() <= TimeUtil::GetCurrentTime();
    AddRow(table, {token.id(), WordOf(token.role()),
                   token.project().empty() ? "(all)" : BaseName(token.project()),
                   token.has_revoke_time() ? "revoked"
                   : expired               ? "expired"
                                           : "valid",
                   TimeText(token.create_time()),
                   token.has_expire_time() ? TimeText(token.expire_time()) : "never",
                   token.description()});
  }
  table.set_empty_reason("There is no token.");
  return table;
}

absl::Status CreateToken(Session& session, const TokenFlags& flags) {
  if (flags.role.empty() || (flags.parent.empty() && !flags.all_projects))
    return Fail(v1::ERROR_REASON_BAD_REQUEST,
                "a new token needs --role, and --project or --all-projects");
  v1::CreateTokenRequest request;
  request.set_parent(flags.parent);
  request.set_role(EnumOfWord<v1::Role>(flags.role));
  request.set_description(flags.description);
  if (flags.days) {
    request.mutable_expire_time()->set_seconds(TimeUtil::GetCurrentTime().seconds() +
                                               std::llround(*flags.days * 24 * 3600));
  }
  ASSIGN_OR_RETURN(const v1::CreateTokenResponse issued,
                   session.server().Call(&TokenStub::CreateToken, request));
  // The secret stands alone on standard output, for a script to take.
  if (session.format() == "json") {
    session.Print(issued, {});
  } else {
    fmt::print("{}\n", issued.secret());
  }
  Tell(fmt::format("This is token {}, with the role {} for {}. It is not shown again.",
                   issued.token().id(), flags.role,
                   flags.all_projects ? "all projects" : flags.parent));
  return absl::OkStatus();
}

absl::Status ManageTokens(Session& session, const TokenFlags& flags) {
  if (flags.id.has_value() != (flags.action == "revoke"))
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "only `token revoke` takes an id, and it needs one");
  if (flags.action == "create") return CreateToken(session, flags);
  ASSIGN_OR_RETURN(v1::Token token,
                   session.server().Call(&TokenStub::GetCaller, v1::GetCallerRequest()));
  const std::string parent =
      flags.parent.empty() && !flags.all_projects ? token.project() : flags.parent;
  if (flags.action == "list") {
    v1::ListTokensRequest request;
    request.set_parent(parent);
    ASSIGN_OR_RETURN(const v1::ListTokensResponse list,
                     session.server().CallForAllPages(&TokenStub::ListTokens, request));
    session.Print(list, {.tables = {TokenTable({list.tokens().begin(), list.tokens().end()})}});
    return absl::OkStatus();
  }
  if (flags.id) {
    v1::RevokeTokenRequest revoke;
    revoke.set_parent(parent);
    revoke.set_id(*flags.id);
    ASSIGN_OR_RETURN(token, session.server().Call(&TokenStub::RevokeToken, revoke));
  }
  session.Print(token,
                token.id() == 0
                    ? Report{{"The server has no tokens, so whoever reaches it may do everything."}}
                    : Report{.tables = {TokenTable({token})}});
  return absl::OkStatus();
}

}  // namespace

void AddTokenCommand(Commands& commands) {
  const auto token = commands.Add(
      "token", "Create, list or revoke tokens, or show the one in FABSCOPE_TOKEN",
      "create --role upload --project radar --description 'nightly farm' --days 365", ManageTokens);
  CLI::App& command = token.command;
  TokenFlags& flags = token.flags;
  command.add_option("ACTION", flags.action)
      ->type_name("")
      ->check(CLI::IsMember({"create", "list", "revoke", "show"}))
      ->required();
  // A leading zero would mean octal.
  command.add_option("ID", flags.id, "The token to revoke")
      ->type_name("")
      ->transform([](std::string id) { return id.erase(0, id.find_first_not_of('0')); });
  // A forgotten FABSCOPE_PROJECT must not hide a token that is to be revoked.
  CLI::Option* project = AddProjectOption(command, flags.parent)->required(false)->envname("");
  command
      .add_flag("--all-projects", flags.all_projects, "For every project, in place of --project")
      ->excludes(project);
  command.add_option("--role", flags.role, "What a new token may do")
      ->type_name("")
      ->check(CLI::IsMember({"read", "upload", "admin"}));
  command.add_option("--description", flags.description, "Who or what will hold it")->check(Utf8());
  command.add_option("--days", flags.days, "When it expires; by default never")
      ->type_name("N")
      ->check(CLI::Range(0.0, 1e5).description(""));
}

}  // namespace fabscope::cli
