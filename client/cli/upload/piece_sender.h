// Encodes and sends the pieces that an upload lacks, several at once.
#pragma once

#include <mutex>
#include <vector>

#include "client/cli/connection.h"
#include "client/cli/upload/file_content.h"
#include "client/cli/upload/progress.h"
#include "fabscope/v1/upload.pb.h"

namespace fabscope::cli {

struct OutgoingFile {
  FileContent content;
  std::vector<PieceDigest> digests;
};

class PieceSender {
 public:
  // All must outlive this.
  PieceSender(Connection& server, const v1::Upload& upload, const std::vector<OutgoingFile>& files,
              Progress& progress);

  size_t unsent() const { return pieces_.size() - next_; }

  // Leaves the last `count` unsent.
  absl::Status SendAllBut(size_t count);

 private:
  struct Piece {
    int32_t file = 0;
    int32_t index = 0;

    friend auto operator<=>(const Piece&, const Piece&) = default;
  };

  int64_t OffsetOf(const Piece& piece) const;
  int64_t SizeOf(const Piece& piece) const;
  // Null when only `spared` are left, or one has failed.
  const Piece* TakeNext(const absl::Status& last, size_t spared);
  // `bytes` is memory to read it into.
  absl::Status Send(const Piece& piece, std::string& bytes);

  Connection& server_;
  const v1::Upload& upload_;
  const std::vector<OutgoingFile>& files_;
  Progress& progress_;
  std::vector<Piece> pieces_;
  std::mutex mutex_;
  size_t next_ = 0;
  absl::Status status_;
};

}  // namespace fabscope::cli
