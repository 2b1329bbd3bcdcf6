// What is assumed about a metric, unless the project's policy says otherwise.
#pragma once

#include <optional>

#include "fabscope/v1/diff.pb.h"
#include "fabscope/v1/history.pb.h"
#include "fabscope/v1/metric.pb.h"
#include "fabscope/v1/policy.pb.h"
#include "server/model/history.h"

namespace fabscope::history {

struct Traits {
  v1::Effect EffectOf(double difference) const;

  v1::Better better = v1::BETTER_NEITHER;
  // Never without a direction.
  bool gated = false;
  // As a share. Nothing leaves it to the method.
  std::optional<double> min_effect;
};

// The whole text must match, and `*` stands for any part of it.
bool MatchesWhole(std::string_view text, std::string_view pattern);

Traits TraitsOf(const SeriesKey& key, const v1::Policy& policy);

// Fills in all that follows from its metric, subject and source.
void DescribeSeries(const v1::Policy& policy, v1::Series& series);
void DescribeMetric(const v1::Policy& policy, v1::Metric& metric);

// Applies what the policy says about `key`.
Traits WithSettings(Traits traits, const SeriesKey& key, const v1::Policy& policy);

}  // namespace fabscope::history
