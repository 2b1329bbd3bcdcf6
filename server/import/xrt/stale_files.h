#pragma once

#include <vector>

#include "server/import/select/file_set.h"

namespace fabscope::xrt {

// Among the indexes, summaries and traces of one run folder, marks as stale those that an earlier
// execution left behind. Only files whose verdict is kRead are looked at.
void MarkStaleFiles(const std::vector<InputFile*>& files);

// The runtime never writes a summary under another name, so several such were saved on purpose.
absl::Status RefuseRenamedSummaries(const std::vector<InputFile*>& files);

}  // namespace fabscope::xrt
