// Compressed files and archives, which are told by their content.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/upload/file_content.h"

namespace fabscope::cli {

struct FileStart {
  // After decompression.
  std::string bytes;
  bool compressed = false;
};

absl::StatusOr<FileStart> ReadFileStart(const FileContent& file, size_t max_bytes);

// Holds the unpacked files of one run, one after another in a temporary file. That has no name, so
// it goes with the process, however the process ends.
class Unpacker {
 public:
  struct Entry {
    // As the archive has it; never used as a path on disk.
    std::string name;
    FileContent content;
  };

  absl::StatusOr<FileContent> Decompress(const FileContent& file);

  // The regular files of a tar or zip archive. Nothing if `file` is neither.
  absl::StatusOr<std::optional<std::vector<Entry>>> Extract(const FileContent& file);

 private:
  class Reader;
  friend absl::StatusOr<FileStart> ReadFileStart(const FileContent& file, size_t max_bytes);

  absl::StatusOr<FileContent> Save(Reader& reader);
  absl::Status Append(std::string_view bytes);

  // Made when first needed.
  std::shared_ptr<const FileDescriptor> scratch_;
  int64_t count_ = 0;
  int64_t bytes_ = 0;
  int64_t packed_bytes_ = 0;
};

}  // namespace fabscope::cli
