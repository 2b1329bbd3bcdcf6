#pragma once

#include <functional>
#include <vector>

#include "server/model/cancellation.h"
#include "server/model/files.h"
#include "server/store/uploads.h"

namespace fabscope {

// The files of an upload. Each stream fetches, decodes and digests a few pieces ahead on threads of
// its own, so that the reader only parses.
class StoredFiles : public FileSource {
 public:
  // Called, from any thread, when a piece is not stored yet, with the number of earlier calls for
  // that piece. It pauses, or gives up with an error.
  using AwaitPiece = std::function<absl::Status(int tries)>;

  // The references must outlive this. Without `await_piece`, a missing piece is an error.
  StoredFiles(Database& database, const StoredUpload& upload, const Cancellation& cancellation,
              AwaitPiece await_piece);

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
  absl::Status Read(size_t file, int32_t piece, std::string& content) const;

  Database& database_;
  const StoredUpload& upload_;
  const Cancellation& cancellation_;
  AwaitPiece await_piece_;
  std::vector<std::string> digests_;
};

}  // namespace fabscope
