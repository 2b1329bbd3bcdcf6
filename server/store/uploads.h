// Uploads, and the pieces of their files.
#pragma once

#include <optional>

#include "base/pieces.h"
#include "fabscope/v1/upload.pb.h"
#include "server/store/database.h"

namespace fabscope {

// Part of the stored format: it says which bytes of a file a piece holds.
inline constexpr int32_t kPieceBytes = 2 << 20;

inline int32_t PieceCount(int64_t file_bytes) {
  return static_cast<int32_t>((file_bytes + kPieceBytes - 1) / kPieceBytes);
}

inline int64_t SizeOfPiece(int64_t file_bytes, int32_t piece) {
  return std::min<int64_t>(kPieceBytes, file_bytes - int64_t{piece} * kPieceBytes);
}

struct StoredUpload {
  int64_t id = 0;
  v1::CreateUploadRequest request;
};

// Returns the upload that has this request id, which is an earlier one if there is any. Either has
// a day from now to be finished.
absl::StatusOr<StoredUpload> OpenUpload(Database& database, const std::string& project,
                                        const v1::CreateUploadRequest& request);

absl::StatusOr<StoredUpload> FindUpload(Database& database, const std::string& project,
                                        const std::string& request_id);
absl::StatusOr<StoredUpload> FindUpload(Database& database, int64_t id);

// Lets the same request id open a new upload. A client may derive the id from the files, and would
// otherwise be led back to this one.
absl::Status FreeRequestId(Transaction& transaction, int64_t upload);

absl::StatusOr<std::vector<v1::StoredPieces>> SelectStoredPieces(Database& database,
                                                                 int64_t upload);

// `frame` is as EncodePiece gives it. The first write of a piece stands, and a later one gives
// false.
absl::StatusOr<bool> StorePiece(Database& database, int64_t upload, int32_t file, int32_t piece,
                                std::string frame);

absl::StatusOr<int64_t> CountStoredPieces(Database& database, int64_t upload);

// An UPLOAD_INCOMPLETE error that names a file, unless every piece is there.
absl::Status CheckAllPiecesStored(Database& database, const StoredUpload& upload);

// As it is stored. One that is not is a CONFLICT error.
absl::StatusOr<std::string> FetchPiece(Database& database, int64_t upload, int32_t file,
                                       int32_t piece);

// Replaces `decoded`. Damage of any kind is a DAMAGED_DATA error.
absl::Status DecodePieceOf(const v1::UploadFile& file, int32_t piece, std::string_view frame,
                           DecodedPiece& decoded);

}  // namespace fabscope
