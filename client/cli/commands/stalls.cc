// `stalls` and `stall-list`.
#include <fmt/format.h>

#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/listing.h"
#include "client/cli/render/value_text.h"
#include "fabscope/v1/stall.grpc.pb.h"
#include "present/figures.h"

namespace fabscope::cli {
namespace {

using StallStub = v1::StallService::Stub;

struct StallsFlags {
  v1::GetStallReportRequest request;
  std::optional<int64_t> stall;
};

struct StallListFlags {
  v1::ListStallsRequest request;
  int limit = kDefaultLimit;
};

Report DiagnosisReport(const v1::Diagnosis& diagnosis) {
  Report report{{diagnosis.text()}};
  if (!diagnosis.fix().empty()) report.lines.push_back("Fix: " + diagnosis.fix());
  if (!diagnosis.culprits().empty())
    report.lines.push_back(fmt::format("Culprits: {}", fmt::join(diagnosis.culprits(), ", ")));
  if (!diagnosis.victims().empty())
    report.lines.push_back(fmt::format("Victims: {}", fmt::join(diagnosis.victims(), ", ")));
  report.lines.emplace_back();
  for (const std::string& fact : diagnosis.observed()) report.lines.push_back("Observed: " + fact);
  for (const std::string& guess : diagnosis.inferred()) report.lines.push_back("Note: " + guess);
  return report;
}

absl::Status ShowStalls(Session& session, const StallsFlags& flags) {
  if (flags.stall) {
    v1::ExplainStallRequest request;
    request.set_run(flags.request.run());
    request.set_id(*flags.stall);
    ASSIGN_OR_RETURN(const v1::Diagnosis diagnosis,
                     session.server().Call(&StallStub::ExplainStall, request));
    session.Print(diagnosis, DiagnosisReport(diagnosis));
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const v1::StallReport stalls,
                   session.server().Call(&StallStub::GetStallReport, flags.request));
  Report report = DiagnosisReport(stalls.diagnosis());
  for (const std::string& warning : stalls.warnings())
    report.lines.push_back("Warning: " + warning);
  report.tables = {stalls.tables().begin(), stalls.tables().end()};
  session.Print(stalls, report);
  return absl::OkStatus();
}

Report StallsReport(const v1::ListStallsResponse& list) {
  v1::Table table = MakeTable("stalls", "", v1::SOURCE_TRACE,
                              {{"id", "Id"},
                               {"tile", "Tile"},
                               {"kernel", "Kernel"},
                               {"kind", "Kind"},
                               {"start_cycles", "Start", "cycles"},
                               {"duration_cycles", "Duration", "cycles"},
                               {"place", "Port or buffer"},
                               {"related", "Related"},
                               {"remark", "Remark"}});
  for (const v1::Stall& stall : list.stalls()) {
    AddRow(table,
           {stall.id(), TileText(stall.tile()), stall.kernel(), WordOf(stall.kind()), stall.start(),
            stall.duration(), stall.place(), fmt::format("{}", fmt::join(stall.related(), " ")),
            stall.unfinished()   ? "unfinished"
            : stall.pulses() > 0 ? Counted(stall.pulses(), "pulse")
                                 : ""});
  }
  table.set_empty_reason("No traced stall matches.");
  if (list.has_delay()) table.add_caveats(list.delay_note());
  return Report::Of(std::move(table));
}

absl::Status ListStalls(Session& session, const StallListFlags& flags) {
  return PrintList(session, &StallStub::ListStalls, flags.request, flags.limit,
                   {&v1::ListStallsResponse::stalls_size, StallsReport});
}

void ParseTile(const std::string& text, v1::Tile& tile) {
  const std::vector<std::string_view> parts = Split(text, ',');
  const std::optional<int64_t> column = ParseInt(parts.front());
  const std::optional<int64_t> row = ParseInt(parts.back());
  if (parts.size() != 2 || !column || !row)
    throw CLI::ValidationError("--tile", "write it as COLUMN,ROW");
  tile.set_column(static_cast<int32_t>(std::clamp<int64_t>(*column, -1, 256)));
  tile.set_row(static_cast<int32_t>(std::clamp<int64_t>(*row, -1, 256)));
}

}  // namespace

void AddStallCommands(Commands& commands) {
  const auto stalls =
      commands.Add("stalls", "Show an AI Engine's stalls, and why it hangs or is slow",
                   "radar/latest --trigger iteration=90", ShowStalls);
  AddRunArgument(stalls.command, "RUN", *stalls.flags.request.mutable_run());
  AddWindowOptions(stalls.command, *stalls.flags.request.mutable_window());
  AddIntegerOption<int64_t>(stalls.command, "--explain", "Say what this one stall waited for",
                            [&stall = stalls.flags.stall](int64_t id) { stall = id; })
      ->excludes("--from", "--to", "--trigger", "--clock")
      ->type_name("ID");

  const auto list = commands.Add("stall-list", "List the stalls of AI Engine cores",
                                 "radar/latest --tile 24,0 --min-cycles 100", ListStalls);
  v1::ListStallsRequest& request = list.flags.request;
  AddRunArgument(list.command, "RUN", *request.mutable_run());
  AddWindowOptions(list.command, *request.mutable_window());
  AddTextOption(list.command, "--tile", "Only this tile's", [&request](const std::string& text) {
    ParseTile(text, *request.mutable_tile());
  })->type_name("COLUMN,ROW");
  AddEnumOption<v1::StallKind>(list.command, "--kind", "Only of this kind",
                               {"lock", "stream", "memory", "cascade"},
                               [&request](v1::StallKind kind) { request.set_kind(kind); });
  AddIntegerOption<int64_t>(list.command, "--min-cycles", "Only those at least this long",
                            [&request](int64_t cycles) { request.set_min_cycles(cycles); });
  AddLimitOption(list.command, list.flags.limit);
}

}  // namespace fabscope::cli
