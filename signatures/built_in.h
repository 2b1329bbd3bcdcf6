// What profiling files look like. The server lists these, and the CLI carries them for its spool.
#pragma once

#include "fabscope/v1/upload.pb.h"

namespace fabscope {

const v1::ListSignaturesResponse& BuiltInSignatures();

}  // namespace fabscope
