#include <iostream>
#include <sstream>

#include "client/cli/commands/commands.h"
#include "fabscope/v1/query.grpc.pb.h"

namespace fabscope::cli {
namespace {

absl::Status AskSql(Session& session, const v1::QueryRunRequest& flags) {
  v1::QueryRunRequest request = flags;
  if (request.sql() == "-") request.set_sql((std::ostringstream() << std::cin.rdbuf()).str());
  if (!IsText(request.sql()))
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "the query is not UTF-8 text; convert it");
  ASSIGN_OR_RETURN(const v1::QueryResult result,
                   session.server().Call(&v1::QueryService::Stub::QueryRun, request));
  session.PrintTable(result, result.table());
  return absl::OkStatus();
}

}  // namespace

void AddSqlCommand(Commands& commands) {
  const auto sql = commands.Add(
      "sql", "Ask about a run's spans and tables in SQL",
      "radar/latest 'SELECT direction, sum(bytes) FROM transfers GROUP BY direction'", AskSql);
  AddRunArgument(sql.command, "RUN", *sql.flags.mutable_run());
  AddTextOption(sql.command, "QUERY",
                "One SELECT statement of SQLite; - reads it from standard input",
                *sql.flags.mutable_sql())
      ->required();
}

}  // namespace fabscope::cli
