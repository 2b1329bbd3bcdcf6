// Where a run comes from, as the CI system or the git checkout around the command says.
#pragma once

#include <string>

#include "fabscope/v1/upload.pb.h"

namespace fabscope::cli {

// What is unknown is empty.
struct Provenance {
  // Ends in `-dirty` outside CI if tracked files are changed.
  std::string commit;
  std::string branch;
  std::string job_url;
};

Provenance DetectProvenance();

// Adds what the checkout knows of the spec's commit and its ancestors.
void DescribeCommit(v1::CreateUploadRequest& request);

}  // namespace fabscope::cli
