// The metrics of runs, as rows that SQL can read.
#pragma once

#include <vector>

#include "fabscope/v1/metric.pb.h"
#include "server/store/database.h"

namespace fabscope {

// What tells a series from the others of its project, from columns of these names.
inline constexpr const char* kSeriesDigest =
    "sha256(convert_to(json_build_array(test, platform, target, metric, subject, source)::text, "
    "'UTF8'))";

// For these two, the transaction must hold the lock of the run's project.
absl::Status InsertPoints(Transaction& transaction, int64_t run,
                          const std::vector<v1::Metric>& metrics);
absl::Status DeletePoints(Transaction& transaction, int64_t run);

// By name and subject. Without a source, the best figure of each, as ListMetricsRequest says.
absl::StatusOr<std::vector<v1::Metric>> SelectPoints(Database& database, int64_t run,
                                                     v1::Source source, int64_t offset,
                                                     int32_t limit);

// Takes the columns metric, subject, value, source, quality and caveat.
std::vector<v1::Metric> MetricsOfRows(const SqlRows& rows);

}  // namespace fabscope
