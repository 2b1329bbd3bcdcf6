#pragma once

#include "fabscope/v1/run.pb.h"

namespace fabscope::cli {

// A row for each run.
v1::Table RunTable(const google::protobuf::RepeatedPtrField<v1::Run>& runs);

// "a=1 b=2".
std::string JoinedPairs(const google::protobuf::Map<std::string, std::string>& pairs);

// In UTC, to the second.
std::string TimeText(const google::protobuf::Timestamp& time);

// `P/R` for `projects/P/runs/R`.
std::string ShortRunName(std::string_view name);

// Such as "pinned, accepted".
std::string MarksOf(const v1::Run& run);

}  // namespace fabscope::cli
