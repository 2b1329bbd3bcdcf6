#include "server/import/select/run_folders.h"

#include <algorithm>
#include <map>

#include "base/paths.h"
#include "base/text.h"
#include "server/import/family.h"

namespace fabscope {
namespace {

bool MarksRun(const InputFile& file) {
  return file.Is(FileRole::kIndex) || file.Is(FileRole::kSummary) || file.Is(FileRole::kTrace);
}

bool MarksRunAnywhere(const InputFile& file) {
  return MarksRun(file) && !file.format->is_common_in_trees;
}

bool HasIndex(const RunFolder& folder) {
  return std::ranges::any_of(folder.files, [](auto* file) { return file->Is(FileRole::kIndex); });
}

}  // namespace

void RunFolder::MoveFilesTo(RunFolder& other) {
  other.files.insert(other.files.end(), files.begin(), files.end());
  files.clear();
}

std::vector<RunFolder> FindRunFolders(std::vector<InputFile>& files) {
  std::map<std::string, RunFolder, std::less<>> folders;
  const auto marks_run = std::ranges::any_of(files, MarksRunAnywhere) ? MarksRunAnywhere : MarksRun;
  for (InputFile& file : files) {
    if (!marks_run(file)) continue;
    const std::string path(FolderOf(file.path));
    folders.try_emplace(path, RunFolder{path}).first->second.files.push_back(&file);
  }

  for (const InputFile& file : files) {
    for (const ListedFile& listed : file.identity.listed) {
      const std::optional<std::string> path = ResolveBeside(file.path, listed.name);
      const auto other = path ? folders.find(FolderOf(*path)) : folders.end();
      if (other != folders.end() && !HasIndex(other->second)) {
        other->second.MoveFilesTo(folders.find(FolderOf(file.path))->second);
      }
    }
  }

  std::vector<RunFolder> runs;
  runs.reserve(folders.size());
  for (auto& [path, folder] : folders) runs.push_back(std::move(folder));
  for (const Family* family : Families()) family->JoinFolders(runs);
  std::erase_if(runs, [](const RunFolder& folder) { return folder.files.empty(); });
  return runs;
}

}  // namespace fabscope
