#pragma once

#include <functional>
#include <vector>

#include "server/model/files.h"
#include "server/store/uploads.h"

namespace fabscope {

// The files of an upload. Each stream fetches, decodes and digests a few pieces ahead on threads of
// its own, so that the reader only parses.
class StoredFiles : public FileSource {
 public:
  // Gives a piece as it is stored. It is called from several threads.
  using Fetch = std::function<absl::StatusOr<std::string>(int32_t file, int32_t piece)>;

  // The upload must outlive this.
  StoredFiles(const StoredUpload& upload, Fetch fetch)
      : upload_(upload), fetch_(std::move(fetch)), digests_(upload.request.files_size()) {}

  size_t file_count() const override { return digests_.size(); }
  const std::string& Path(size_t file) const override { return Described(file).path(); }
  int64_t Size(size_t file) const override { return Described(file).size_bytes(); }
  absl::StatusOr<std::string> Head(size_t file) override;
  std::unique_ptr<ByteStream> Open(size_t file) override;

  // SHA-256 in hex. Free for a file that was read to its end.
  absl::StatusOr<std::string> Digest(size_t file);

 private:
  class Stream;

  const v1::UploadFile& Described(size_t file) const {
    return upload_.request.files(static_cast<int>(file));
  }
  absl::Status Read(size_t file, int32_t piece, DecodedPiece& decoded) const;

  const StoredUpload& upload_;
  Fetch fetch_;
  std::vector<std::string> digests_;
};

}  // namespace fabscope
