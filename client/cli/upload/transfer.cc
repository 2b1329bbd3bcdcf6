#include "client/cli/upload/transfer.h"

#include <fstream>
#include <thread>

#include <absl/random/random.h>

#include "base/compression.h"
#include "client/cli/session.h"
#include "client/cli/upload/plan.h"
#include "client/cli/upload/progress.h"
#include "fabscope/v1/upload.grpc.pb.h"

namespace fabscope::cli {
namespace {

// Some compress while others wait for the server.
constexpr size_t kSenderThreads = 4;

class PieceSender {
 public:
  PieceSender(Connection& server, const v1::CreateUploadRequest& request, const v1::Upload& upload,
              LocalFiles& files, Progress& progress)
      : server_(server), upload_(upload), progress_(progress) {
    for (int32_t index = 0; index < request.files_size(); ++index) {
      const v1::UploadFile& file = request.files(index);
      for (int64_t offset = 0; offset < file.size_bytes(); offset += upload.piece_size_bytes()) {
        pieces_.push_back(
            {&files.by_path().at(file.path()).source, index, offset,
             std::min<int64_t>(upload.piece_size_bytes(), file.size_bytes() - offset)});
      }
    }
  }

  absl::Status SendAll() {
    std::vector<std::jthread> threads(std::min(kSenderThreads, pieces_.size()));
    for (std::jthread& thread : threads) thread = std::jthread([this] { SendUntilDone(); });
    threads.clear();
    return status_;
  }

 private:
  struct Piece {
    const std::filesystem::path* source;
    int32_t file;
    int64_t offset;
    int64_t size;
  };

  // Null when all are taken or one has failed.
  const Piece* TakeNext(const absl::Status& last) {
    const std::lock_guard lock(mutex_);
    status_.Update(last);
    return status_.ok() && next_ < pieces_.size() ? &pieces_[next_++] : nullptr;
  }

  void SendUntilDone() {
    std::string buffer;
    absl::Status status;
    while (const Piece* piece = TakeNext(status)) status = Send(*piece, buffer);
  }

  absl::Status Send(const Piece& piece, std::string& buffer) {
    buffer.resize(piece.size);
    if (!std::ifstream(*piece.source, std::ios::binary)
             .seekg(piece.offset)
             .read(buffer.data(), piece.size)) {
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                  "{} changed while it was read; upload once the program has ended",
                  piece.source->string());
    }
    v1::WritePieceRequest request;
    request.set_upload(upload_.name());
    request.set_file_index(piece.file);
    request.set_piece_index(static_cast<int32_t>(piece.offset / upload_.piece_size_bytes()));
    request.set_zstd(Compress(buffer));
    RETURN_IF_ERROR(server_.Call(&v1::UploadService::Stub::WritePiece, request).status());
    progress_.Add(piece.size);
    return absl::OkStatus();
  }

  Connection& server_;
  const v1::Upload& upload_;
  Progress& progress_;
  std::vector<Piece> pieces_;
  std::mutex mutex_;
  size_t next_ = 0;
  absl::Status status_;
};

}  // namespace

std::string NewRequestId() {
  absl::BitGen random;
  return fmt::format("{:016x}{:016x}", absl::Uniform<uint64_t>(random),
                     absl::Uniform<uint64_t>(random));
}

absl::StatusOr<v1::FinishUploadResponse> SendRun(Connection& server,
                                                 v1::CreateUploadRequest request,
                                                 LocalFiles& files) {
  ASSIGN_OR_RETURN(const v1::PlanUploadResponse plan, PlanLocalFiles(server, request, files));
  if (!plan.refusal().empty()) return MakeError(v1::ERROR_REASON_BAD_REQUEST, plan.refusal());
  int64_t total_bytes = 0;
  for (auto& [path, file] : files.by_path()) {
    if (file.named && !file.left_out.empty())
      Tell(fmt::format("note: leaving out {}: {}", path, file.left_out));
    if (!file.left_out.empty()) continue;
    RETURN_IF_ERROR(files.Decompress(file));
    v1::UploadFile& described = *request.add_files();
    described.set_path(path);
    described.set_size_bytes(static_cast<int64_t>(std::filesystem::file_size(file.source)));
    total_bytes += described.size_bytes();
  }
  ASSIGN_OR_RETURN(const v1::Upload upload,
                   server.Call(&v1::UploadService::Stub::CreateUpload, request));
  Progress progress(total_bytes);
  RETURN_IF_ERROR(PieceSender(server, request, upload, files, progress).SendAll());
  v1::FinishUploadRequest finish;
  finish.set_name(upload.name());
  return server.Call(&v1::UploadService::Stub::FinishUpload, finish);
}

}  // namespace fabscope::cli
