// Writes the spans of a trace as a file for other tools.
#pragma once

#include <functional>

#include "fabscope/v1/timeline.pb.h"
#include "server/model/trace.h"

namespace fabscope {

// Sends the file in stretches of about a megabyte. `file_stem` names it, without an ending.
absl::Status ExportSpans(const TraceReader& reader, const v1::ExportTraceRequest& request,
                         const std::string& file_stem,
                         const std::function<absl::Status(const v1::FileChunk&)>& send);

}  // namespace fabscope
