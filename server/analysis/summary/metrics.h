// The figures of a run that history follows. docs/reference/metrics.md lists them.
#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/metric.pb.h"
#include "present/table.h"
#include "server/model/trace.h"

namespace fabscope {

// One per name, subject and source.
std::vector<v1::Metric> DeriveMetrics(const Profile& profile, const Tables& trace_tables);

// What tells runs on comparable boards from others: the kinds of device, and the hardware design.
std::string DerivePlatform(const v1::Environment& environment);

}  // namespace fabscope
