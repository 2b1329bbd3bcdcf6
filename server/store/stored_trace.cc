#include "server/store/stored_trace.h"

#include <array>
#include <utility>

#include <fmt/format.h>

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
  constexpr size_t kMaxBytesAtHand = 16 << 20;
  constexpr size_t kBatchBytes = 1 << 20;
  std::string bytes = EncodeChunk(spans);
  batch_.kinds.push_back(static_cast<int64_t>(kind));
  batch_.numbers.push_back(number);
  batch_.starts.push_back(std::ssize(batch_.bytes) + 1);
  batch_.sizes.push_back(std::ssize(bytes));
  batch_.bytes += bytes;
  encoded_bytes_ += bytes.size();
  if (at_hand_ != nullptr && kind == ChunkKind::kSpans && encoded_bytes_ <= kMaxBytesAtHand)
    at_hand_->push_back(std::move(bytes));
  if (batch_.bytes.size() < kBatchBytes) return absl::OkStatus();
  RETURN_IF_ERROR(AwaitLastBatch());
  last_batch_ =
      std::async(std::launch::async, &ChunkWriter::Store, this, std::exchange(batch_, {}));
  return absl::OkStatus();
}

absl::Status ChunkWriter::Flush() {
  if (!batch_.kinds.empty()) RETURN_IF_ERROR(Store(std::exchange(batch_, {})));
  return AwaitLastBatch();
}

absl::Status ChunkWriter::AwaitLastBatch() {
  return last_batch_.valid() ? last_batch_.get() : absl::OkStatus();
}

absl::Status ChunkWriter::Store(Batch batch) const {
  SqlValues values = {import_, SqlValue::Array(batch.kinds), SqlValue::Array(batch.numbers),
                      SqlValue::Array(batch.starts), SqlValue::Array(batch.sizes)};
  values.push_back(SqlValue::Bytea(std::move(batch.bytes)));
  return database_.Run(R"(
      INSERT INTO chunks SELECT $1, kind, number, substring($6::bytea FROM start FOR size)
      FROM unnest($2::smallint[], $3::int[], $4::int[], $5::int[]) AS c (kind, number, start, size))",
                       values);
}

absl::StatusOr<SpanColumns> StoredTrace::ReadChunk(ChunkKind kind, int32_t number) const {
  RETURN_IF_ERROR(cancellation_.Check());
  if (kind == ChunkKind::kSpans && number < std::ssize(shortcuts_.at_hand))
    return DecodeChunk(shortcuts_.at_hand[number]);
  if (kind == ChunkKind::kSpans && shortcuts_.cache != nullptr && IsSmall(number))
    return ReadSmallChunk(number);
  ASSIGN_OR_RETURN(const std::string bytes,
                   database_.ReadBulk(fmt::format(
                       "SELECT data FROM chunks WHERE import_id = {} AND kind = {} AND number = {}",
                       import_, static_cast<int>(kind), number)));
  return DecodeChunk(bytes);
}

// A statement costs as much as decoding some thousand spans.
bool StoredTrace::IsSmall(int32_t number) const {
  constexpr int32_t kMostSpans = 512;
  return profile_.chunks(number).span_count() <= kMostSpans;
}

absl::StatusOr<SpanColumns> StoredTrace::ReadSmallChunk(int32_t number) const {
  constexpr int32_t kChunksOfBlock = 64;
  // By number, from the block's first. Empty for those that are not small.
  using Block = std::array<std::string, kChunksOfBlock>;
  const int32_t first = number - number % kChunksOfBlock;
  const std::string key = fmt::format("{} {}", shortcuts_.cache_key, first);
  if (const auto known = shortcuts_.cache->Find<Block>(key))
    return DecodeChunk((*known)[number - first]);
  std::vector<int32_t> numbers;
  for (int32_t other = first; other < std::min(first + kChunksOfBlock, profile_.chunks_size());
       ++other) {
    if (IsSmall(other)) numbers.push_back(other);
  }
  // Without the range, a table that has no statistics yet is searched for all of the import.
  const std::string select = fmt::format(
      "SELECT data FROM chunks WHERE import_id = {} AND kind = 0 AND number BETWEEN {} AND {} "
      "AND number IN ({}) ORDER BY number",
      import_, numbers.front(), numbers.back(), fmt::join(numbers, ","));
  ASSIGN_OR_RETURN(std::vector<std::string> chunks, database_.ReadBulks(select, numbers.size()));
  const auto block = std::make_shared<Block>();
  size_t bytes = sizeof(Block);
  for (size_t i = 0; i < numbers.size(); ++i) {
    bytes += chunks[i].size();
    (*block)[numbers[i] - first] = std::move(chunks[i]);
  }
  shortcuts_.cache->Put(key, block, bytes);
  return DecodeChunk((*block)[number - first]);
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
