#include "server/import/select/run_folders.h"

#include <algorithm>
#include <map>

#include "base/paths.h"
#include "base/text.h"

namespace fabscope {
namespace {

bool MarksRun(const InputFile& file) {
  return file.Is(FileRole::kIndex) || file.Is(FileRole::kSummary) || file.Is(FileRole::kTrace);
}

bool IsVendors(const InputFile& file) { return file.identity.origin == Origin::kVendor; }

// Process ids repeat on boards and in containers, so one id alone does not prove one run.
bool HaveSameKindOfFile(const RunFolder& a, const RunFolder& b) {
  return std::ranges::any_of(a.files, [&](const InputFile* mine) {
    return std::ranges::any_of(b.files, [&](const InputFile* theirs) {
      return mine->format == theirs->format && mine->identity.stage == theirs->identity.stage &&
             mine->identity.layer == theirs->identity.layer;
    });
  });
}

bool HasIndex(const RunFolder& folder) {
  return std::ranges::any_of(folder.files, [](auto* file) { return file->Is(FileRole::kIndex); });
}

void MoveFiles(RunFolder& from, RunFolder& to) {
  to.files.insert(to.files.end(), from.files.begin(), from.files.end());
  from.files.clear();
}

}  // namespace

size_t FolderDistance(std::string_view from, std::string_view to) {
  const auto parts = [](std::string_view path) {
    return path.empty() ? std::vector<std::string_view>() : Split(path, '/');
  };
  const std::vector<std::string_view> a = parts(from);
  const std::vector<std::string_view> b = parts(to);
  const auto [rest_a, rest_b] = std::ranges::mismatch(a, b);
  return (a.end() - rest_a) + 100 * (b.end() - rest_b);
}

std::vector<RunFolder> FindRunFolders(std::vector<InputFile>& files) {
  std::map<std::string, RunFolder, std::less<>> folders;
  const bool has_vendor_run = std::ranges::any_of(
      files, [](const InputFile& file) { return MarksRun(file) && IsVendors(file); });
  for (InputFile& file : files) {
    if (!MarksRun(file) || (has_vendor_run && !IsVendors(file))) continue;
    const std::string path(FolderOf(file.path));
    folders.try_emplace(path, RunFolder{path}).first->second.files.push_back(&file);
  }

  for (const InputFile& file : files) {
    for (const ListedFile& listed : file.identity.listed) {
      const std::optional<std::string> path = ResolveBeside(file.path, listed.name);
      const auto other = path ? folders.find(FolderOf(*path)) : folders.end();
      if (other != folders.end() && !HasIndex(other->second)) {
        MoveFiles(other->second, folders.find(FolderOf(file.path))->second);
      }
    }
  }

  std::map<int64_t, RunFolder*> by_process;
  for (auto& [path, folder] : folders) {
    const auto known = std::ranges::find_if(
        folder.files, [](const InputFile* file) { return file->identity.process_id.has_value(); });
    if (known == folder.files.end()) continue;
    RunFolder*& first = by_process[(*known)->identity.process_id.value_or(0)];
    if (first == nullptr) {
      first = &folder;
    } else if (!HaveSameKindOfFile(*first, folder)) {
      MoveFiles(folder, *first);
    }
  }

  std::vector<RunFolder> runs;
  for (auto& [path, folder] : folders) {
    if (!folder.files.empty()) runs.push_back(std::move(folder));
  }
  return runs;
}

}  // namespace fabscope
