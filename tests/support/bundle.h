// Several files as one string, which is the form that a fuzzer needs. Each file follows a line
// `--8<-- PATH`.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/support/memory_run.h"

namespace fabscope::testing {

// Paths and contents. The first is the one to mutate.
using Bundle = std::vector<std::pair<std::string, std::string>>;

std::string Pack(const Bundle& bundle);
Bundle Unpack(std::string_view bytes);

// If FABSCOPE_FUZZ_SEEDS names a folder, saves there a bundle for each file of a known format, as
// FORMAT/DIGEST. So every input of a unit test is a seed.
void SaveAsSeeds(const Files& files, const v1::ArrayOptions& options);
void SaveChunkAsSeed(std::string_view chunk);

// Imports a bundle that SaveAsSeeds wrote, or any other.
std::unique_ptr<MemoryRun> ImportBundle(const Bundle& bundle);

}  // namespace fabscope::testing
