// Metrics, budgets and cohorts as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fabscope/v1/check.pb.h"
#include "fabscope/v1/history.pb.h"

namespace fabscope {

struct MetricName {
  std::string metric;
  std::optional<std::string> subject;
};

// `cu.total_ms[fir_1]`, or `fps`.
std::string MetricText(const MetricName& name);
MetricName ParseMetricName(std::string_view text);

// The same for a figure, where an empty subject is none.
std::string FigureName(const std::string& metric, const std::string& subject);

// `cu.total_ms[fir_1] < 40`, without its test.
std::string BudgetText(const v1::Budget& budget);
std::optional<v1::Budget> ParseBudget(std::string_view text);

// "fft on xilinx_u50 (hardware_emulation, size=1024)".
std::string CohortText(const v1::Cohort& cohort);

bool HasFailedFigure(const v1::TestCheck& test);

// "+15.2%".
std::string PercentText(double change_pct);

// A hash cut to the length that people quote; any other name whole.
std::string ShortCommit(const std::string& commit);

}  // namespace fabscope
