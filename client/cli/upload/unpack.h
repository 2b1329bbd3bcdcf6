// Compressed files and archives, which are told by their content.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

namespace fabscope::cli {

struct FileStart {
  // After decompression.
  std::string bytes;
  bool compressed = false;
};

absl::StatusOr<FileStart> ReadFileStart(const std::filesystem::path& file, size_t max_bytes);

// A temporary folder, made when first needed, for the unpacked files of one run.
class Unpacker {
 public:
  struct Entry {
    // As the archive has it; never used as a path on disk.
    std::string name;
    std::filesystem::path content;
  };

  Unpacker() = default;
  Unpacker(Unpacker&& other) noexcept
      : folder_(std::exchange(other.folder_, {})),
        count_(other.count_),
        bytes_(other.bytes_),
        packed_bytes_(other.packed_bytes_) {}
  Unpacker& operator=(Unpacker&&) = delete;
  ~Unpacker();

  // Returns where the content now is.
  absl::StatusOr<std::filesystem::path> Decompress(const std::filesystem::path& file);

  // The regular files of a tar or zip archive. Nothing if `file` is neither.
  absl::StatusOr<std::optional<std::vector<Entry>>> Extract(const std::filesystem::path& file);

 private:
  class Reader;
  friend absl::StatusOr<FileStart> ReadFileStart(const std::filesystem::path& file,
                                                 size_t max_bytes);

  absl::StatusOr<std::filesystem::path> Save(Reader& reader);

  std::filesystem::path folder_;
  int64_t count_ = 0;
  int64_t bytes_ = 0;
  int64_t packed_bytes_ = 0;
};

}  // namespace fabscope::cli
