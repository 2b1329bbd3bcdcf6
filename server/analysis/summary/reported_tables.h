// The vendor's tables, and what is known against them. No figure in them is ever changed.
#pragma once

#include "base/table.h"
#include "server/model/trace.h"

namespace fabscope {

// Adds a caveat to each reported table that the rest of the run shows to be misleading.
void QualifyReportedTables(const Tables& trace_tables, Profile& profile);

// The reported tables, with `host_transfers` made from the separate tables of reads and writes
// where a native program left only those.
Tables UniformReportedTables(const Profile& profile);

}  // namespace fabscope
