#pragma once

#include "client/cli/connection.h"
#include "client/cli/upload/local_files.h"
#include "fabscope/v1/upload.pb.h"

namespace fabscope::cli {

std::string NewRequestId();

// Plans, sends and finishes an upload. `request` lists no files yet. If there are any, its id is
// replaced by a digest of them, so that the same upload goes on where an earlier try stopped.
absl::StatusOr<v1::FinishUploadResponse> SendRun(Connection& server,
                                                 v1::CreateUploadRequest request,
                                                 LocalFiles& files);

}  // namespace fabscope::cli
