#include "client/cli/upload/transfer.h"

#include <set>
#include <thread>

#include <absl/random/random.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "base/pieces.h"
#include "base/sha256.h"
#include "client/cli/session.h"
#include "client/cli/upload/plan.h"
#include "client/cli/upload/progress.h"
#include "fabscope/v1/upload.grpc.pb.h"

namespace fabscope::cli {
namespace {

// Some compress while others wait for the server.
constexpr size_t kSenderThreads = 4;

struct OutgoingFile {
  FileContent content;
  std::vector<PieceDigest> digests;
};

std::string RequestIdOf(v1::CreateUploadRequest request, const std::vector<OutgoingFile>& files) {
  request.clear_request_id();
  request.clear_ancestors();
  std::string details;
  {
    google::protobuf::io::StringOutputStream output(&details);
    google::protobuf::io::CodedOutputStream encoder(&output);
    // Otherwise the labels come in any order.
    encoder.SetSerializationDeterministic(true);
    request.SerializeToCodedStream(&encoder);
  }
  Sha256 digest;
  digest.Add(details);
  for (const OutgoingFile& file : files) {
    for (const auto& [low, high] : file.digests)
      digest.Add(fmt::format("{:016x}{:016x}", low, high));
  }
  return digest.Hex();
}

class PieceSender {
 public:
  PieceSender(Connection& server, const v1::Upload& upload, const std::vector<OutgoingFile>& files,
              Progress& progress)
      : server_(server), upload_(upload), files_(files), progress_(progress) {
    std::set<Piece> stored;
    for (const v1::StoredPieces& file : upload.stored_pieces()) {
      for (const int32_t index : file.piece_indexes()) stored.insert({file.file_index(), index});
    }
    for (int32_t file = 0; file < std::ssize(files); ++file) {
      for (int32_t index = 0; index < std::ssize(files[file].digests); ++index) {
        const Piece piece{.file = file, .index = index};
        if (stored.contains(piece)) {
          progress_.Add(SizeOf(piece));
        } else {
          pieces_.push_back(piece);
        }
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
    int32_t file = 0;
    int32_t index = 0;

    friend auto operator<=>(const Piece&, const Piece&) = default;
  };

  int64_t OffsetOf(const Piece& piece) const {
    return int64_t{piece.index} * upload_.piece_size_bytes();
  }

  int64_t SizeOf(const Piece& piece) const {
    return std::min<int64_t>(upload_.piece_size_bytes(),
                             files_[piece.file].content.size() - OffsetOf(piece));
  }

  // Null when all are taken or one has failed.
  const Piece* TakeNext(const absl::Status& last) {
    const std::lock_guard lock(mutex_);
    status_.Update(last);
    return status_.ok() && next_ < pieces_.size() ? &pieces_[next_++] : nullptr;
  }

  void SendUntilDone() {
    absl::Status status;
    while (const Piece* piece = TakeNext(status)) status = Send(*piece);
  }

  absl::Status Send(const Piece& piece) {
    const OutgoingFile& file = files_[piece.file];
    ASSIGN_OR_RETURN(const std::string bytes, file.content.Read(OffsetOf(piece), SizeOf(piece)));
    // Before it is sent, since a later try with the same digests would build on it.
    if (DigestOfPiece(bytes) != file.digests[piece.index]) return file.content.ChangeError();
    v1::WritePieceRequest request;
    request.set_upload(upload_.name());
    request.set_file_index(piece.file);
    request.set_piece_index(piece.index);
    std::string encoded = EncodePiece(bytes);
    IsInColumns(encoded) ? request.set_columns(std::move(encoded))
                         : request.set_zstd(std::move(encoded));
    RETURN_IF_ERROR(server_.Call(&v1::UploadService::Stub::WritePiece, request).status());
    progress_.Add(SizeOf(piece));
    return absl::OkStatus();
  }

  Connection& server_;
  const v1::Upload& upload_;
  const std::vector<OutgoingFile>& files_;
  Progress& progress_;
  std::vector<Piece> pieces_;
  std::mutex mutex_;
  size_t next_ = 0;
  absl::Status status_;
};

absl::Status CheckAllUnchanged(const std::vector<OutgoingFile>& files) {
  for (const OutgoingFile& file : files) RETURN_IF_ERROR(file.content.CheckUnchanged());
  return absl::OkStatus();
}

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
  std::vector<OutgoingFile> outgoing;
  for (const v1::FilePlan& planned : plan.files()) {
    LocalFile& file = files.by_path().at(planned.path());
    if (file.named && !planned.send())
      Tell(fmt::format("note: leaving out {}: {}", planned.path(), planned.reason()));
    if (!planned.send()) continue;
    RETURN_IF_ERROR(files.Decompress(file));
    outgoing.push_back({.content = file.content});
    v1::UploadFile& described = *request.add_files();
    described.set_path(planned.path());
    described.set_size_bytes(file.content.size());
    total_bytes += file.content.size();
  }
  // The server refuses these, and says so before all of them have been read here.
  if (total_bytes > plan.max_upload_bytes())
    RETURN_IF_ERROR(server.Call(&v1::UploadService::Stub::CreateUpload, request).status());
  for (OutgoingFile& file : outgoing) {
    ASSIGN_OR_RETURN(file.digests, DigestPieces(file.content, plan.piece_size_bytes()));
  }
  RETURN_IF_ERROR(CheckAllUnchanged(outgoing));
  if (!outgoing.empty()) request.set_request_id(RequestIdOf(request, outgoing));

  ASSIGN_OR_RETURN(const v1::Upload upload,
                   server.Call(&v1::UploadService::Stub::CreateUpload, request));
  Progress progress(total_bytes);
  RETURN_IF_ERROR(PieceSender(server, upload, outgoing, progress).SendAll());
  RETURN_IF_ERROR(CheckAllUnchanged(outgoing));
  v1::FinishUploadRequest finish;
  finish.set_name(upload.name());
  return server.Call(&v1::UploadService::Stub::FinishUpload, finish);
}

}  // namespace fabscope::cli
