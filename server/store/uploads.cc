#include "server/store/uploads.h"

#include "base/status.h"

namespace fabscope {
namespace {

absl::StatusOr<StoredUpload> SelectUpload(Database& database, const std::string& condition,
                                          const SqlValues& values) {
  ASSIGN_OR_RETURN(const SqlRows rows,
                   database.Query("SELECT id, request FROM uploads WHERE (expire_time IS NULL OR "
                                  "expire_time > now()) AND " +
                                      condition,
                                  values));
  if (rows.empty())
    return Fail(v1::ERROR_REASON_NOT_FOUND, "the upload is unknown or has expired; upload again");
  StoredUpload upload{.id = rows[0].Int(0)};
  if (!upload.request.ParseFromString(rows[0].Text(1))) {
    return Fail(v1::ERROR_REASON_DAMAGED_DATA,
                "the list of the uploaded files is damaged; upload the run again");
  }
  return upload;
}

}  // namespace

absl::StatusOr<StoredUpload> OpenUpload(Database& database, const std::string& project,
                                        const v1::CreateUploadRequest& request) {
  RETURN_IF_ERROR(
      database.Run(R"(
      INSERT INTO uploads (project, request_id, request, expire_time)
      VALUES ($1, $2, $3, now() + interval '1 day')
      ON CONFLICT (project, request_id) DO UPDATE SET expire_time = excluded.expire_time
      WHERE uploads.expire_time IS NOT NULL)",
                   {project, request.request_id(), SqlValue::Bytea(request.SerializeAsString())}));
  return FindUpload(database, project, request.request_id());
}

absl::StatusOr<StoredUpload> FindUpload(Database& database, const std::string& project,
                                        const std::string& request_id) {
  return SelectUpload(database, "project = $1 AND request_id = $2", {project, request_id});
}

absl::StatusOr<StoredUpload> FindUpload(Database& database, int64_t id) {
  return SelectUpload(database, "id = $1", {id});
}

// No client can give an id with a colon.
absl::Status FreeRequestId(Transaction& transaction, int64_t upload) {
  return transaction.Run("UPDATE uploads SET request_id = ':' || id WHERE id = $1", {upload});
}

absl::StatusOr<std::vector<v1::StoredPieces>> SelectStoredPieces(Database& database,
                                                                 int64_t upload) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query(
          "SELECT file_index, piece_index FROM file_pieces WHERE upload_id = $1 ORDER BY 1, 2",
          {upload}));
  std::vector<v1::StoredPieces> files;
  for (const SqlRow& row : rows) {
    const auto file = static_cast<int32_t>(row.Int(0));
    if (files.empty() || files.back().file_index() != file)
      files.emplace_back().set_file_index(file);
    files.back().add_piece_indexes(static_cast<int32_t>(row.Int(1)));
  }
  return files;
}

absl::StatusOr<bool> StorePiece(Database& database, int64_t upload, int32_t file, int32_t piece,
                                std::string frame) {
  SqlValues values = {upload, file, piece};
  values.push_back(SqlValue::Bytea(std::move(frame)));
  ASSIGN_OR_RETURN(const SqlRows added,
                   database.Query("INSERT INTO file_pieces VALUES ($1, $2, $3, $4) "
                                  "ON CONFLICT DO NOTHING RETURNING piece_index",
                                  values));
  return !added.empty();
}

absl::StatusOr<int64_t> CountStoredPieces(Database& database, int64_t upload) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query("SELECT count(*) FROM file_pieces WHERE upload_id = $1", {upload}));
  return rows[0].Int(0);
}

absl::Status CheckAllPiecesStored(Database& database, const StoredUpload& upload) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query("SELECT file_index, count(*) FROM file_pieces WHERE upload_id = $1 GROUP BY 1",
                     {upload.id}));
  std::vector<int64_t> stored(upload.request.files_size());
  for (const SqlRow& row : rows) stored.at(row.Int(0)) = row.Int(1);
  for (int i = 0; i < upload.request.files_size(); ++i) {
    const v1::UploadFile& file = upload.request.files(i);
    if (stored[i] == PieceCount(file.size_bytes())) continue;
    return Fail(v1::ERROR_REASON_UPLOAD_INCOMPLETE,
                "{} has {} of its {} pieces; write the rest, then finish again", file.path(),
                stored[i], PieceCount(file.size_bytes()));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> FetchPiece(Database& database, int64_t upload, int32_t file,
                                       int32_t piece) {
  return database.ReadBulk(fmt::format(
      "SELECT data FROM file_pieces WHERE upload_id = {} AND file_index = {} AND piece_index = {}",
      upload, file, piece));
}

absl::Status DecodePieceOf(const v1::UploadFile& file, int32_t piece, std::string_view frame,
                           DecodedPiece& decoded) {
  if (DecodePiece(frame, kPieceBytes, decoded) &&
      std::ssize(decoded.bytes) == SizeOfPiece(file.size_bytes(), piece)) {
    return absl::OkStatus();
  }
  return Fail(v1::ERROR_REASON_DAMAGED_DATA,
              "{}: piece {} does not decompress; upload the run again, after `fabscope delete` if "
              "it is stored",
              file.path(), piece);
}

}  // namespace fabscope
