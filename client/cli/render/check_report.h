// A check's verdict for a terminal, a pull request and a CI system.
#pragma once

#include "client/cli/render/report.h"
#include "fabscope/v1/check.pb.h"

namespace fabscope::cli {

// Unless `all`, it only counts the results that passed.
Report CheckReport(const v1::Check& check, bool all);

// One row for each result.
v1::Table CheckTable(const v1::Check& check);

// A suite for each test, and a case for each result.
std::string JunitXml(const v1::Check& check);

}  // namespace fabscope::cli
