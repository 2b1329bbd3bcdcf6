#include "server/analysis/summary/layer_tables.h"

#include <fmt/format.h>

#include "base/status.h"
#include "server/analysis/summary/cycle_columns.h"
#include "server/analysis/trace/cores.h"
#include "server/catalog/aie.h"
#include "server/catalog/catalog.h"
#include "server/model/diagnostic_kinds.h"

namespace fabscope {
namespace {

struct NamedCalls {
  NameId name = kNoName;
  NameId operation = kNoName;
  std::vector<int64_t> cycles;
  int64_t total = 0;
};

// The longest in all first.
absl::StatusOr<std::vector<NamedCalls>> CallsOf(const TraceReader& reader, const v1::Track& track,
                                                const Selection& selection) {
  std::map<NameId, NamedCalls> by_name;
  RETURN_IF_ERROR(ForSpansOf(reader, &track, selection, [&](const Span& span) {
    if (!selection.Has(span)) return;
    NamedCalls& calls =
        by_name.try_emplace(span.name, NamedCalls{span.name, span.detail}).first->second;
    calls.cycles.push_back(span.duration);
    calls.total += CyclesWithin(span, selection.start, selection.end);
  }));
  std::vector<NamedCalls> all;
  all.reserve(by_name.size());
  for (auto& [name, calls] : by_name) all.push_back(std::move(calls));
  std::ranges::stable_sort(all, std::greater(), &NamedCalls::total);
  return all;
}

v1::Table NewCallTable(std::string_view id, std::vector<ColumnSpec> columns) {
  columns.insert(columns.end(), {{column_id::kCalls, "Calls"},
                                 {"total_cycles", "Total", "cycles"},
                                 {column_id::kP50Cycles, "Median", "cycles"},
                                 {"min_cycles", "Min", "cycles"},
                                 {"max_cycles", "Max", "cycles"}});
  return catalog::MakeTraceTable(id, columns);
}

void AddCallRow(std::vector<Cell> cells, const NamedCalls& calls, v1::Table& table) {
  const auto [least, most] = std::ranges::minmax(calls.cycles);
  cells.insert(cells.end(),
               {calls.cycles.size(), calls.total, MiddleOf(calls.cycles), least, most});
  AddRow(table, cells);
}

}  // namespace

absl::Status AddLayerTables(const TraceReader& reader, const Selection& selection, Tables& tables) {
  const Profile& profile = reader.profile();
  v1::Table parts = NewCallTable(table_id::kInferences, {{column_id::kPart, "Part"}});
  v1::Table layers = NewCallTable(
      table_id::kLayers,
      {{column_id::kLayer, "Layer"}, {"operation", "Operation"}, {"share_pct", "Share", "%"}});
  ClockId clock = kHostClock;
  for (const v1::Track& track : profile.tracks()) {
    const bool has_layers = track.role() == v1::TRACK_ROLE_LAYER;
    if ((!has_layers && track.role() != v1::TRACK_ROLE_INFERENCE) || !selection.tracks[track.id()])
      continue;
    // Dispatches differ by what they hold, and a subgraph's start is part of its time.
    if (*track.path().rbegin() == "Dispatches" || *track.path().rbegin() == "Subgraph starts")
      continue;
    clock = track.clock();
    ASSIGN_OR_RETURN(const std::vector<NamedCalls> all, CallsOf(reader, track, selection));
    // The timeline may begin within an inference, so shares go by one call of each.
    double one_of_each = 0;
    for (const NamedCalls& calls : all) one_of_each += *MiddleOf(calls.cycles);
    for (const NamedCalls& calls : all) {
      const std::string& name = profile.names(calls.name);
      if (has_layers) {
        AddCallRow(
            {name, profile.names(calls.operation), 100 * *MiddleOf(calls.cycles) / one_of_each},
            calls, layers);
      } else {
        AddCallRow({name}, calls, parts);
      }
    }
  }
  std::stable_sort(layers.mutable_rows()->pointer_begin(), layers.mutable_rows()->pointer_end(),
                   [](const auto* a, const auto* b) {
                     return a->values(2).number_value() > b->values(2).number_value();
                   });
  AddNote(layers, "A share is of the sum of the medians.");
  for (const DiagnosticKind* kind : {&kShiftedNames, &kWrappedRing}) {
    if (const v1::Diagnostic* found = FindDiagnostic(profile, *kind))
      AddNote(layers, fmt::format("{}: {}.", found->file(), found->message()));
  }
  for (v1::Table* table : {&parts, &layers}) {
    if (table->rows().empty()) continue;
    AddTimesBesideCycles(profile.clocks(clock), {column_id::kP50Cycles}, *table);
    *tables.Add() = std::move(*table);
  }
  return absl::OkStatus();
}

}  // namespace fabscope
