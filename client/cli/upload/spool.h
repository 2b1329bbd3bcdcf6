// A folder where runs wait for the server. Several programs of one account may use it at once.
#pragma once

#include <filesystem>
#include <string>

#include "client/cli/connection.h"
#include "client/cli/upload/local_files.h"
#include "fabscope/v1/upload.pb.h"

namespace fabscope::cli {

class Spool {
 public:
  struct Flushed {
    v1::ListRunsResponse sent;
    // INVALID_ARGUMENT if some were refused and set aside; any other error if runs still wait.
    absl::Status status;
  };

  explicit Spool(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Copies the files that may be offered, since the next run overwrites them. Returns where.
  absl::StatusOr<std::string> Keep(const v1::CreateUploadRequest& request, LocalFiles& files) const;

  // Sends the waiting runs, the oldest first.
  Flushed Flush(Connection& server) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace fabscope::cli
