#include "server/catalog/build.h"

#include <algorithm>

#include "signatures/built_in.h"

namespace fabscope::catalog {
namespace {

constexpr Measure Computed(std::string_view unit, Allowance allowance, Noise noise = Noise::kNone) {
  return {.unit = unit, .better = v1::BETTER_LOWER, .noise = noise, .allowance = allowance};
}

constexpr Measure kPlainFact{.noise = Noise::kNone};
constexpr Measure kYesOrNo{
    .better = v1::BETTER_HIGHER, .noise = Noise::kNone, .allowance = Allowance{}};
constexpr Measure kSlackNs{.unit = "ns", .better = v1::BETTER_HIGHER, .noise = Noise::kLarge};
// HLS gives the same figures for the same source. Placing and routing do not.
constexpr Measure kEstimatedCycles = Computed("cycles", {.share = 0.01});
constexpr Measure kEstimatedCells = Computed("", {.share = 0.05, .amount = 100});
constexpr Measure kPlacedCells = Computed("", {.share = 0.03, .amount = 100}, Noise::kSmall);
constexpr Measure kBlocks = Computed("", {.share = 0.03});

MetricGroup TimingMetrics() {
  return {
      .stage_metric = metric_id::kTimingStage,
      .metrics = {
          {.name = metric_id::kTimingMet, .measure = kYesOrNo, .gated = true},
          {.name = metric_id::kTimingWnsNs, .measure = kSlackNs, .prominence = 2},
          {.name = metric_id::kTimingTnsNs, .measure = kSlackNs},
          // The router stops once hold is met, so more is not better.
          {.name = metric_id::kTimingWhsNs, .measure = {.unit = "ns", .noise = Noise::kLarge}},
          {.name = metric_id::kTimingFailingEndpoints,
           .measure = {.better = v1::BETTER_LOWER, .noise = Noise::kLarge}},
          {.name = metric_id::kTimingPeriodNs, .measure = {.unit = "ns", .noise = Noise::kNone}},
      }};
}

MetricGroup AreaMetrics() {
  return {.stage_metric = metric_id::kAreaStage,
          .metrics = {
              {.name = "area.lut", .measure = kPlacedCells, .gated = true, .prominence = 1},
              {.name = "area.reg", .measure = kPlacedCells, .gated = true},
              {.name = "area.bram", .measure = kBlocks, .gated = true},
              {.name = "area.uram", .measure = kBlocks, .gated = true},
              {.name = "area.dsp", .measure = kBlocks, .gated = true},
          }};
}

MetricGroup KernelAreaMetrics() {
  return {.stage_metric = metric_id::kKernelAreaStage,
          .metrics = {
              {.name = "kernel_area.lut", .measure = kPlacedCells, .gated = true},
              {.name = "kernel_area.reg", .measure = kPlacedCells, .gated = true},
              {.name = "kernel_area.bram", .measure = kBlocks, .gated = true},
              {.name = "kernel_area.uram", .measure = kBlocks, .gated = true},
              {.name = "kernel_area.dsp", .measure = kBlocks, .gated = true},
          }};
}

MetricGroup EstimatedPowerMetrics() {
  return {.stage_metric = metric_id::kPowerStage,
          .metrics = {{.name = metric_id::kPowerEstimatedW,
                       .measure = {.unit = "W", .better = v1::BETTER_LOWER}}}};
}

MetricGroup SynthesisMetrics() {
  return {
      .metrics = {
          {.name = metric_id::kHlsLatencyMinCycles, .measure = kEstimatedCycles},
          {.name = metric_id::kHlsLatencyMaxCycles,
           .measure = kEstimatedCycles,
           .gated = true,
           .prominence = 1},
          {.name = metric_id::kHlsIntervalMaxCycles, .measure = kEstimatedCycles, .gated = true},
          {.name = metric_id::kHlsClockEstimateNs,
           .measure = {.unit = "ns", .noise = Noise::kSmall}},
          {.name = "hls.lut", .measure = kEstimatedCells, .gated = true},
          {.name = "hls.reg", .measure = kEstimatedCells, .gated = true},
          {.name = "hls.bram_18k", .measure = kBlocks, .gated = true},
          {.name = "hls.uram", .measure = kBlocks, .gated = true},
          {.name = "hls.dsp", .measure = kBlocks, .gated = true},
          {.name = metric_id::kCosimPassed, .measure = kYesOrNo, .gated = true},
          {.name = metric_id::kCosimLatencyMaxCycles,
           .measure = Computed("cycles", {.share = 0.03}),
           .gated = true},
          {.name = metric_id::kClockLoweredPct,
           .measure = Computed("%", {.amount = 3, .holds_zero = true}, Noise::kLarge),
           .gated = true},
          {.name = metric_id::kCoreProgramBytes, .measure = Computed("bytes", {.share = 0.03})},
          {.name = metric_id::kCoreStackBytes, .measure = Computed("bytes", {.share = 0.03})},
      }};
}

MetricGroup LoopMetrics() {
  return {.subject_kind = SubjectKind::kLoop,
          .beside_traces = BesideTraces::kNever,
          .metrics = {
              {.name = metric_id::kLoopIi, .measure = Computed("cycles", {}), .gated = true},
              {.name = metric_id::kLoopTripCount, .measure = kPlainFact},
              {.name = metric_id::kLoopPipelined, .measure = kPlainFact},
              {.name = metric_id::kHlsFunctionIi, .measure = Computed("cycles", {}), .gated = true},
          }};
}

MetricGroup StageMetrics() {
  return {.beside_traces = BesideTraces::kNever,
          .metrics = {
              {.name = metric_id::kTimingConstrained, .measure = kPlainFact},
              {.name = metric_id::kTimingStage, .measure = kPlainFact},
              {.name = metric_id::kAreaStage, .measure = kPlainFact},
              {.name = metric_id::kKernelAreaStage, .measure = kPlainFact},
              {.name = metric_id::kPowerStage, .measure = kPlainFact},
          }};
}

}  // namespace

bool IsBuildFormat(std::string_view format) {
  static const SignatureRows kRows = BuildSignatures();
  return std::ranges::count(kRows, format, &SignatureRow::format) > 0;
}

const Section& BuildSection() {
  static const Section kSection{.metric_groups = {TimingMetrics(), AreaMetrics(),
                                                  KernelAreaMetrics(), EstimatedPowerMetrics(),
                                                  SynthesisMetrics(), LoopMetrics(),
                                                  StageMetrics()}};
  return kSection;
}

}  // namespace fabscope::catalog
