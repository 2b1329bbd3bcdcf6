#include "client/cli/upload/piece_sender.h"

#include <set>
#include <thread>

#include "base/pieces.h"
#include "fabscope/v1/upload.grpc.pb.h"

namespace fabscope::cli {

PieceSender::PieceSender(Connection& server, const v1::Upload& upload,
                         const std::vector<OutgoingFile>& files, Progress& progress)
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
  // An import begins by looking at the start of every file.
  std::ranges::stable_partition(pieces_, [](const Piece& piece) { return piece.index == 0; });
}

absl::Status PieceSender::SendAllBut(size_t count) {
  // Some encode while others wait for the server.
  constexpr size_t kThreads = 4;
  const auto send_until_done = [this, count] {
    absl::Status status;
    std::string buffer;
    while (const Piece* piece = TakeNext(status, count)) status = Send(*piece, buffer);
  };
  std::vector<std::jthread> threads(std::min(kThreads, unsent()));
  for (std::jthread& thread : threads) thread = std::jthread(send_until_done);
  threads.clear();
  return status_;
}

int64_t PieceSender::OffsetOf(const Piece& piece) const {
  return int64_t{piece.index} * upload_.piece_size_bytes();
}

int64_t PieceSender::SizeOf(const Piece& piece) const {
  return std::min<int64_t>(upload_.piece_size_bytes(),
                           files_[piece.file].content.size() - OffsetOf(piece));
}

const PieceSender::Piece* PieceSender::TakeNext(const absl::Status& last, size_t spared) {
  const std::lock_guard lock(mutex_);
  status_.Update(last);
  return status_.ok() && unsent() > spared ? &pieces_[next_++] : nullptr;
}

absl::Status PieceSender::Send(const Piece& piece, std::string& bytes) {
  const OutgoingFile& file = files_[piece.file];
  RETURN_IF_ERROR(file.content.ReadInto(OffsetOf(piece), SizeOf(piece), bytes));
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

}  // namespace fabscope::cli
