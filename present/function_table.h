// Function profiles as tables, for both the summary and the CLI.
#pragma once

#include "fabscope/v1/function.pb.h"
#include "present/table.h"

namespace fabscope {

// Each gives a table for every unit of time among its rows, with the profiles' caveats and notes.
Tables FlatProfileTables(const v1::ListFunctionsResponse& list);
// With `indent`, parents and children stand back from their function.
Tables CallTables(const v1::ListCallsResponse& list, bool indent);

}  // namespace fabscope
