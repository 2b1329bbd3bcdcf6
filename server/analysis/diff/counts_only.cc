#include "server/analysis/diff/counts_only.h"

#include "server/model/clock.h"

namespace fabscope::diff {

void KeepOnlyCounts(Evidence& evidence) {
  for (NameChange& name : evidence.names) {
    if (UnitOf(name.group->axis) == v1::TIME_UNIT_CYCLES) continue;
    name = {
        .group = name.group, .name = name.name, .count = name.count, .incomplete = name.incomplete};
  }
  evidence.wall_time.clear();
  evidence.active_window.clear();
  for (TransferChange& transfer : evidence.transfers) {
    transfer.per_second = {};
    transfer.megabytes_per_second = {};
  }
  std::erase_if(evidence.metrics, [](const MetricChange& metric) {
    const bool is_count = metric.kind.noise == catalog::Noise::kNone || metric.kind.unit == "KB" ||
                          metric.kind.unit == "cycles";
    return !is_count && metric.source != v1::SOURCE_USER;
  });
  for (FunctionChange& function : evidence.functions) {
    if (function.unit == v1::TIME_UNIT_CYCLES) continue;
    function = {.tile = function.tile, .name = function.name, .calls = function.calls};
  }
}

}  // namespace fabscope::diff
