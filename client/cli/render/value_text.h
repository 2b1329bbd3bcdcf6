// Single values of the API as the commands write them.
#pragma once

#include <string>
#include <string_view>

#include "fabscope/v1/run.pb.h"
#include "fabscope/v1/trace.pb.h"

namespace fabscope::cli {

// "a=1 b=2".
std::string JoinedPairs(const google::protobuf::Map<std::string, std::string>& pairs);

// In UTC, to the second.
std::string TimeText(const google::protobuf::Timestamp& time);

// `P/R` for `projects/P/runs/R`.
std::string ShortRunName(std::string_view name);

// Such as "pinned, accepted".
std::string MarksOf(const v1::Run& run);

// "accepted by ci at TIME: REASON".
std::string ReviewText(const v1::ReviewRecord& record);

// "FILE:LINE", or as much of it as is known.
std::string PlaceText(const v1::Diagnostic& diagnostic);

// "COLUMN,ROW".
std::string TileText(const v1::Tile& tile);

// One character, for a height from 0 to 1.
std::string_view BarText(double height);

}  // namespace fabscope::cli
