#include <fmt/format.h>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/run.grpc.pb.h"

namespace fabscope::cli {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

v1::Table FactTable(std::string_view id, std::string_view title, const Facts& facts) {
  v1::Table table = MakeTable(id, title, v1::SOURCE_UNSPECIFIED, {{"key"}, {"value"}});
  for (const auto& [key, value] : facts) {
    if (!value.empty()) AddRow(table, {key, value});
  }
  return table;
}

v1::Table RunFacts(const v1::Run& run) {
  const v1::Environment& environment = run.environment();
  return FactTable(
      "run", run.name(),
      {{"Link", run.link()},
       {"Status", WordOf(run.status())},
       {"Test", run.test()},
       {"Order", std::to_string(run.order())},
       {"Commit", run.commit()},
       {"Subject", run.git().subject()},
       {"Committed", run.git().has_time() ? TimeText(run.git().time()) : ""},
       {"Commit link", run.commit_url()},
       {"Branch", run.branch()},
       {"Job", run.job_url()},
       {"Marks", MarksOf(run)},
       {"Copy of", run.copy_of().empty() ? "" : ShortRunName(run.copy_of())},
       {"Outdated", run.outdated()
                        ? "yes: its figures may lack a correction; see `fabscope refresh-status`"
                        : ""},
       {"Note", run.note()},
       {"Labels", JoinedPairs(run.labels())},
       {"Uploaded", TimeText(run.create_time())},
       {"Started", environment.has_start_time() ? TimeText(environment.start_time()) : ""},
       {"Application", environment.application()},
       {"Platform", run.platform()},
       {"Target", WordOf(run.target())},
       {"Devices", fmt::format("{}", fmt::join(environment.devices(), ", "))},
       {"Kernels", fmt::format("{}", fmt::join(environment.kernels(), ", "))},
       {"Tools", environment.tool_version()},
       {"XRT", environment.xrt_version()},
       {"xrt.ini", JoinedPairs(environment.requested_settings())},
       {"Spans", std::to_string(run.span_count())}});
}

v1::Table BuildFacts(const v1::Build& build) {
  Facts facts = {{"Tools", build.tool_version()},
                 {"Platform", build.platform()},
                 {"UUID", build.uuid()},
                 {"Link id", build.link_id()},
                 {"Command", build.command_line()}};
  for (const v1::BuildStep& step : build.steps()) {
    facts.emplace_back("Step " + step.name(),
                       step.has_duration_ms()
                           ? fmt::format("{}, {:.1f} s", step.state(), step.duration_ms() / 1000)
                           : "never finished");
  }
  return FactTable("build", "Build of " + build.xclbin(), facts);
}

v1::Table FileTable(const v1::Run& run) {
  v1::Table table =
      MakeTable("files", "Files", v1::SOURCE_UNSPECIFIED,
                {{"path", "Path"}, {"size_bytes", "Bytes"}, {"format", "Format"}, {"use", "Use"}});
  for (const v1::RunFile& file : run.files())
    AddRow(table, {file.path(), file.size_bytes(), file.format(), WordOf(file.use())});
  return table;
}

v1::Table DiagnosticTable(const v1::Run& run) {
  v1::Table table = MakeTable("diagnostics", "Diagnostics", v1::SOURCE_UNSPECIFIED,
                              {{"severity", "Severity"},
                               {"code", "Code"},
                               {"count", "Count"},
                               {"place", "First at"},
                               {"message", "Message"}});
  for (const v1::Diagnostic& found : run.diagnostics()) {
    AddRow(table, {WordOf(found.severity()), found.code(), found.count(), PlaceText(found),
                   found.message()});
  }
  return table;
}

absl::Status Show(Session& session, const v1::GetRunRequest& request) {
  ASSIGN_OR_RETURN(const v1::Run run,
                   session.server().Call(&v1::RunService::Stub::GetRun, request));
  Report report{.tables = {RunFacts(run), FileTable(run), DiagnosticTable(run)}};
  Facts reviews;
  for (const v1::ReviewRecord& record : run.reviews())
    reviews.emplace_back(std::to_string(record.number()), ReviewText(record));
  report.tables.push_back(FactTable("reviews", "Reviews", reviews));
  for (const v1::Build& build : run.environment().builds())
    report.tables.push_back(BuildFacts(build));
  std::erase_if(report.tables, [](const v1::Table& table) { return table.rows().empty(); });
  session.Print(run, report);
  return absl::OkStatus();
}

}  // namespace

void AddShowCommand(Commands& commands) {
  const auto show = commands.Add("show", "Describe a run: its details, files and diagnostics",
                                 "radar/latest", Show);
  AddRunArgument(show.command, "RUN", *show.flags.mutable_name());
}

}  // namespace fabscope::cli
