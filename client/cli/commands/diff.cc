// `diff` and `pairs`.
#include "base/enum_words.h"
#include "client/cli/commands/commands.h"
#include "client/cli/listing.h"
#include "client/cli/render/diff_report.h"
#include "fabscope/v1/diff.grpc.pb.h"
#include "present/time_columns.h"

namespace fabscope::cli {
namespace {

constexpr int kRowsForPeople = 12;
constexpr int kRowsForPrograms = 1000;

struct DiffFlags {
  v1::CompareRunsRequest request;
  std::vector<std::string> tables;
};

struct PairsFlags {
  v1::ListSpanPairsRequest request;
  int limit = kDefaultLimit;
};

absl::Status ShowDiff(Session& session, const DiffFlags& flags) {
  const bool for_people = session.is_for_people();
  v1::CompareRunsRequest request = flags.request;
  if (request.top_count() == 0)
    request.set_top_count(for_people ? kRowsForPeople : kRowsForPrograms);
  ASSIGN_OR_RETURN(v1::Diff diff,
                   session.server().Call(&v1::DiffService::Stub::CompareRuns, request));
  Report report = DiffReport(diff, for_people, request.top_count());
  const auto is_unwanted = [&](const v1::Table& table) {
    return !flags.tables.empty() && std::ranges::count(flags.tables, table.id()) == 0;
  };
  std::erase_if(report.tables, is_unwanted);
  auto& tables = *diff.mutable_tables();
  tables.erase(std::remove_if(tables.begin(), tables.end(), is_unwanted), tables.end());
  report.NoteUnderCutTables("A higher --top shows more rows.");
  session.Print(diff, report);
  return absl::OkStatus();
}

v1::Table PairTable(const v1::ListSpanPairsResponse& list, v1::TimeUnit unit) {
  const TimeColumns time(unit);
  v1::Table table = MakeTable("pairs", "", v1::SOURCE_TRACE,
                              {{"match", "Track match"}, {"kind", "Kind"}, {"name", "Name"}});
  for (const std::string side : {"Base", "Candidate"}) {
    AddColumn(table, {Lower(side) + "_id", side + " id"});
    time.Add(table, Lower(side) + "_start", side + " start");
    time.Add(table, Lower(side) + "_duration", side + " duration");
  }
  AddColumn(table, {"remark", "Remark"});
  for (const v1::SpanPair& pair : list.pairs()) {
    if (pair.unit() != unit) continue;
    std::vector<Cell> cells = {pair.match(), WordOf(pair.kind()),
                               (pair.has_candidate() ? pair.candidate() : pair.base()).name()};
    for (const auto& [is_there, span] :
         {std::pair(pair.has_base(), &pair.base()), {pair.has_candidate(), &pair.candidate()}}) {
      if (is_there)
        cells.insert(cells.end(), {span->id(), time.Of(span->start()), time.Of(span->duration())});
      if (!is_there) cells.resize(cells.size() + 3);
    }
    cells.emplace_back(pair.unplaced() ? "unplaced" : "");
    AddRow(table, cells);
  }
  table.set_empty_reason("No pair matches.");
  return table;
}

Report PairsReport(const v1::ListSpanPairsResponse& list) {
  Report report;
  for (const v1::TimeUnit unit : {v1::TIME_UNIT_CYCLES, v1::TIME_UNIT_NANOSECONDS}) {
    const bool is_used = std::ranges::count(list.pairs(), unit, &v1::SpanPair::unit) > 0 ||
                         (list.pairs().empty() && unit != v1::TIME_UNIT_CYCLES);
    if (is_used) report.tables.push_back(PairTable(list, unit));
  }
  return report;
}

absl::Status ListPairs(Session& session, const PairsFlags& flags) {
  using List = v1::ListSpanPairsResponse;
  const auto report_of = [&](const List& list) {
    return session.format() == "json" ? Report() : PairsReport(list);
  };
  return PrintList(session, &v1::DiffService::Stub::ListSpanPairs, flags.request, flags.limit,
                   {&List::pairs_size, report_of, std::not_fn(&List::mixes_units)});
}

void ParseRename(const std::string& text, v1::Comparison& comparison) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw CLI::ValidationError("--map", "write it as OLD=NEW");
  if (!comparison.mutable_renames()
           ->insert({text.substr(0, equals), text.substr(equals + 1)})
           .second) {
    throw CLI::ValidationError("--map", "give each OLD name only once");
  }
}

void ParseAnchor(const std::string& text, v1::Anchor& anchor) {
  const size_t mark = text.rfind('#');
  const std::optional<int64_t> occurrence =
      mark == std::string::npos ? std::nullopt : ParseInt(text.substr(mark + 1));
  anchor.set_name(occurrence ? text.substr(0, mark) : text);
  anchor.set_occurrence(
      static_cast<int32_t>(std::clamp<int64_t>(occurrence.value_or(1), -1, INT32_MAX)));
}

void AddComparisonOptions(CLI::App& command, v1::Comparison& comparison) {
  AddRunArgument(command, "BASE", *comparison.mutable_base());
  AddRunArgument(command, "CANDIDATE", *comparison.mutable_candidate());
  AddWindowOptions(command, *comparison.mutable_window());
  AddFilterOptions(command, *comparison.mutable_filter());
  AddRepeatedOption(command, "--map", "The candidate's name for a kernel, span or track label",
                    [&comparison](const std::string& text) { ParseRename(text, comparison); })
      ->type_name("OLD=NEW");
  CLI::Option* offset = AddTimeOption(
      command, "--offset", "Subtract this from the candidate's times, rather than finding it",
      [&comparison](const Time& time) {
        comparison.set_offset(time.ticks);
        comparison.set_offset_unit(time.unit);
      });
  AddTextOption(
      command, "--anchor",
      "Lay the runs over each other at the first span of this name, or the Nth",
      [&comparison](const std::string& text) { ParseAnchor(text, *comparison.mutable_anchor()); })
      ->type_name("NAME[#N]")
      ->excludes(offset);
}

}  // namespace

void AddDiffCommands(Commands& commands) {
  const auto diff = commands.Add("diff", "Say what changed between two runs",
                                 "radar/nightly-411 radar/latest --format markdown", ShowDiff);
  AddComparisonOptions(diff.command, *diff.flags.request.mutable_comparison());
  AddIntegerOption<int>(
      diff.command, "--top", "Rows in each long table",
      [&request = diff.flags.request](int count) { request.set_top_count(count); });
  AddRepeatedOption(diff.command, "--table", "Only this table",
                    [&tables = diff.flags.tables](const std::string& id) { tables.push_back(id); })
      ->type_name("")
      ->check(CLI::IsMember({"tiles", "wall_time", "active_window", "critical_path", "names",
                             "names_cycles", "flat_profile", "flat_profile_cycles",
                             "host_transfers", "metrics", "loops", "environment", "tracks"}));

  const auto pairs =
      commands.Add("pairs", "List a diff's matched, added and removed spans",
                   "radar/nightly-411 radar/latest --kind added --track Kernel", ListPairs);
  v1::ListSpanPairsRequest& request = pairs.flags.request;
  AddComparisonOptions(pairs.command, *request.mutable_comparison());
  AddRepeatedOption(
      pairs.command, "--kind", "Only pairs of this kind",
      [&request](const std::string& word) { request.add_kinds(EnumOfWord<v1::PairKind>(word)); })
      ->type_name("")
      ->check(CLI::IsMember({"matched", "added", "removed"}));
  AddLimitOption(pairs.command, pairs.flags.limit);
}

}  // namespace fabscope::cli
