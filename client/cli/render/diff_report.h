#pragma once

#include "client/cli/render/report.h"
#include "fabscope/v1/diff.pb.h"

namespace fabscope::cli {

// For people, a figure of both runs shares one cell, and only the tracks with most edits are
// listed.
Report DiffReport(const v1::Diff& diff, bool for_people, int max_tracks);

}  // namespace fabscope::cli
