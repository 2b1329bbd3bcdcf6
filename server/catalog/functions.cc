#include "server/catalog/functions.h"

#include "server/catalog/measures.h"

namespace fabscope::catalog {

const Section& FunctionSection() {
  static const MetricGroup kFunctions{
      .calls = {.count = metric_id::kFunctionCalls},
      .beside_traces = BesideTraces::kNever,
      .metrics = {
          {.name = metric_id::kFunctionCalls, .measure = {.noise = Noise::kNone}},
          {.name = metric_id::kFunctionSelfPct, .measure = {.unit = "%"}},
          {.name = metric_id::kFunctionSelfMs,
           .measure = Milliseconds(),
           .lead = Lead::kFunction,
           .prominence = 1},
          {.name = metric_id::kFunctionTotalMs, .measure = Milliseconds(), .work = Work::kCalls},
          {.name = metric_id::kFunctionSelfMeanMs, .measure = Milliseconds()},
          {.name = metric_id::kFunctionTotalMeanMs, .measure = Milliseconds()},
          {.name = metric_id::kFunctionSelfCycles, .measure = Cycles()},
          {.name = metric_id::kFunctionTotalCycles, .measure = Cycles()},
          {.name = metric_id::kFunctionSelfMeanCycles, .measure = Cycles()},
          {.name = metric_id::kFunctionTotalMeanCycles, .measure = Cycles()},
      }};
  static const Section kSection{.metric_groups = {kFunctions}};
  return kSection;
}

}  // namespace fabscope::catalog
