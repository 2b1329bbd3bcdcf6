// The vendor's tables, and what is known against them. No figure in them is ever changed.
#pragma once

#include "present/table.h"
#include "server/model/trace.h"

namespace fabscope {

// Adds a caveat to each reported table that the rest of the run shows to be misleading.
void QualifyReportedTables(const Tables& trace_tables, Profile& profile);

// The reported tables, with `host_transfers` made from the separate tables of reads and writes
// where a native program left only those.
Tables UniformReportedTables(const Profile& profile);

// The rows of a table that may be added up; none if there is no such table. A compute unit has a
// row for each work size, and since 2021.1 each of them repeats the same counters.
std::vector<RowView> RowsToAddUp(const Tables& tables, std::string_view id);

}  // namespace fabscope
