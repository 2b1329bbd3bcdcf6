#include "server/catalog/aie.h"

#include "server/catalog/measures.h"

namespace fabscope::catalog {
namespace {

// More of these may mean a longer capture, or more work.
constexpr Measure CapturedCycles(std::string_view column) {
  return {.column = column, .unit = "cycles"};
}

constexpr Measure CyclesOfAnIteration(std::string_view column) {
  return {.column = column, .unit = "cycles", .better = v1::BETTER_LOWER, .survives_loss = true};
}

constexpr Measure StalledShare(std::string_view column) {
  return {.column = column, .unit = "%", .better = v1::BETTER_LOWER, .survives_loss = true};
}

MetricGroup TileMetrics() {
  return {
      .tables = {table_id::kTiles},
      .subject_columns = {column_id::kTile},
      .metrics = {
          {.name = "tile.traced_cycles", .measure = CapturedCycles(column_id::kTracedCycles)},
          {.name = "tile.active_cycles", .measure = CapturedCycles(column_id::kActiveCycles)},
          {.name = "tile.iterations", .measure = {.column = column_id::kIterations}},
          {.name = "tile.kernel_cycles",
           .measure = CyclesOfAnIteration(column_id::kKernelCycles),
           .gated = true,
           .prominence = 3},
          {.name = "tile.period_cycles", .measure = CyclesOfAnIteration(column_id::kPeriodCycles)},
          {.name = "tile.lock_stall_cycles", .measure = Cycles(column_id::kLockStallCycles)},
          {.name = "tile.lock_stall_pct", .measure = StalledShare(column_id::kLockStallPct)},
          {.name = "tile.stream_stall_cycles", .measure = Cycles(column_id::kStreamStallCycles)},
          {.name = "tile.stream_stall_pct", .measure = StalledShare(column_id::kStreamStallPct)},
          {.name = "tile.memory_stall_cycles", .measure = Cycles(column_id::kMemoryStallCycles)},
          {.name = "tile.memory_stall_pct", .measure = StalledShare(column_id::kMemoryStallPct)},
          {.name = "tile.cascade_stall_cycles", .measure = Cycles(column_id::kCascadeStallCycles)},
          {.name = "tile.cascade_stall_pct", .measure = StalledShare(column_id::kCascadeStallPct)},
          {.name = "tile.vector_pct",
           .measure = {.column = column_id::kVectorPct,
                       .unit = "%",
                       .better = v1::BETTER_HIGHER,
                       .survives_loss = true}},
      }};
}

MetricGroup SteadyMetrics() {
  return {.tables = {table_id::kTileSteady},
          .subject_columns = {column_id::kTile},
          .metrics = {{.name = "tile.steady_lock_stall_pct",
                       .measure = StalledShare(column_id::kSteadyLockStallPct)}}};
}

MetricGroup TileFunctionMetrics() {
  return {.tables = {table_id::kTileFunctions},
          .subject_columns = {column_id::kTile, column_id::kFunction},
          .metrics = {{.name = "tile.function_cycles",
                       .measure = CyclesOfAnIteration(column_id::kP50Cycles)}}};
}

MetricGroup LayerMetrics() {
  return {.tables = {table_id::kLayers},
          .subject_columns = {column_id::kLayer},
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {
              {.name = "layer.calls", .measure = CountIn(column_id::kCalls)},
              {.name = "layer.p50_cycles", .measure = CyclesOfAnIteration(column_id::kP50Cycles)}}};
}

MetricGroup InferenceMetrics() {
  return {.tables = {table_id::kInferences},
          .subject_columns = {column_id::kPart},
          .beside_traces = BesideTraces::kLeftOut,
          .metrics = {{.name = "inference.p50_cycles",
                       .measure = CyclesOfAnIteration(column_id::kP50Cycles),
                       .gated = true,
                       .prominence = 3}}};
}

MetricGroup PlioMetrics() {
  return {.tables = {table_id::kThroughput},
          .subject_columns = {column_id::kPort},
          .metrics = {
              {.name = "plio.rate_mb_s", .measure = kRate},
          }};
}

}  // namespace

const Section& AieSection() {
  static const Section kSection{
      .tables =
          {{.id = table_id::kTiles,
            .title = "Tiles",
            .place = Place::kArray,
            .rivalry = Rivalry::kBoth},
           {.id = table_id::kTileSteady, .title = "Steady state of tiles", .place = Place::kArray},
           {.id = table_id::kFifoWaits, .title = "Waits by FIFO", .place = Place::kArray},
           {.id = table_id::kTileFunctions, .title = "Functions of tiles", .place = Place::kArray},
           {.id = table_id::kInferences,
            .title = "Inferences and subgraphs",
            .place = Place::kArray},
           {.id = table_id::kLayers, .title = "Layers", .place = Place::kArray},
           {.id = table_id::kTileStalls, .title = "Stalls of tiles", .place = Place::kArray},
           {.id = table_id::kTileEvents, .title = "Events of tiles", .place = Place::kArray}},
      .metric_groups = {TileMetrics(), SteadyMetrics(), TileFunctionMetrics(), LayerMetrics(),
                        InferenceMetrics(), PlioMetrics()}};
  return kSection;
}

}  // namespace fabscope::catalog
