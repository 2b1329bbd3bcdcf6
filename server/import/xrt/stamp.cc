#include "server/import/xrt/stamp.h"

#include <algorithm>
#include <map>

namespace fabscope::xrt {
namespace {

// Process ids repeat on boards and in containers, so one id alone does not prove one run.
bool HaveSameKindOfFile(const RunFolder& a, const RunFolder& b) {
  return std::ranges::any_of(a.files, [&](const InputFile* mine) {
    return std::ranges::any_of(b.files, [&](const InputFile* theirs) {
      return mine->format == theirs->format && mine->identity.stage == theirs->identity.stage &&
             mine->identity.variant == theirs->identity.variant;
    });
  });
}

std::optional<int64_t> ProcessOfFolder(const RunFolder& folder) {
  for (const InputFile* file : folder.files) {
    if (const std::optional<int64_t> process = StampOf(*file).process_id) return process;
  }
  return std::nullopt;
}

}  // namespace

void JoinFoldersOfOneProcess(std::vector<RunFolder>& folders) {
  std::map<int64_t, RunFolder*> first_of_process;
  for (RunFolder& folder : folders) {
    const std::optional<int64_t> process = ProcessOfFolder(folder);
    if (!process) continue;
    const auto [first, is_new] = first_of_process.try_emplace(*process, &folder);
    if (!is_new && !HaveSameKindOfFile(*first->second, folder)) folder.MoveFilesTo(*first->second);
  }
}

}  // namespace fabscope::xrt
