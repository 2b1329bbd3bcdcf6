// An import in the database: its chunks of spans, and the messages that describe them.
#pragma once

#include <span>

#include "server/model/cache.h"
#include "server/model/cancellation.h"
#include "server/model/trace.h"
#include "server/store/database.h"

namespace fabscope {

// Returns a new import's id. The import is swept unless a run points at it within a day.
absl::StatusOr<int64_t> CreateImport(Database& database);

// The first span chunks of an import, encoded, by number. Ingest reads its chunks several times
// right after making them, and stores these only then: parsing keeps two cores busy, and reading
// one.
using ChunksAtHand = std::vector<std::string>;

// Stores chunks in batches, and holds no connection between them. An import also reads while it
// writes, and would otherwise wait for ever behind a pooler with few connections.
class ChunkWriter : public SpanSink {
 public:
  // The database must outlive this. The first span chunks go into `at_hand`, if there is one, and
  // are not stored until they are given to WriteChunksAtHand.
  ChunkWriter(Database& database, int64_t import, ChunksAtHand* at_hand = nullptr)
      : database_(database), import_(import), at_hand_(at_hand) {}

  absl::Status WriteChunk(ChunkKind kind, int32_t number, const SpanColumns& spans) override;
  absl::Status WriteChunksAtHand(const ChunksAtHand& chunks);

  // Stores the batch so far. Call it after the last chunk.
  absl::Status Flush();

 private:
  absl::Status Insert(ChunkKind kind, int32_t number, std::string bytes);

  Database& database_;
  int64_t import_;
  ChunksAtHand* at_hand_;
  size_t encoded_bytes_ = 0;
  std::vector<SqlValues> batch_;
  size_t batch_bytes_ = 0;
};

// Where a trace finds chunks without asking the database for each. Any may be absent.
struct ChunkShortcuts {
  std::span<const std::string> at_hand;
  // For small chunks, which are fetched with their neighbours. The key tells this trace from
  // others.
  Cache* cache = nullptr;
  std::string cache_key;
};

class StoredTrace : public TraceReader {
 public:
  // The references must outlive this.
  StoredTrace(Database& database, int64_t import, const Profile& profile,
              const Cancellation& cancellation, ChunkShortcuts shortcuts)
      : database_(database),
        import_(import),
        profile_(profile),
        cancellation_(cancellation),
        shortcuts_(std::move(shortcuts)) {}

  const Profile& profile() const override { return profile_; }
  absl::StatusOr<SpanColumns> ReadChunk(ChunkKind kind, int32_t number) const override;

 private:
  bool IsSmall(int32_t number) const;
  absl::StatusOr<SpanColumns> ReadSmallChunk(int32_t number) const;

  Database& database_;
  int64_t import_;
  const Profile& profile_;
  const Cancellation& cancellation_;
  ChunkShortcuts shortcuts_;
};

// An import holds at most one message of each type.
absl::Status WritePart(Database& database, int64_t import,
                       const google::protobuf::MessageLite& part);
absl::Status ReadPart(Database& database, int64_t import, google::protobuf::MessageLite& part);

}  // namespace fabscope
