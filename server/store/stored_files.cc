#include "server/store/stored_files.h"

#include "base/read_ahead.h"
#include "base/sha256.h"
#include "base/status.h"

namespace fabscope {

class StoredFiles::Stream : public ByteStream {
 public:
  Stream(StoredFiles& files, size_t file)
      : digest_(files.digests_[file]),
        pieces_(
            PieceCount(files.Size(file)), kPiecesAhead,
            [&files, file](size_t piece, std::string& bytes) {
              return files.Read(file, static_cast<int32_t>(piece), bytes);
            },
            std::clamp(std::thread::hardware_concurrency(), 1U, kMostDecoders),
            [this](const std::string& bytes) { hash_.Add(bytes); }) {}

  absl::StatusOr<std::string_view> Next() override {
    ASSIGN_OR_RETURN(const std::string* piece, pieces_.Next());
    if (piece != nullptr) return std::string_view(*piece);
    if (digest_.empty()) digest_ = hash_.Hex();
    return std::string_view();
  }

 private:
  // More would only wait for the parser.
  static constexpr unsigned kMostDecoders = 3;
  static constexpr size_t kPiecesAhead = 5;

  std::string& digest_;
  Sha256 hash_;
  ReadAhead<std::string> pieces_;
};

StoredFiles::StoredFiles(Database& database, const StoredUpload& upload,
                         const Cancellation& cancellation, AwaitPiece await_piece)
    : database_(database),
      upload_(upload),
      cancellation_(cancellation),
      await_piece_(std::move(await_piece)),
      digests_(upload.request.files_size()) {}

absl::Status StoredFiles::Read(size_t file, int32_t piece, std::string& content) const {
  for (int tries = 0;; ++tries) {
    RETURN_IF_ERROR(cancellation_.Check());
    absl::Status status = ReadPiece(database_, upload_, static_cast<int32_t>(file), piece, content);
    if (!await_piece_ || ReasonOf(status) != v1::ERROR_REASON_CONFLICT) return status;
    RETURN_IF_ERROR(await_piece_(tries));
  }
}

absl::StatusOr<std::string> StoredFiles::Head(size_t file) {
  std::string head;
  if (Size(file) > 0) RETURN_IF_ERROR(Read(file, 0, head));
  return head;
}

std::unique_ptr<ByteStream> StoredFiles::Open(size_t file) {
  return std::make_unique<Stream>(*this, file);
}

absl::StatusOr<std::string> StoredFiles::Digest(size_t file) {
  if (!digests_[file].empty()) return digests_[file];
  Stream stream(*this, file);
  while (digests_[file].empty()) RETURN_IF_ERROR(stream.Next().status());
  return digests_[file];
}

}  // namespace fabscope
