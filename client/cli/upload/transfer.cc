#include "client/cli/upload/transfer.h"

#include <thread>

#include <absl/random/random.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "base/sha256.h"
#include "client/cli/session.h"
#include "client/cli/upload/piece_sender.h"
#include "client/cli/upload/plan.h"
#include "fabscope/v1/upload.grpc.pb.h"

namespace fabscope::cli {
namespace {

// With fewer pieces, an import that begins early would gain little and hold its slot longer.
constexpr size_t kPiecesWorthOverlapping = 8;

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

absl::Status CheckAllUnchanged(const std::vector<OutgoingFile>& files) {
  for (const OutgoingFile& file : files) RETURN_IF_ERROR(file.content.CheckUnchanged());
  return absl::OkStatus();
}

absl::StatusOr<v1::FinishUploadResponse> SendAndFinish(Connection& server, const v1::Upload& upload,
                                                       const std::vector<OutgoingFile>& files,
                                                       Progress& progress) {
  PieceSender sender(server, upload, files, progress);
  v1::FinishUploadRequest finish;
  finish.set_name(upload.name());
  std::optional<absl::StatusOr<v1::FinishUploadResponse>> early;
  std::jthread finisher;
  if (sender.unsent() >= kPiecesWorthOverlapping) {
    finisher = std::jthread([&server, &early, finish](const std::stop_token& stop) mutable {
      finish.set_await_pieces(true);
      early = server.CallOnce(&v1::UploadService::Stub::FinishUpload, finish, stop);
    });
  }
  // The server cannot store the run while it lacks a piece, and must not if a file has changed.
  const size_t held_back = finisher.joinable() ? 1 : 0;
  absl::Status sent = sender.SendAllBut(held_back);
  if (sent.ok()) sent = CheckAllUnchanged(files);
  if (sent.ok()) sent = sender.SendAllBut(0);
  if (!sent.ok()) finisher.request_stop();
  if (finisher.joinable()) finisher.join();
  const bool is_final = early && !IsTransient(early->status()) &&
                        ReasonOf(early->status()) != v1::ERROR_REASON_UPLOAD_INCOMPLETE;
  if (is_final) return *std::move(early);
  RETURN_IF_ERROR(sent);
  return server.Call(&v1::UploadService::Stub::FinishUpload, finish);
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
  return SendAndFinish(server, upload, outgoing, progress);
}

}  // namespace fabscope::cli
