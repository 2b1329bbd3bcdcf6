#include "client/cli/upload/file_content.h"

#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>

#include "base/parallel.h"
#include "base/status.h"

namespace fabscope::cli {
namespace {

absl::Status ReadFailure(const std::filesystem::path& path) {
  const int error = errno;
  if (error == ENOENT || error == ESTALE) {
    return Fail(v1::ERROR_REASON_NOT_FOUND, "{} has been removed, so nothing is stored",
                path.string());
  }
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
              "cannot read {}: {}; make it readable, or --exclude it", path.string(),
              std::strerror(error));
}

// Should the path have become a pipe, this does not wait for a writer.
FileDescriptor OpenToRead(const std::filesystem::path& path) {
  return FileDescriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

absl::StatusOr<PieceDigest> DigestOfStretch(const FileContent& content, int64_t start,
                                            int64_t end) {
  // So much is still in the processor's cache when it is digested.
  constexpr int64_t kBlockBytes = 128 << 10;
  LongChecksum checksum;
  std::string block;
  for (int64_t offset = start; offset < end; offset += kBlockBytes) {
    const int64_t size = std::min(kBlockBytes, end - offset);
    RETURN_IF_ERROR(content.ReadInto(offset, size, block));
    if (std::ssize(block) < size) return content.ChangeError();
    checksum.Add(block);
  }
  return checksum.value();
}

}  // namespace

absl::StatusOr<FileContent> FileContent::OfFile(const std::filesystem::path& path) {
  // Only opening makes NFS ask its server, and not its cache.
  const FileDescriptor file = OpenToRead(path);
  struct stat facts{};
  if (!file.is_open() || fstat(file.number(), &facts) != 0) return ReadFailure(path);
  FileContent content;
  content.origin_ = path;
  content.size_ = facts.st_size;
  content.stamp_ = {static_cast<int64_t>(facts.st_dev),
                    static_cast<int64_t>(facts.st_ino),
                    facts.st_size,
                    facts.st_mtim.tv_sec,
                    facts.st_mtim.tv_nsec,
                    facts.st_ctim.tv_sec,
                    facts.st_ctim.tv_nsec};
  return content;
}

FileContent FileContent::Unpacked(std::shared_ptr<const FileDescriptor> scratch, int64_t offset,
                                  int64_t size) const {
  FileContent unpacked = *this;
  unpacked.scratch_ = std::move(scratch);
  unpacked.scratch_offset_ = offset;
  unpacked.size_ = size;
  return unpacked;
}

absl::StatusOr<std::string> FileContent::Read(int64_t offset, int64_t max_bytes) const {
  std::string bytes;
  RETURN_IF_ERROR(ReadInto(offset, max_bytes, bytes));
  return bytes;
}

absl::Status FileContent::ReadInto(int64_t offset, int64_t max_bytes, std::string& bytes) const {
  const FileDescriptor own = scratch_ == nullptr ? OpenToRead(origin_) : FileDescriptor();
  const FileDescriptor& file = scratch_ == nullptr ? own : *scratch_;
  if (!file.is_open()) return ReadFailure(origin_);
  bytes.resize(std::clamp<int64_t>(size_ - offset, 0, max_bytes));
  int64_t filled = 0;
  while (filled < std::ssize(bytes)) {
    const ssize_t count = pread(file.number(), bytes.data() + filled, bytes.size() - filled,
                                scratch_offset_ + offset + filled);
    if (count < 0) return ReadFailure(origin_);
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return absl::OkStatus();
}

absl::Status FileContent::CheckUnchanged() const {
  ASSIGN_OR_RETURN(const FileContent now, OfFile(origin_));
  return now.stamp_ == stamp_ ? absl::OkStatus() : ChangeError();
}

absl::Status FileContent::ChangeError() const {
  return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
              "{} changed while it was read, so nothing is stored; upload once the program has "
              "ended, and before it runs again in that folder",
              origin_.string());
}

PieceDigest DigestOfPiece(std::string_view bytes) {
  LongChecksum checksum;
  checksum.Add(bytes);
  return checksum.value();
}

absl::StatusOr<std::vector<PieceDigest>> DigestPieces(const FileContent& content,
                                                      int64_t piece_bytes) {
  std::vector<PieceDigest> digests((content.size() + piece_bytes - 1) / piece_bytes);
  RETURN_IF_ERROR(ForEachInParallel(digests.size(), [&](size_t piece) -> absl::Status {
    const int64_t offset = static_cast<int64_t>(piece) * piece_bytes;
    const int64_t end = std::min(offset + piece_bytes, content.size());
    ASSIGN_OR_RETURN(digests[piece], DigestOfStretch(content, offset, end));
    return absl::OkStatus();
  }));
  return digests;
}

}  // namespace fabscope::cli
