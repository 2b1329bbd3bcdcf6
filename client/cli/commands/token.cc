#include <google/protobuf/util/time_util.h>

#include "base/enum_words.h"
#include "base/paths.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/token.grpc.pb.h"

namespace fabscope::cli {
namespace {

using TokenStub = v1::TokenService::Stub;
using google::protobuf::util::TimeUtil;

// Whose tokens a command is about.
struct TokenScope {
  std::string parent;
  bool all_projects = false;
};

struct CreateTokenFlags {
  TokenScope scope;
  // Without its parent and its expiry.
  v1::CreateTokenRequest request;
  std::optional<double> days;
};

struct RevokeTokenFlags {
  TokenScope scope;
  int64_t id = 0;
  bool keep_made = false;
};

std::string MakerText(const v1::Token& token) {
  if (!token.has_maker_id()) return "unknown";
  return token.maker_id() == 0 ? "the server" : std::to_string(token.maker_id());
}

v1::Table TokenTable(const std::vector<v1::Token>& tokens) {
  v1::Table table = MakeTable("tokens", "", v1::SOURCE_UNSPECIFIED,
                              {{"id", "Id"},
                               {"role", "Role"},
                               {"project", "Project"},
                               {"state", "State"},
                               {"create_time", "Created"},
                               {"expire_time", "Expires"},
                               {"description", "Description"},
                               {"maker", "Made by"}});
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
                   token.description(), MakerText(token)});
  }
  table.set_empty_reason("There is no token.");
  return table;
}

absl::Status CreateToken(Session& session, const CreateTokenFlags& flags) {
  if (flags.scope.parent.empty() && !flags.scope.all_projects)
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "give the new token a --project, or --all-projects");
  v1::CreateTokenRequest request = flags.request;
  request.set_parent(flags.scope.parent);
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
                   issued.token().id(), WordOf(request.role()),
                   flags.scope.all_projects ? "all projects" : flags.scope.parent));
  return absl::OkStatus();
}

// By default the project of the caller's own token.
absl::StatusOr<std::string> ParentOf(Connection& server, const TokenScope& scope) {
  if (!scope.parent.empty() || scope.all_projects) return scope.parent;
  ASSIGN_OR_RETURN(const v1::Token caller,
                   server.Call(&TokenStub::GetCaller, v1::GetCallerRequest()));
  return caller.project();
}

absl::Status ListTokens(Session& session, const TokenScope& scope) {
  v1::ListTokensRequest request;
  ASSIGN_OR_RETURN(*request.mutable_parent(), ParentOf(session.server(), scope));
  ASSIGN_OR_RETURN(const v1::ListTokensResponse list,
                   session.server().CallForAllPages(&TokenStub::ListTokens, request));
  session.PrintTable(list, TokenTable({list.tokens().begin(), list.tokens().end()}));
  return absl::OkStatus();
}

absl::Status RevokeToken(Session& session, const RevokeTokenFlags& flags) {
  v1::RevokeTokenRequest request;
  request.set_id(flags.id);
  request.set_keep_made(flags.keep_made);
  ASSIGN_OR_RETURN(*request.mutable_parent(), ParentOf(session.server(), flags.scope));
  ASSIGN_OR_RETURN(const v1::Token token, session.server().Call(&TokenStub::RevokeToken, request));
  session.PrintTable(token, TokenTable({token}));
  const v1::Revocation& revocation = token.revocation();
  if (!revocation.also_revoked_ids().empty()) {
    Tell(fmt::format("The tokens that came from it are revoked too: {}.",
                     fmt::join(revocation.also_revoked_ids(), ", ")));
  }
  if (!revocation.maybe_made_ids().empty()) {
    Tell(
        fmt::format("It is unknown who made these tokens, and they stay valid: {}. Revoke any that "
                    "you cannot account for.",
                    fmt::join(revocation.maybe_made_ids(), ", ")));
  }
  return absl::OkStatus();
}

absl::Status ShowToken(Session& session, const v1::GetCallerRequest& request) {
  ASSIGN_OR_RETURN(const v1::Token token, session.server().Call(&TokenStub::GetCaller, request));
  session.Print(token, token.id() == 0 ? Report{{"The server has no tokens, so the account that "
                                                 "runs it, and root, may do everything."}}
                                       : Report{.tables = {TokenTable({token})}});
  return absl::OkStatus();
}

void AddTokenScopeOptions(CLI::App& command, TokenScope& scope) {
  // A forgotten FABSCOPE_PROJECT must not hide a token that is to be revoked.
  CLI::Option* project = AddProjectOption(command, scope.parent)->required(false)->envname("");
  command
      .add_flag("--all-projects", scope.all_projects, "For every project, in place of --project")
      ->excludes(project);
}

}  // namespace

void AddTokenCommands(Commands& commands) {
  Commands group =
      commands.AddGroup("token", "Create, list or revoke tokens, or show the one in FABSCOPE_TOKEN",
                        "list --project radar");

  const auto create = group.Add(
      "create", "Make a token, and print its secret once",
      "--role upload --project radar --description 'nightly farm' --expire-days 365", CreateToken);
  v1::CreateTokenRequest& request = create.flags.request;
  AddTokenScopeOptions(create.command, create.flags.scope);
  AddEnumOption<v1::Role>(create.command, "--role", "What it may do", {"read", "upload", "admin"},
                          [&request](v1::Role role) { request.set_role(role); })
      ->required();
  AddTextOption(create.command, "--description", "Who or what will hold it",
                *request.mutable_description());
  create.command
      .add_option("--expire-days", create.flags.days,
                  "It expires after so many days; by default never")
      ->type_name("N")
      ->check(CLI::Range(0.0, 1e5).description(""));

  const auto list =
      group.Add("list", "List the tokens that you manage", "--project radar", ListTokens);
  AddTokenScopeOptions(list.command, list.flags);

  const auto revoke = group.Add(
      "revoke", "End a token and those that it made, from the next call on", "7", RevokeToken);
  AddIntegerOption<int64_t>(revoke.command, "ID", "As `fabscope token list` prints it",
                            [&flags = revoke.flags](int64_t id) { flags.id = id; })
      ->type_name("")
      ->required();
  revoke.command.add_flag("--keep-made", revoke.flags.keep_made,
                          "Leave the tokens that it made valid; not for one that has leaked");
  AddTokenScopeOptions(revoke.command, revoke.flags.scope);

  group.Add("show", "Describe the token in FABSCOPE_TOKEN", "", ShowToken);
}

}  // namespace fabscope::cli
