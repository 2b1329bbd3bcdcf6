#include "server/store/stored_trace.h"

#include "base/compression.h"
#include "base/status.h"
#include "server/model/chunk_codec.h"

namespace fabscope {

absl::StatusOr<int64_t> CreateImport(Database& database) {
  ASSIGN_OR_RETURN(
      const SqlRows rows,
      database.Query(
          "INSERT INTO imports (expire_time) VALUES (now() + interval '1 day') RETURNING id"));
  return rows[0].Int(0);
}

absl::Status ChunkWriter::WriteChunk(ChunkKind kind, int32_t number, const SpanColumns& spans) {
  constexpr size_t kMaxBytesAtHand = 32 << 20;
  std::string bytes = EncodeChunk(spans);
  encoded_bytes_ += bytes.size();
  if (at_hand_ == nullptr || kind != ChunkKind::kSpans || encoded_bytes_ > kMaxBytesAtHand)
    return Insert(kind, number, std::move(bytes));
  at_hand_->push_back(std::move(bytes));
  return absl::OkStatus();
}

absl::Status ChunkWriter::WriteChunksAtHand(const ChunksAtHand& chunks) {
  for (int32_t number = 0; number < std::ssize(chunks); ++number)
    RETURN_IF_ERROR(Insert(ChunkKind::kSpans, number, chunks[number]));
  return absl::OkStatus();
}

absl::Status ChunkWriter::Insert(ChunkKind kind, int32_t number, std::string bytes) {
  constexpr size_t kBatchBytes = 8 << 20;
  batch_bytes_ += bytes.size();
  SqlValues& row = batch_.emplace_back(SqlValues{import_, static_cast<int>(kind), number});
  row.push_back(SqlValue::Bytea(std::move(bytes)));
  return batch_bytes_ < kBatchBytes ? absl::OkStatus() : Flush();
}

absl::Status ChunkWriter::Flush() {
  if (batch_.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(Transaction transaction, database_.Begin());
  for (const SqlValues& row : batch_)
    RETURN_IF_ERROR(transaction.Run("INSERT INTO chunks VALUES ($1, $2, $3, $4)", row));
  batch_.clear();
  batch_bytes_ = 0;
  return transaction.Commit();
}

absl::StatusOr<SpanColumns> StoredTrace::ReadChunk(ChunkKind kind, int32_t number) const {
  RETURN_IF_ERROR(cancellation_.Check());
  if (kind == ChunkKind::kSpans && number < std::ssize(at_hand_))
    return DecodeChunk(at_hand_[number]);
  ASSIGN_OR_RETURN(const std::string bytes,
                   database_.ReadBulk(fmt::format(
                       "SELECT data FROM chunks WHERE import_id = {} AND kind = {} AND number = {}",
                       import_, static_cast<int>(kind), number)));
  return DecodeChunk(bytes);
}

absl::Status WritePart(Database& database, int64_t import,
                       const google::protobuf::MessageLite& part) {
  return database.Run(
      "INSERT INTO import_parts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
      {import, part.GetTypeName(), SqlValue::Bytea(Compress(part.SerializeAsString()))});
}

absl::Status ReadPart(Database& database, int64_t import, google::protobuf::MessageLite& part) {
  ASSIGN_OR_RETURN(const std::string frame,
                   database.ReadBulk(fmt::format(
                       "SELECT data FROM import_parts WHERE import_id = {} AND kind = '{}'", import,
                       part.GetTypeName())));
  std::string bytes;
  if (Decompress(frame, INT32_MAX, bytes) && part.ParseFromString(bytes)) return absl::OkStatus();
  return Fail(v1::ERROR_REASON_DAMAGED_DATA,
              "its stored profile is damaged; `fabscope reimport` mends it");
}

}  // namespace fabscope
