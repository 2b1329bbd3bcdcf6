// Histories written run by run, without a database.
#pragma once

#include <fmt/core.h>

#include "present/history_text.h"
#include "server/model/history.h"

namespace fabscope::testing {

// By `metric[subject]`.
using NamedFigures = std::map<std::string, double>;

// The run is `projects/p/runs/N`, and its commit `cN`, where N counts from 0.
inline v1::Run& AddRun(RunHistory& history, const NamedFigures& figures,
                       v1::Source source = v1::SOURCE_REPORTED,
                       v1::Quality quality = v1::QUALITY_GOOD) {
  const size_t index = history.runs.size();
  for (const auto& [text, value] : figures) {
    const MetricName name = ParseMetricName(text);
    history.series[{name.metric, name.subject.value_or(""), source}].push_back(
        {index, value, quality});
  }
  v1::Run& run = history.runs.emplace_back();
  run.set_name(fmt::format("projects/p/runs/{}", index));
  run.set_commit(fmt::format("c{}", index));
  run.set_order(static_cast<int64_t>(index));
  run.set_status(v1::RUN_STATUS_OK);
  return run;
}

}  // namespace fabscope::testing
