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
  const Change& lead = tile.kernel_time.changed ? tile.kernel_time : tile.period;
  for (size_t i = 0; !lead.changed && i < tile.stall_shares.size(); ++i) {
    const Change& share = tile.stall_shares[i];
    if (share.changed)
      clauses.push_back(fmt::format("is stalled on {} {:.1f} % of the time instead of {:.1f} %",
                                    WordOf(kStallKinds[i].first), share.values[kCandidate],
                                    share.values[kBase]));
  }
  if (clauses.empty()) return std::nullopt;
  return WeighedFinding{
      MakeFinding("tile", tile.tile, lead.changed ? EffectOfTime(lead) : v1::EFFECT_NEUTRAL,
                  fmt::format("{} {}.", name, fmt::join(clauses, ", and "))),
      lead.changed ? std::abs(lead.difference()) : 0};
}

}  // namespace

std::vector<TileChange> CompareTiles(const DiffPlan& plan, const Both<Tables>& traced) {
  std::map<std::string, RowView> of_base;
  for (const RowView row : RowsOf(traced[kBase], table_id::kTiles))
    of_base.emplace(plan.vocabulary.Common(kBase, TileGroup(row.Text(column_id::kTile))), row);
  std::vector<TileChange> tiles;
  for (const RowView row : RowsOf(traced[kCandidate], table_id::kTiles)) {
    const auto base = of_base.find(TileGroup(row.Text(column_id::kTile)));
    if (base == of_base.end()) continue;
    const auto both = [&](const std::string& column) {
      return Both<double>{base->second.Number(column).value_or(NAN),
                          row.Number(column).value_or(NAN)};
    };
    TileChange& tile =
        tiles.emplace_back(TileChange{row.Text(column_id::kTile), row.Text(column_id::kKernel),
                                      Change::OfFigure(both("kernel_cycles"), kSupportedRatio),
                                      Change::OfFigure(both("period_cycles"), kSupportedRatio)});
    for (const auto& [kind, activity] : kStallKinds)
      tile.stall_shares.push_back(
          Change::OfFigure(both(WordOf(kind) + "_stall_pct"), 1, kStallPoints));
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
