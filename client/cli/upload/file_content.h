// The bytes of a file to upload, and whether they are still those that the scan found.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "base/checksum.h"
#include "base/file_descriptor.h"

namespace fabscope::cli {

class FileContent {
 public:
  FileContent() = default;

  // A file that is gone is a NOT_FOUND error, here and in Read.
  static absl::StatusOr<FileContent> OfFile(const std::filesystem::path& path);

  // What was unpacked from this, and now is a stretch of `scratch`.
  FileContent Unpacked(std::shared_ptr<const FileDescriptor> scratch, int64_t offset,
                       int64_t size) const;

  // The file on disk that it is, or that it was unpacked from.
  const std::filesystem::path& origin() const { return origin_; }
  int64_t size() const { return size_; }

  // Shorter than asked at the end, and if the file has shrunk.
  absl::StatusOr<std::string> Read(int64_t offset, int64_t max_bytes) const;
  // The same, reusing the memory of `bytes`.
  absl::Status ReadInto(int64_t offset, int64_t max_bytes, std::string& bytes) const;

  // Goes by what the file system says of the origin. A write through mapped memory may not show
  // there, so whoever stores the content also reads it twice and compares the digests.
  absl::Status CheckUnchanged() const;
  absl::Status ChangeError() const;

 private:
  // Device, inode, size, and the seconds and nanoseconds of the last write and of the last change.
  using Stamp = std::array<int64_t, 7>;

  std::filesystem::path origin_;
  Stamp stamp_{};
  int64_t size_ = 0;
  // Null unless it was unpacked.
  std::shared_ptr<const FileDescriptor> scratch_;
  int64_t scratch_offset_ = 0;
};

// Quick, and no defence against forgery.
using PieceDigest = LongChecksum::Value;
PieceDigest DigestOfPiece(std::string_view bytes);
absl::StatusOr<std::vector<PieceDigest>> DigestPieces(const FileContent& content,
                                                      int64_t piece_bytes);

}  // namespace fabscope::cli
