// Changes, for people and as a table.
#pragma once

#include "client/cli/render/report.h"
#include "fabscope/v1/history.pb.h"

namespace fabscope::cli {

using Changes = google::protobuf::RepeatedPtrField<v1::Change>;

// A paragraph for each, with the commands that look closer.
void AddChangeLines(const Changes& changes, Report& report);

// Empty if no commit of the range is left to run.
std::string NextCommitText(const v1::CommitRange& range);

v1::Table ChangeTable(const Changes& changes);

}  // namespace fabscope::cli
