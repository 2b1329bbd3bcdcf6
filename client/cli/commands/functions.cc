#include <fmt/format.h>

#include "base/text.h"
#include "client/cli/commands/commands.h"
#include "client/cli/listing.h"
#include "fabscope/v1/function.grpc.pb.h"
#include "present/figures.h"
#include "present/function_table.h"

namespace fabscope::cli {
namespace {

constexpr int kProfilesToDescribe = 8;

struct FunctionsFlags {
  std::string run;
  v1::FunctionQuery query;
  bool call_table = false;
  // Programs get the whole list, unless they ask for less.
  int limit = -1;
};

std::string ProfileLine(const v1::FunctionProfile& profile) {
  const std::string time = DurationText(profile.total_time(), profile.unit());
  const std::string functions = Counted(profile.function_count(), "function");
  if (!profile.has_samples()) {
    return fmt::format("Tile {}: {}, {} profiled of {} simulated", profile.name(), functions, time,
                       Grouped(profile.simulated_cycles()));
  }
  return fmt::format("{}: {}, {} in {} samples at {} Hz", profile.name(), functions, time,
                     Grouped(std::llround(profile.samples())),
                     Grouped(profile.samples_per_second()));
}

template <typename Response, typename TablesOf>
Report FunctionsReport(const Session& session, const FunctionsFlags& flags, const Response& list,
                       const TablesOf& tables_of) {
  Report report;
  for (const v1::FunctionProfile& profile : list.profiles()) {
    if (flags.query.profile().empty() ? list.profiles_size() <= kProfilesToDescribe
                                      : profile.name() == flags.query.profile())
      report.lines.push_back(ProfileLine(profile));
  }
  if (session.format() != "json") {
    for (v1::Table& table : tables_of(list)) {
      // Without a title, each row stays on one line.
      table.clear_title();
      report.tables.push_back(std::move(table));
    }
  }
  if (report.tables.empty()) report.lines.emplace_back("No function matches.");
  return report;
}

template <typename Request, typename Response, typename TablesOf>
absl::Status ShowList(Session& session, const FunctionsFlags& flags,
                      ListMethod<v1::FunctionService::Stub, Request, Response> method,
                      int (Response::*count_of)() const, const TablesOf& tables_of) {
  Request request;
  request.set_run(flags.run);
  *request.mutable_query() = flags.query;
  const int limit = flags.limit >= 0 ? flags.limit : session.is_for_people() ? kDefaultLimit : 0;
  // Only the first page has them.
  google::protobuf::RepeatedPtrField<v1::FunctionProfile> profiles;
  const auto report_of = [&](Response& list) {
    if (profiles.empty()) profiles = list.profiles();
    *list.mutable_profiles() = profiles;
    return FunctionsReport(session, flags, list, tables_of);
  };
  const auto has_one_profile = [](const Response& first) { return first.profiles_size() == 1; };
  return PrintList(session, method, request, limit, {count_of, report_of, has_one_profile});
}

absl::Status ShowFunctions(Session& session, const FunctionsFlags& flags) {
  if (!flags.call_table) {
    return ShowList(session, flags, &v1::FunctionService::Stub::ListFunctions,
                    &v1::ListFunctionsResponse::functions_size, FlatProfileTables);
  }
  return ShowList(session, flags, &v1::FunctionService::Stub::ListCalls,
                  &v1::ListCallsResponse::rows_size, [&](const v1::ListCallsResponse& list) {
                    return CallTables(list, session.format() == "table");
                  });
}

}  // namespace

void AddFunctionsCommand(Commands& commands) {
  const auto functions =
      commands.Add("functions", "Say which functions took the time, from gmon.out or aiesimulator",
                   "firmware/latest --calls --find fir --sort total", ShowFunctions);
  CLI::App& command = functions.command;
  v1::FunctionQuery& query = functions.flags.query;
  AddRunArgument(command, "RUN", functions.flags.run);
  command.add_flag("--calls", functions.flags.call_table,
                   "Show the call table: each function with its parents and children");
  AddRepeatedOption(command, "--find", "Only functions whose name or file has this; * is any text",
                    [&query](const std::string& pattern) { query.add_patterns(pattern); })
      ->type_name("PATTERN");
  AddTextOption(command, "--tile", "Only this core of an AI Engine", *query.mutable_profile())
      ->type_name("COLUMN,ROW");
  AddEnumOption<v1::FunctionOrder>(
      command, "--sort", "What to sort by; self by default",
      {"self", "total", "calls", "self_per_call", "total_per_call", "name"},
      [&query](v1::FunctionOrder order) { query.set_order(order); });
  command.add_flag_callback("--reverse", [&query] { query.set_reverse(true); }, "The least first");
  AddLimitOption(command, functions.flags.limit)
      ->default_str("")
      ->description(
          fmt::format("List at most so many; 0 lists all. By default {}, or all in JSON and CSV",
                      kDefaultLimit));
}

}  // namespace fabscope::cli
