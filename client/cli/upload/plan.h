#pragma once

#include "client/cli/connection.h"
#include "client/cli/upload/local_files.h"
#include "fabscope/v1/upload.pb.h"

namespace fabscope::cli {

// Offers the server the files that may leave the machine, and asks which to send. The answer lists
// every file, by path.
absl::StatusOr<v1::PlanUploadResponse> PlanLocalFiles(Connection& server,
                                                      const v1::CreateUploadRequest& upload,
                                                      LocalFiles& files);

}  // namespace fabscope::cli
