#include "server/analysis/summary/work_tables.h"

#include <numeric>

#include <fmt/format.h>

#include "base/enum_words.h"
#include "present/figures.h"
#include "server/analysis/summary/cycle_columns.h"
#include "server/catalog/aie.h"
#include "server/catalog/catalog.h"

namespace fabscope {
namespace {

double ShareOfCycles(int64_t part, int64_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

std::string TileTextOf(const Core& core) { return TextOf(KeyOf(core.longest->tile())); }

}  // namespace

WorkTables::WorkTables(const Profile& profile)
    : profile_(profile),
      routes_(profile.array().graph()),
      steady_(catalog::MakeTraceTable(
          table_id::kTileSteady, {{column_id::kTile, "Tile"},
                                  {"startup_cycles", "Start-up", "cycles"},
                                  {"steady_cycles", "Steady", "cycles"},
                                  {"pause_cycles", "Pauses in it", "cycles"},
                                  {"end_cycles", "End", "cycles"},
                                  {column_id::kRoundIterations, "Iterations in a round"},
                                  {column_id::kRoundCycles, "Round", "cycles"},
                                  {column_id::kMeanPeriodCycles, "Mean period", "cycles"},
                                  {column_id::kSteadyLockStallPct, "Lock, with pauses", "%"}})),
      waits_(catalog::MakeTraceTable(table_id::kFifoWaits,
                                     {{column_id::kTile, "Tile"},
                                      {"fifo", "FIFO"},
                                      {"waits_for", "For"},
                                      {"far_end", "Far end"},
                                      {"steady_cycles", "Steady", "cycles"},
                                      {"pause_cycles", "Pauses in that", "cycles"},
                                      {column_id::kCount, "Count"},
                                      {"share_pct", "Share", "%"},
                                      {"startup_cycles", "Start-up", "cycles"},
                                      {"end_cycles", "End", "cycles"}})),
      functions_(catalog::MakeTraceTable(table_id::kTileFunctions,
                                         {{column_id::kTile, "Tile"},
                                          {column_id::kFunction, "Function"},
                                          {column_id::kCalls, "Calls"},
                                          {column_id::kP50Cycles, "Median", "cycles"},
                                          {"total_cycles", "Total", "cycles"},
                                          {column_id::kVectorPct, "Vector", "%"},
                                          {"vector_cycles", "Vector in a call", "cycles"}})) {
  for (const auto& [kind, activity] : kStallKinds)
    AddColumn(steady_, {WordOf(kind) + "_stall_pct", "Stalled on " + WordOf(kind), "%"});
  AddNote(steady_, "The shares of stalls are of the steady state without its pauses.");
  AddNote(waits_,
          "Stalls of 8 cycles or more. The share is of the steady state without its pauses.");
}

void WorkTables::Add(const Core& core, const CoreWork& work) {
  clock_ = core.longest->clock();
  AddSteadyRow(core, work);
  AddWaitRows(core, work);
  AddFunctionRows(core, work);
  if (work.iterations.starts.size() < kMaxStarts) return;
  for (v1::Table* table : {&steady_, &waits_, &functions_}) {
    AddCaveat(*table, v1::QUALITY_INCOMPLETE,
              fmt::format("A core's steady state is taken to end with its first {} iterations.",
                          Grouped(kMaxStarts)));
  }
}

void WorkTables::AddSteadyRow(const Core& core, const CoreWork& work) {
  if (work.steady_cycles() == 0 || (work.stalled_cycles.empty() && work.iterations.starts.empty()))
    return;
  const auto locks = work.stalled_cycles.find(v1::STALL_KIND_LOCK);
  std::vector<Cell> cells = {TileTextOf(core),
                             work.startup_cycles,
                             work.steady_cycles(),
                             work.paused_cycles,
                             work.end_cycles,
                             work.round_cycles ? Cell(work.round_length) : Cell(),
                             work.round_cycles,
                             work.mean_period_cycles,
                             locks == work.stalled_cycles.end()
                                 ? Cell()
                                 : Cell(ShareOfCycles(locks->second, work.steady_cycles()))};
  for (const auto& [kind, activity] : kStallKinds) cells.emplace_back(work.StalledPct(kind));
  AddRow(steady_, cells);
}

void WorkTables::AddWaitRows(const Core& core, const CoreWork& work) {
  std::vector<std::pair<int, PortWaits>> rows(work.waits.begin(), work.waits.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.steady; });
  for (const auto& [port, waits] : rows) {
    std::vector<Cell> cells = {TileTextOf(core), "unknown", "", ""};
    if (port != kUnknownPort) {
      const v1::GraphPort& own = routes_.graph().ports(port);
      cells = {TileTextOf(core), own.fifo(), own.output() ? "room" : "data",
               routes_.FarEndText(port)};
    } else {
      AddNote(waits_,
              "A wait is unknown where events were lost, where several FIFOs fit, or where the "
              "MLIR is of another build. Tracing the lock requests, event0() and event1() helps.");
    }
    cells.insert(cells.end(), {waits.steady, waits.paused, waits.count,
                               ShareOfCycles(waits.steady - waits.paused, work.working_cycles()),
                               waits.startup, waits.end});
    AddRow(waits_, cells);
  }
}

void WorkTables::AddFunctionRows(const Core& core, const CoreWork& work) {
  for (const FunctionTime& function : work.functions) {
    const std::vector<int64_t>& calls = function.cycles_of_calls;
    const int64_t total = std::reduce(calls.begin(), calls.end());
    const double vector =
        function.vector_cycles ? static_cast<double>(*function.vector_cycles) : NAN;
    AddRow(functions_,
           {TileTextOf(core), function.name, calls.size(), MiddleOf(calls), total,
            100 * vector / static_cast<double>(total), vector / static_cast<double>(calls.size())});
    AddNote(functions_, core.program != nullptr && !core.program->function_of_start().empty()
                            ? "Only functions that call event0() and event1() are timed."
                            : "Functions without a name are told apart by their lengths alone.");
  }
}

std::vector<v1::Table> WorkTables::Finish() && {
  if (steady_.rows().empty() && waits_.rows().empty()) return {};
  const v1::Clock& clock = profile_.clocks(clock_);
  AddTimesBesideCycles(clock, {"steady_cycles"}, steady_);
  AddTimesBesideCycles(clock, {"steady_cycles"}, waits_);
  AddTimesBesideCycles(clock, {column_id::kP50Cycles}, functions_);
  return {std::move(steady_), std::move(waits_), std::move(functions_)};
}

}  // namespace fabscope
