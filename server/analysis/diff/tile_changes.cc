#include "server/analysis/diff/tile_changes.h"

#include <fmt/format.h>

#include "base/enum_words.h"
#include "server/analysis/diff/phrases.h"
#include "server/analysis/trace/cores.h"
#include "server/catalog/aie.h"
#include "server/model/tile_group.h"

namespace fabscope::diff {
namespace {

constexpr double kStallPoints = 5;
constexpr double kUnevenRatio = 1.1;
constexpr size_t kMaxTileFindings = 3;

std::optional<WeighedFinding> JudgeTile(const TileChange& tile) {
  const std::string name = tile.kernel.empty()
                               ? "Tile " + tile.tile
                               : fmt::format("{} on tile {}", tile.kernel, tile.tile);
  std::vector<std::string> clauses;
  if (tile.kernel_time.changed)
    clauses.push_back(fmt::format("takes {} from event0 to event1 ({})",
                                  HowMuchLonger(tile.kernel_time),
                                  FromTo(tile.kernel_time, v1::TIME_UNIT_CYCLES)));
  if (tile.period.changed)
    clauses.push_back(fmt::format("takes {} from one iteration to the next ({})",
                                  HowMuchLonger(tile.period),
                                  FromTo(tile.period, v1::TIME_UNIT_CYCLES)));
  // A faster kernel is no gain if its iterations come more slowly.
  const bool has_slowed = tile.period.changed && tile.period.difference() > 0;
  const bool kernel_leads =
      tile.kernel_time.changed && (!has_slowed || tile.kernel_time.difference() > 0);
  Change lead = kernel_leads ? tile.kernel_time : tile.period;
  for (const auto& [function, time] : tile.functions) {
    if (!time.changed || tile.functions.size() == 1) continue;
    clauses.push_back(fmt::format("takes {} in {} ({})", HowMuchLonger(time), function,
                                  FromTo(time, v1::TIME_UNIT_CYCLES)));
    if (!lead.changed) lead = time;
  }
  if (tile.vector_share.changed)
    clauses.push_back(
        fmt::format("does vector arithmetic in {:.0f} % of its kernel's cycles instead of {:.0f} %",
                    tile.vector_share.values[kCandidate], tile.vector_share.values[kBase]));
  for (size_t i = 0;
       (!lead.changed || (has_slowed && !kernel_leads)) && i < tile.stall_shares.size(); ++i) {
    const Change& share = tile.stall_shares[i];
    if (share.changed)
      clauses.push_back(
          fmt::format("is stalled on {} {:.1f} % of its steady state instead of {:.1f} %",
                      WordOf(kStallKinds[i].first), share.values[kCandidate], share.values[kBase]));
  }
  if (clauses.empty()) return std::nullopt;
  return WeighedFinding{
      MakeFinding("tile", tile.tile, lead.changed ? EffectOfTime(lead) : v1::EFFECT_NEUTRAL,
                  fmt::format("{} {}.", name, fmt::join(clauses, ", and "))),
      lead.changed ? std::abs(lead.difference()) : 0};
}

struct TileRows {
  // NaN if the run has no such figure.
  double Whole(std::string_view column) const {
    return whole ? whole->Number(column).value_or(NAN) : NAN;
  }
  double Steady(std::string_view column) const {
    return steady ? steady->Number(column).value_or(NAN) : NAN;
  }

  std::optional<RowView> whole;
  std::optional<RowView> steady;
  std::map<std::string, double> functions;
};

// By the candidate's names.
std::map<std::string, TileRows> RowsByTile(const DiffPlan& plan, Side side, const Tables& traced) {
  std::map<std::string, TileRows> tiles;
  const auto rows_of = [&](const RowView& row) -> TileRows& {
    return tiles[std::string(plan.vocabulary.Common(side, TileGroup(row.Text(column_id::kTile))))];
  };
  for (const RowView row : RowsOf(traced, table_id::kTiles)) rows_of(row).whole = row;
  for (const RowView row : RowsOf(traced, table_id::kTileSteady)) rows_of(row).steady = row;
  for (const RowView row : RowsOf(traced, table_id::kTileFunctions))
    rows_of(row).functions[row.Text(column_id::kFunction)] =
        row.Number(column_id::kP50Cycles).value_or(NAN);
  return tiles;
}

TileChange CompareTile(const TileRows& base, const TileRows& candidate) {
  const auto whole = [&](std::string_view column) {
    return Both<double>{base.Whole(column), candidate.Whole(column)};
  };
  const auto steady = [&](std::string_view column) {
    return Both<double>{base.Steady(column), candidate.Steady(column)};
  };
  // Where kernels take turns, the median period is that of only one of them.
  const Both<double> rounds = steady(column_id::kRoundIterations);
  Both<double> period = whole(column_id::kPeriodCycles);
  if (rounds[kBase] > 1 && rounds[kBase] == rounds[kCandidate]) {
    for (const Side side : kSides)
      period[side] = steady(column_id::kRoundCycles)[side] / rounds[side];
  }
  // Waits that come in bursts leave the median as it is.
  const Both<double> mean = steady(column_id::kMeanPeriodCycles);
  const bool is_uneven = std::ranges::any_of(
      kSides, [&](Side side) { return mean[side] > kUnevenRatio * period[side]; });
  if (is_uneven) period = mean;
  TileChange tile{.kernel_time = Change::OfFigure(whole(column_id::kKernelCycles), kSupportedRatio),
                  .period = Change::OfFigure(period, kSupportedRatio),
                  .vector_share = Change::OfFigure(whole(column_id::kVectorPct), 1, kStallPoints)};
  for (const auto& [kind, activity] : kStallKinds)
    tile.stall_shares.push_back(
        Change::OfFigure(steady(WordOf(kind) + "_stall_pct"), 1, kStallPoints));
  for (const auto& [name, cycles] : candidate.functions) {
    if (base.functions.contains(name))
      tile.functions[name] = Change::OfFigure({base.functions.at(name), cycles}, kSupportedRatio);
  }
  return tile;
}

}  // namespace

std::vector<TileChange> CompareTiles(const DiffPlan& plan, const Both<Tables>& traced) {
  Both<std::map<std::string, TileRows>> rows;
  for (const Side side : kSides) rows[side] = RowsByTile(plan, side, traced[side]);
  std::vector<TileChange> tiles;
  for (const RowView row : RowsOf(traced[kCandidate], table_id::kTiles)) {
    const std::string key = TileGroup(row.Text(column_id::kTile));
    if (!rows[kBase].contains(key)) continue;
    TileChange& tile =
        tiles.emplace_back(CompareTile(rows[kBase].at(key), rows[kCandidate].at(key)));
    tile.tile = row.Text(column_id::kTile);
    tile.kernel = row.Text(column_id::kKernel);
  }
  return tiles;
}

std::vector<v1::Finding> JudgeTiles(const Evidence& evidence) {
  std::vector<v1::Finding> findings;
  const Both<v1::Diagnosis>& ends = evidence.diagnoses;
  for (const Side side : kSides) {
    if (!ends[side].hung()) continue;
    const bool both = ends[OtherSide(side)].hung();
    const v1::Effect effect = both            ? v1::EFFECT_NEUTRAL
                              : side == kBase ? v1::EFFECT_IMPROVEMENT
                                              : v1::EFFECT_REGRESSION;
    findings.push_back(MakeFinding("hang", "", effect,
                                   fmt::format("{} {} hangs. {}", both ? "The" : "Only the",
                                               NameOf(side), ends[side].text())));
  }
  std::vector<WeighedFinding> changed;
  for (const TileChange& tile : evidence.tiles) {
    if (std::optional<WeighedFinding> found = JudgeTile(tile)) changed.push_back(*std::move(found));
  }
  std::ranges::stable_sort(changed, std::greater(), &WeighedFinding::weight);
  for (size_t i = 0; i < std::min(changed.size(), kMaxTileFindings); ++i)
    findings.push_back(changed[i].finding);
  if (changed.empty() && !evidence.tiles.empty()) {
    findings.push_back(MakeFinding("tile", "", v1::EFFECT_UNCHANGED,
                                   "No change in any tile's kernel time, period or stalls."));
  }
  return findings;
}

}  // namespace fabscope::diff
