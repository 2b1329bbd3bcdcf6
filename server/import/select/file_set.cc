#include "server/import/select/file_set.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "base/paths.h"
#include "base/sha256.h"
#include "base/status.h"
#include "base/text.h"
#include "server/import/family.h"
#include "server/import/parse/line_reader.h"
#include "server/import/parse/utf16.h"
#include "server/import/select/run_folders.h"

namespace fabscope {
namespace {

// Empty files mark a run only where nothing else does: a program that dies early leaves no others.
std::vector<RunFolder> FoldersOfEmptyFiles(const std::vector<InputFile>& files) {
  std::set<std::string_view> paths;
  for (const InputFile& file : files) {
    if (file.blank && file.expected_role) paths.insert(FolderOf(file.path));
  }
  std::vector<RunFolder> folders;
  folders.reserve(paths.size());
  for (const std::string_view path : paths) folders.push_back({std::string(path)});
  return folders;
}

// Of the settings and companions in a tree, the nearest of each slot belongs to the run.
void TakeSidecars(std::vector<InputFile>& files, std::string_view run_folder) {
  std::map<std::pair<const Format*, std::string_view>, InputFile*> nearest;
  const auto rank = [&](const InputFile& file) {
    return std::pair(FolderDistance(run_folder, FolderOf(file.path)), -file.identity.part);
  };
  for (InputFile& file : files) {
    if (!IsSidecar(file.identity.role)) continue;
    if (file.identity.slot.empty()) {
      file.verdict = Verdict::kRead;
      continue;
    }
    InputFile*& best = nearest[{file.format, file.identity.slot}];
    if (best == nullptr || rank(file) < rank(*best)) best = &file;
  }
  for (const auto& [slot, file] : nearest) file->verdict = Verdict::kRead;
}

void MarkCopies(std::vector<InputFile>& files) {
  std::set<std::string> listed_names;
  std::vector<InputFile*> candidates;
  for (InputFile& file : files) {
    for (const ListedFile& listed : file.identity.listed) listed_names.insert(listed.name);
    if (file.verdict == Verdict::kRead && !file.format->adds_up) candidates.push_back(&file);
  }
  // The original is the one that an index names, or else the one with the shorter name.
  std::ranges::stable_sort(candidates, {}, [&](const InputFile* file) {
    return std::pair(!listed_names.contains(std::string(BaseName(file->path))), file->path.size());
  });
  std::map<std::string_view, const InputFile*> originals;
  for (InputFile* file : candidates) {
    const auto [original, is_new] = originals.try_emplace(file->head_digest, file);
    // Idle cards of one machine can write equal files, and then both are listed.
    if (is_new || listed_names.contains(std::string(BaseName(file->path)))) continue;
    file->verdict = Verdict::kCopy;
    file->reason = fmt::format("it is a copy of {}", original->second->path);
  }
}

void MatchListedFiles(FileSet& set) {
  std::multimap<std::string, InputFile*> by_path;
  for (InputFile& file : set.files) by_path.emplace(Lower(file.path), &file);
  for (const InputFile& index : set.files) {
    if (index.verdict != Verdict::kRead) continue;
    for (const ListedFile& listed : index.identity.listed) {
      const auto found = by_path.find(Lower(ResolveBeside(index.path, listed.name).value_or("")));
      if (found == by_path.end()) {
        set.absent.push_back({.index = &index, .file = listed});
        continue;
      }
      InputFile& file = *found->second;
      file.listed = true;
      file.expected_role = listed.role;
      file.may_be_empty = listed.may_be_empty;
      if (file.verdict == Verdict::kUnrelated && !file.Is(FileRole::kUnsupported)) {
        file.verdict = file.blank ? Verdict::kEmpty : Verdict::kKept;
      }
    }
  }
  // Each file that was read without being listed may be a listed one under another name.
  for (const InputFile& file : set.files) {
    if (file.verdict != Verdict::kRead || file.listed) continue;
    const auto renamed = std::ranges::find_if(set.absent, [&](const AbsentFile& absent) {
      return absent.file.role == file.identity.role &&
             FamilyOf(*absent.index->format).CouldBeNamed(file, absent.file.name);
    });
    if (renamed != set.absent.end()) set.absent.erase(renamed);
  }
}

absl::Status RefuseWithoutProfilingFiles(const std::vector<InputFile>& files,
                                         int64_t withheld_count) {
  for (const InputFile& file : files) {
    if (file.Is(FileRole::kUnsupported)) {
      return Fail(v1::ERROR_REASON_NO_PROFILING_FILES, "no readable profiling file: {}: {}",
                  file.path, file.identity.problem);
    }
  }
  if (files.size() == 1 && files.front().format != nullptr) {
    const InputFile& file = files.front();
    const std::string_view why = FamilyOf(*file.format).WhyNoRunAlone(file);
    if (!why.empty()) return Fail(v1::ERROR_REASON_NO_PROFILING_FILES, "{} {}", file.path, why);
  }
  std::vector<std::string_view> advice;
  for (const Family* family : Families()) {
    if (!family->HowToCapture().empty()) advice.push_back(family->HowToCapture());
  }
  return Fail(v1::ERROR_REASON_NO_PROFILING_FILES,
              "no profiling file among {}. {} An archive is opened only if you name it to "
              "`fabscope upload`",
              Counted(std::ssize(files) + withheld_count, "file"), fmt::join(advice, " "));
}

absl::Status RefuseSeveralRuns(const std::vector<std::string>& folders) {
  constexpr size_t kShown = 50;
  const std::span shown(folders.data(), std::min(folders.size(), kShown));
  return Fail(v1::ERROR_REASON_SEVERAL_RUNS,
              "these folders hold {} separate runs; upload each by itself:\n  {}{}", folders.size(),
              fmt::join(shown, "\n  "), folders.size() > kShown ? "\n  ..." : "");
}

bool CompanionsMakeARun(const std::vector<InputFile>& files) {
  const auto is_companion = [](const InputFile& file) { return file.Is(FileRole::kCompanion); };
  const auto agrees = [&files](const Family* family) {
    return family->LetsCompanionsMakeARun(files);
  };
  return std::ranges::any_of(files, is_companion) && std::ranges::all_of(Families(), agrees);
}

absl::Status ChooseFilesOfRun(FileSet& set, const RunFolder& run) {
  for (InputFile* file : run.files) file->verdict = Verdict::kRead;
  TakeSidecars(set.files, run.path);
  for (InputFile& file : set.files) {
    if (FolderOf(file.path) != run.path) continue;
    if (file.blank && file.expected_role) file.verdict = Verdict::kEmpty;
  }
  for (const Family* family : Families()) family->Gather(set.files, run);
  MarkCopies(set.files);
  absl::Status refusal;
  for (const Family* family : Families()) refusal.Update(family->Choose(set.files, run));
  MatchListedFiles(set);
  return refusal;
}

std::optional<FileRole> RoleOfEmptyFile(std::string_view path) {
  for (const Family* family : Families()) {
    if (const std::optional<FileRole> role = family->RoleByName(BaseName(path))) return role;
  }
  return std::nullopt;
}

}  // namespace

InputFile InputFile::Describe(std::string path, std::string_view head, bool whole) {
  const bool is_utf16 = IsUtf16(head);
  const std::string decoded = is_utf16 ? DecodeUtf16(head) : "";
  if (is_utf16) head = decoded;
  auto [format, identity, layout] = Recognise(path, head);
  InputFile file{.path = std::move(path),
                 .format = format,
                 .identity = std::move(identity),
                 .is_utf16 = is_utf16,
                 .layout = layout};
  file.blank = whole && FilledLines(head, 1).empty();
  file.torn = head.starts_with('\0') || (whole && !Contains(head, "\n"));
  if (file.blank) file.expected_role = RoleOfEmptyFile(file.path);
  file.head_digest = file.identity.fingerprint;
  if (format != nullptr && file.head_digest.empty()) {
    // A copy may have other line ends.
    std::string content(WithoutByteOrderMark(head));
    std::erase_if(content, [](char c) { return c == '\r' || c == '\n'; });
    file.head_digest = Sha256::HexOf(std::string_view(content).substr(0, 1 << 20));
  }
  return file;
}

bool FileSet::HasSummary() const {
  return std::ranges::any_of(files, [](const InputFile& file) {
    return file.verdict == Verdict::kRead && file.Is(FileRole::kSummary);
  });
}

bool FileSet::IsLeftOver(const InputFile& file) const {
  return !file.listed && std::ranges::any_of(files, [](const InputFile& other) {
    return other.verdict == Verdict::kRead && other.Is(FileRole::kIndex);
  });
}

FileSet ResolveFiles(std::vector<InputFile> files, const v1::ArrayOptions& options,
                     int64_t withheld_count) {
  FileSet set;
  set.files = std::move(files);
  for (const Family* family : Families()) {
    set.refusal = family->ApplyOptions(options, set.files);
    if (!set.refusal.ok()) return set;
  }

  std::vector<RunFolder> runs = FindRunFolders(set.files);
  if (runs.empty()) runs = FoldersOfEmptyFiles(set.files);
  if (runs.empty() && CompanionsMakeARun(set.files)) runs.emplace_back();
  for (const RunFolder& run : runs) set.run_folders.push_back(run.path.empty() ? "." : run.path);

  if (runs.empty()) {
    set.refusal = RefuseWithoutProfilingFiles(set.files, withheld_count);
  } else if (runs.size() > 1) {
    set.refusal = RefuseSeveralRuns(set.run_folders);
  } else {
    set.refusal = ChooseFilesOfRun(set, runs.front());
  }
  return set;
}

}  // namespace fabscope
