// Metrics that an uploader gives. Nobody has declared them, so only here does spelling count.
#pragma once

#include <string_view>

#include "server/catalog/catalog.h"

namespace fabscope::catalog {

// docs/reference/history.md lists the words.
MetricKind GuessByName(std::string_view name);

// Whoever gives a figure cares about it: it is gated, and comes first in every diff.
MetricKind AsUsersOwn(MetricKind kind);

}  // namespace fabscope::catalog
