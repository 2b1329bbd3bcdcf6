#pragma once

#include <optional>

#include "present/table.h"
#include "server/catalog/catalog.h"

namespace fabscope {

// The vendor's table with the columns that only the trace has. Nothing if the two disagree, since
// percentiles of other spans, or in another kind of time, would then mislead.
std::optional<v1::Table> JoinTables(const catalog::TableJoin& join, const v1::Table& reported,
                                    const v1::Table& traced);

}  // namespace fabscope
