// Decides which of the files in an upload make up the run.
//
// A folder is not a run: the runtime overwrites files in place and never removes any, so old ones
// linger, and a build folder may hold many runs. docs/reference/formats.md states the rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "fabscope/v1/array.pb.h"
#include "server/import/format.h"
#include "server/import/parse/table_layout.h"

namespace fabscope {

enum class Verdict : uint8_t {
  // Has nothing to do with the run.
  kUnrelated,
  kRead,
  // Belongs to the run, but has no content.
  kEmpty,
  // Left over from another run.
  kStale,
  // The same as another file.
  kCopy,
  // Belongs to the run, but no importer can read it.
  kKept,
};

struct InputFile {
  // `head` is the start of the content, and is not kept. `whole` says that it is all of it.
  static InputFile Describe(std::string path, std::string_view head, bool whole);

  bool Is(FileRole role) const { return format != nullptr && identity.role == role; }

  std::string path;
  const Format* format = nullptr;
  Identity identity;
  bool is_utf16 = false;
  TableLayout layout;
  // Holds nothing but white space.
  bool blank = false;
  // It starts with a zero byte, or ends before its first line does.
  bool torn = false;
  // Equal for copies.
  std::string head_digest;

  // Set by ResolveFiles.
  Verdict verdict = Verdict::kUnrelated;
  // The role that the run's index, or for an empty file its name, gives it.
  std::optional<FileRole> expected_role;
  bool listed = false;
  // As its entry in the index says.
  bool may_be_empty = false;
  // Why it is stale or a copy.
  std::string reason;
};

// Listed by the run's index, but not among the files under any name.
struct AbsentFile {
  const InputFile* index = nullptr;
  ListedFile file;
};

struct FileSet {
  // `absent` points into `files`.
  FileSet() = default;
  FileSet(FileSet&&) = default;

  // Whether one of the files to read is a summary.
  bool HasSummary() const;
  // For a file that its tool always lists: whether the run has an index that does not.
  bool IsLeftOver(const InputFile& file) const;

  std::vector<InputFile> files;
  std::vector<AbsentFile> absent;
  // One per separate run, sorted; "." is the top.
  std::vector<std::string> run_folders;
  // Why the files cannot be taken as one run.
  absl::Status refusal;
};

// `withheld_count` says how many other files the client has.
FileSet ResolveFiles(std::vector<InputFile> files, const v1::ArrayOptions& options,
                     int64_t withheld_count = 0);

}  // namespace fabscope
