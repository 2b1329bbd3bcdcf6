#include "present/function_table.h"

#include <functional>
#include <map>

#include <fmt/core.h>

#include "base/enum_words.h"
#include "base/paths.h"
#include "present/time_columns.h"

namespace fabscope {
namespace {

using Profiles = google::protobuf::RepeatedPtrField<v1::FunctionProfile>;

// One table for each unit, begun when its first row comes.
class TablesByUnit {
 public:
  TablesByUnit(const Profiles& profiles, std::function<v1::Table(v1::TimeUnit)> begin)
      : begin_(std::move(begin)) {
    for (const v1::FunctionProfile& profile : profiles) profiles_[profile.name()] = &profile;
  }

  v1::TimeUnit UnitOf(const std::string& profile) const { return profiles_.at(profile)->unit(); }

  // Puts the profile's name first, where there is a choice.
  void Add(const std::string& profile, std::vector<Cell> cells) {
    const v1::FunctionProfile& about = *profiles_.at(profile);
    if (!tables_.contains(about.unit())) tables_[about.unit()] = begin_(about.unit());
    v1::Table& table = tables_[about.unit()];
    cells.insert(cells.begin(), profiles_.size() > 1 ? profile : "");
    AddRow(table, cells);
    if (std::exchange(last_, &about) == &about) return;
    for (const std::string& caveat : about.caveats()) AddCaveat(table, about.quality(), caveat);
    for (const std::string& note : about.notes()) AddNote(table, note);
  }

  Tables Take() && {
    Tables tables;
    for (auto& [unit, table] : tables_) {
      if (unit == v1::TIME_UNIT_CYCLES) table.set_id(table.id() + "_cycles");
      *tables.Add() = std::move(table);
    }
    return tables;
  }

 private:
  std::function<v1::Table(v1::TimeUnit)> begin_;
  std::map<std::string, const v1::FunctionProfile*> profiles_;
  std::map<v1::TimeUnit, v1::Table> tables_;
  const v1::FunctionProfile* last_ = nullptr;
};

template <typename Number>
double OrUnknown(bool is_known, Number number) {
  return is_known ? static_cast<double>(number) : NAN;
}

std::string CycleMark(int32_t cycle) { return cycle > 0 ? std::to_string(cycle) : ""; }

// The name comes late, as it can be far longer than the rest together.
v1::Table BeginFlatProfile(v1::TimeUnit unit) {
  v1::Table table = MakeTable("flat_profile", "Flat profile", v1::SOURCE_UNSPECIFIED,
                              {{"profile", "Profile"}, {"self_pct", "Self", "%"}});
  const TimeColumns time(unit);
  time.Add(table, "self", "Self");
  time.Add(table, "total", "Total");
  AddColumn(table, {"calls", "Calls"});
  const std::string small = unit == v1::TIME_UNIT_CYCLES ? "cycles" : "us";
  AddColumn(table, {"self_per_call_" + small, "Self per call", small});
  AddColumn(table, {"total_per_call_" + small, "Total per call", small});
  AddColumn(table, {"cycle", "Cycle"});
  AddColumn(table, {"source", "Source"});
  AddColumn(table, {"function", "Function"});
  return table;
}

v1::Table BeginCallTable(v1::TimeUnit unit) {
  v1::Table table =
      MakeTable("call_table", "Call table", v1::SOURCE_UNSPECIFIED,
                {{"profile", "Profile"}, {"relation", "Relation"}, {"total_pct", "Total", "%"}});
  const TimeColumns time(unit);
  time.Add(table, "self", "Self");
  time.Add(table, "children", "Children");
  for (const ColumnSpec& column : {ColumnSpec{"calls", "Calls"},
                                   {"callee_calls", "Of all"},
                                   {"recursive_calls", "Recursive"},
                                   {"cycle", "Cycle"},
                                   {"function", "Function"}})
    AddColumn(table, column);
  return table;
}

}  // namespace

Tables FlatProfileTables(const v1::ListFunctionsResponse& list) {
  TablesByUnit tables(list.profiles(), BeginFlatProfile);
  for (const v1::Function& row : list.functions()) {
    const v1::TimeUnit unit = tables.UnitOf(row.profile());
    const TimeColumns time(unit);
    const double small = unit == v1::TIME_UNIT_CYCLES ? 1 : 1000;
    tables.Add(
        row.profile(),
        {OrUnknown(row.has_self_pct(), row.self_pct()),
         time.Of(OrUnknown(row.has_self_time(), row.self_time())),
         time.Of(OrUnknown(row.has_total_time(), row.total_time())),
         OrUnknown(row.has_calls(), row.calls()),
         OrUnknown(row.has_self_time_per_call(), row.self_time_per_call() / small),
         OrUnknown(row.has_total_time_per_call(), row.total_time_per_call() / small),
         CycleMark(row.cycle()),
         row.line() > 0 ? fmt::format("{}:{}", BaseName(row.file()), row.line()) : row.file(),
         row.name()});
  }
  return std::move(tables).Take();
}

Tables CallTables(const v1::ListCallsResponse& list, bool indent) {
  TablesByUnit tables(list.profiles(), BeginCallTable);
  for (const v1::CallRow& row : list.rows()) {
    const TimeColumns time(tables.UnitOf(row.profile()));
    const bool stands_back = indent && row.relation() != v1::RELATION_SELF;
    tables.Add(row.profile(), {(stands_back ? "  " : "") + WordOf(row.relation()),
                               OrUnknown(row.has_total_pct(), row.total_pct()),
                               time.Of(OrUnknown(row.has_self_time(), row.self_time())),
                               time.Of(OrUnknown(row.has_child_time(), row.child_time())),
                               OrUnknown(row.has_calls(), row.calls()),
                               OrUnknown(row.has_callee_calls(), row.callee_calls()),
                               OrUnknown(row.recursive_calls() > 0, row.recursive_calls()),
                               CycleMark(row.cycle()), (stands_back ? "  " : "") + row.name()});
  }
  return std::move(tables).Take();
}

}  // namespace fabscope
