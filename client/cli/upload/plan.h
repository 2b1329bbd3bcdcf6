#pragma once

#include "client/cli/connection.h"
#include "client/cli/upload/local_files.h"
#include "fabscope/v1/upload.pb.h"

namespace fabscope::cli {

// Asks the server which files to send, and marks the others as left out. The answer lists every
// file, by path.
absl::StatusOr<v1::PlanUploadResponse> PlanLocalFiles(Connection& server,
                                                      const v1::CreateUploadRequest& upload,
                                                      LocalFiles& files);

}  // namespace fabscope::cli
