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
            [&files, file](size_t piece, DecodedPiece& decoded) {
              return files.Read(file, static_cast<int32_t>(piece), decoded);
            },
            kDecoders, [this](const DecodedPiece& decoded) { hash_.Add(decoded.bytes); }) {}

  absl::StatusOr<std::string_view> Next() override {
    ASSIGN_OR_RETURN(piece_, pieces_.Next());
    if (piece_ != nullptr) return std::string_view(piece_->bytes);
    if (digest_.empty()) digest_ = hash_.Hex();
    return std::string_view();
  }

  const columns::LineTable* table() const override { return piece_->table_or_null(); }

 private:
  // One digests while the others decode. More would only wait for the digest.
  static constexpr size_t kDecoders = 3;
  static constexpr size_t kPiecesAhead = 5;

  std::string& digest_;
  Sha256 hash_;
  const DecodedPiece* piece_ = nullptr;
  ReadAhead<DecodedPiece> pieces_;
};

absl::Status StoredFiles::Read(size_t file, int32_t piece, DecodedPiece& decoded) const {
  ASSIGN_OR_RETURN(const std::string frame, fetch_(static_cast<int32_t>(file), piece));
  return DecodePieceOf(Described(file), piece, frame, decoded);
}

absl::StatusOr<std::string> StoredFiles::Head(size_t file) {
  DecodedPiece head;
  if (Size(file) > 0) RETURN_IF_ERROR(Read(file, 0, head));
  return std::move(head.bytes);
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
