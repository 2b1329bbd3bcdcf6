#pragma once

#include "fabscope/v1/run.pb.h"

namespace fabscope::cli {

// A row for each run.
v1::Table RunTable(const google::protobuf::RepeatedPtrField<v1::Run>& runs);

}  // namespace fabscope::cli
