// Imports a bundle of files, and puts every question to the run.
#include "base/status.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/support/bundle.h"
#include "tests/support/every_question.h"

namespace fabscope::testing {

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::unique_ptr<MemoryRun> run = ImportBundle(Unpack(BytesOf(data, size)));
  if (run->status().ok()) RequireNo(AskEveryQuestion(*run));
  if (absl::IsInternal(run->status())) RequireNo(run->status().ToString());
  return 0;
}

}  // namespace fabscope::testing
