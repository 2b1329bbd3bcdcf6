// An import in the database: its chunks of spans, and the messages that describe them.
#pragma once

#include <future>
#include <span>

#include "server/model/cache.h"
#include "server/model/cancellation.h"
#include "server/model/trace.h"
#include "server/store/database.h"

namespace fabscope {

// Returns a new import's id. The import is swept unless a run points at it within a day.
absl::StatusOr<int64_t> CreateImport(Database& database);

// The first span chunks of an import, encoded, by number. Ingest reads its chunks again right after
// making them.
using ChunksAtHand = std::vector<std::string>;

// Stores chunks in batches, each while the next is filled, and holds no connection between them. An
// import also reads while it writes, and would otherwise wait for ever behind a pooler with few
// connections.
class ChunkWriter : public SpanSink {
 public:
  // The database must outlive this. The first span chunks also go into `at_hand`, if there is one.
  ChunkWriter(Database& database, int64_t import, ChunksAtHand* at_hand = nullptr)
      : database_(database), import_(import), at_hand_(at_hand) {}

  absl::Status WriteChunk(ChunkKind kind, int32_t number, const SpanColumns& spans) override;

  // Returns once all chunks so far are stored. Call it after the last.
  absl::Status Flush();

 private:
  // Many chunks for one statement, which can take only one bytea.
  struct Batch {
    std::vector<int64_t> kinds;
    std::vector<int64_t> numbers;
    // Of each in `bytes`, from 1.
    std::vector<int64_t> starts;
    std::vector<int64_t> sizes;
    std::string bytes;
  };

  absl::Status Store(Batch batch) const;
  absl::Status AwaitLastBatch();

  Database& database_;
  int64_t import_;
  ChunksAtHand* at_hand_;
  size_t encoded_bytes_ = 0;
  Batch batch_;
  // Last, so that it ends before the rest goes.
  std::future<absl::Status> last_batch_;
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
