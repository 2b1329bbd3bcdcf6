#include "server/store/stored_files.h"

#include <array>
#include <condition_variable>
#include <thread>

#include "base/sha256.h"
#include "base/status.h"

namespace fabscope {

class StoredFiles::Stream : public ByteStream {
 public:
  Stream(StoredFiles& files, size_t file)
      : files_(files),
        file_(file),
        count_(PieceCount(files.Size(file))),
        fetcher_([this] { FetchAll(); }) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  ~Stream() override {
    Update([&] { abandoned_ = true; });
    fetcher_.join();
  }

  absl::StatusOr<std::string_view> Next() override {
    Update([&] { released_ = taken_; });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return fetched_ > taken_ || outcome_.has_value(); });
    if (fetched_ > taken_) return std::string_view(buffers_[taken_++ % buffers_.size()]);
    RETURN_IF_ERROR(outcome_.value_or(absl::OkStatus()));
    files_.digests_[file_] = digest_;
    return std::string_view();
  }

 private:
  template <typename Change>
  void Update(const Change& change) {
    {
      const std::lock_guard lock(mutex_);
      change();
    }
    changed_.notify_all();
  }

  bool AwaitFreeBuffer() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return abandoned_ || fetched_ - released_ < std::ssize(buffers_); });
    return !abandoned_;
  }

  void FetchAll() {
    Sha256 digest;
    absl::Status status;
    for (int32_t piece = 0; piece < count_ && status.ok() && AwaitFreeBuffer(); ++piece) {
      std::string& buffer = buffers_[piece % buffers_.size()];
      status = files_.Read(file_, piece, buffer);
      if (!status.ok()) break;
      digest.Add(buffer);
      Update([&] { ++fetched_; });
    }
    Update([&] {
      digest_ = digest.Hex();
      outcome_ = status;
    });
  }

  StoredFiles& files_;
  size_t file_;
  int32_t count_;
  std::array<std::string, 4> buffers_;

  std::mutex mutex_;
  std::condition_variable changed_;
  // Pieces filled, handed to the reader, and no longer used by it.
  int32_t fetched_ = 0;
  int32_t taken_ = 0;
  int32_t released_ = 0;
  bool abandoned_ = false;
  std::string digest_;
  std::optional<absl::Status> outcome_;

  std::thread fetcher_;
};

StoredFiles::StoredFiles(Database& database, const StoredUpload& upload,
                         const Cancellation& cancellation)
    : database_(database),
      upload_(upload),
      cancellation_(cancellation),
      digests_(upload.request.files_size()) {}

absl::Status StoredFiles::Read(size_t file, int32_t piece, std::string& content) const {
  RETURN_IF_ERROR(cancellation_.Check());
  return ReadPiece(database_, upload_, static_cast<int32_t>(file), piece, content);
}

absl::StatusOr<std::string> StoredFiles::Head(size_t file) {
  std::string head;
  if (Size(file) > 0) RETURN_IF_ERROR(Read(file, 0, head));
  return head;
}

std::unique_ptr<ByteStream> StoredFiles::Open(size_t file) {
  return std::make_unique<Stream>(*this, file);
}

absl::StatusOr<std::string> StoredFiles::Digest(size_t file) {
  if (!digests_[file].empty()) return digests_[file];
  Stream stream(*this, file);
  while (digests_[file].empty()) RETURN_IF_ERROR(stream.Next().status());
  return digests_[file];
}

}  // namespace fabscope
