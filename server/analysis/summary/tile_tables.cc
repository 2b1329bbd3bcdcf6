#include "server/analysis/summary/tile_tables.h"

#include "base/enum_words.h"
#include "base/status.h"
#include "present/figures.h"
#include "server/analysis/summary/cycle_columns.h"
#include "server/analysis/summary/work_tables.h"
#include "server/catalog/aie.h"
#include "server/catalog/catalog.h"

namespace fabscope {
namespace {

class TileTableMaker {
 public:
  TileTableMaker(const TraceReader& reader, const Selection& selection)
      : reader_(reader), selection_(selection) {}

  absl::Status AddTo(Tables& tables) {
    for (const v1::Track& track : reader_.profile().tracks()) {
      if (track.role() != v1::TRACK_ROLE_TILE_EVENT ||
          track.activity() == v1::ACTIVITY_LOCK_STATE || !selection_.tracks[track.id()])
        continue;
      if (!selection_.names.empty() && !IsNamed(track)) continue;
      ASSIGN_OR_RETURN(figures_[track.id()], FiguresOf(reader_, track, selection_));
    }
    WorkTables work(reader_.profile());
    ASSIGN_OR_RETURN(const v1::Table cores, CoreTable(work));
    std::vector<v1::Table> all = std::move(work).Finish();
    all.insert(all.begin(), cores);
    all.insert(all.end(), {StallTable(), EventTable()});
    for (v1::Table& table : all) {
      if (table.rows().empty()) continue;
      for (const auto& [id, figures] : figures_) {
        const std::string& loss = reader_.profile().tracks(id).loss();
        if (!loss.empty())
          AddCaveat(table, v1::QUALITY_INCOMPLETE, fmt::format("Incomplete: {}.", loss));
      }
      const v1::Environment& environment = reader_.profile().environment();
      if (environment.has_delay())
        AddCaveat(table, v1::QUALITY_INCOMPLETE, DelayNote(environment.delay()));
      *tables.Add() = std::move(table);
    }
    return absl::OkStatus();
  }

 private:
  // A track's spans are all named after it.
  bool IsNamed(const v1::Track& track) const {
    const auto& names = reader_.profile().names();
    const auto name = std::ranges::find(names, *track.path().rbegin());
    return name != names.end() && selection_.names[name - names.begin()];
  }

  static std::string TileOf(const v1::Track& track) {
    return track.has_tile() ? TextOf(KeyOf(track.tile())) : track.path(0);
  }

  // Null if it is not traced here.
  const EventFigures* FiguresFor(const v1::Track* track) const {
    const auto found = track == nullptr ? figures_.end() : figures_.find(track->id());
    return found == figures_.end() || found->second.traced == 0 ? nullptr : &found->second;
  }

  absl::StatusOr<v1::Table> CoreTable(WorkTables& work_tables) const {
    v1::Table table = catalog::MakeTraceTable(table_id::kTiles,
                                              {{column_id::kTile, "Tile"},
                                               {column_id::kKernel, "Kernel"},
                                               {column_id::kTracedCycles, "Traced", "cycles"},
                                               {column_id::kActiveCycles, "Active", "cycles"},
                                               {column_id::kIterations, "Iterations"},
                                               {column_id::kKernelCycles, "Kernel time", "cycles"},
                                               {column_id::kPeriodCycles, "Period", "cycles"}});
    for (const auto& [ending, unit] : {std::pair("pct", "%"), {"cycles", "cycles"}}) {
      for (const auto& [kind, activity] : kStallKinds)
        AddColumn(table, {fmt::format("{}_stall_{}", WordOf(kind), ending),
                          fmt::format("Stalled on {}", WordOf(kind)), unit});
    }
    AddColumn(table, {column_id::kVectorPct, "Vector", "%"});
    const std::map<TileKey, Core> cores = CoresOf(reader_.profile());
    for (const auto& [tile, core] : cores) {
      if (std::ranges::none_of(
              core.tracks, [&](const auto& entry) { return FiguresFor(entry.second) != nullptr; }))
        continue;
      ASSIGN_OR_RETURN(const Iterations iterations, IterationsOf(reader_, core, selection_));
      const EventFigures* active = FiguresFor(core.TrackOf(v1::ACTIVITY_ACTIVE));
      const bool are_too_many = iterations.starts.size() == kMaxStarts;
      std::vector<Cell> cells = {
          TextOf(tile),
          core.longest->kernel(),
          TracedCycles(*core.longest, selection_),
          active != nullptr ? Cell(active->cycles) : Cell(),
          iterations.starts.empty() || are_too_many ? Cell() : Cell(iterations.starts.size()),
          iterations.KernelCycles(),
          iterations.Period()};
      for (const bool as_share : {true, false}) {
        for (const auto& [kind, activity] : kStallKinds) {
          const EventFigures* stalls = FiguresFor(core.TrackOf(activity));
          cells.push_back(stalls == nullptr ? Cell()
                          : as_share        ? Cell(stalls->share_pct())
                                            : Cell(stalls->cycles));
          if (stalls == nullptr)
            AddNote(table, "A kind of stall without a figure was not traced, so it is unknown.");
        }
      }
      ASSIGN_OR_RETURN(const CoreWork work, WorkOf(reader_, core, selection_));
      work_tables.Add(core, work);
      cells.emplace_back(work.vector_pct);
      AddRow(table, cells);
      if (are_too_many)
        AddNote(table, fmt::format("Iterations are counted up to {}; a window counts those in it.",
                                   Grouped(kMaxStarts)));
      if (iterations.from_calls)
        AddNote(table, "Where a kernel has no event0(), its iterations are inferred from calls.");
    }
    if (!cores.empty()) {
      AddTimesBesideCycles(reader_.profile().clocks(cores.begin()->second.longest->clock()),
                           {column_id::kKernelCycles, column_id::kPeriodCycles}, table);
    }
    return table;
  }

  v1::Table StallTable() const {
    v1::Table table =
        catalog::MakeTraceTable(table_id::kTileStalls, {{column_id::kTile, "Tile"},
                                                        {column_id::kKernel, "Kernel"},
                                                        {column_id::kKind, "Kind"},
                                                        {"cycles", "Stalled", "cycles"},
                                                        {column_id::kStallPct, "Share", "%"},
                                                        {column_id::kCount, "Count"},
                                                        {"longest_cycles", "Longest", "cycles"}});
    for (const auto& [id, figures] : figures_) {
      const v1::Track& track = reader_.profile().tracks(id);
      const bool of_dma = track.activity() == v1::ACTIVITY_DMA_STALL;
      if ((!of_dma && StallKindOf(track) == v1::STALL_KIND_UNSPECIFIED) || figures.count == 0)
        continue;
      AddRow(table, {TileOf(track), of_dma ? "" : track.kernel(),
                     of_dma ? Lower(*track.path().rbegin()) : WordOf(StallKindOf(track)),
                     figures.cycles, figures.share_pct(), figures.count, figures.longest});
      if (of_dma)
        AddNote(table, "A DMA channel with nothing left to do stays stalled on its lock.");
    }
    return table;
  }

  v1::Table EventTable() const {
    v1::Table table = catalog::MakeTraceTable(table_id::kTileEvents,
                                              {{column_id::kTile, "Tile"},
                                               {"module", "Module"},
                                               {"event", "Event"},
                                               {column_id::kCount, "Count"},
                                               {"cycles", "Asserted", "cycles"},
                                               {"share_pct", "Share", "%"},
                                               {"unfinished_cycles", "Unfinished", "cycles"}});
    for (const auto& [id, figures] : figures_) {
      const v1::Track& track = reader_.profile().tracks(id);
      if (figures.count == 0) continue;
      AddRow(table, {TileOf(track), track.path_size() > 2 ? Lower(track.path(1)) : "",
                     *track.path().rbegin(), figures.count, figures.cycles, figures.share_pct(),
                     figures.unfinished});
    }
    return table;
  }

  const TraceReader& reader_;
  const Selection& selection_;
  std::map<TrackId, EventFigures> figures_;
};

}  // namespace

absl::Status AddTileTables(const TraceReader& reader, const Selection& selection, Tables& tables) {
  return TileTableMaker(reader, selection).AddTo(tables);
}

}  // namespace fabscope
