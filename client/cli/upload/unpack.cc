#include "client/cli/upload/unpack.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <utility>

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope::cli {

namespace fs = std::filesystem;

namespace {

// As much as a server takes for one run, and as many files as a large build folder has.
constexpr int64_t kMaxUnpackedBytes = int64_t{64} << 30;
constexpr int64_t kMaxUnpackedFiles = 1'000'000;
// Times and ids keep a trace from shrinking that far. Little enough may have any ratio, such as an
// empty bitstream.
constexpr int64_t kMaxExpansion = 500;
constexpr int64_t kHarmlessBytes = int64_t{256} << 20;

}  // namespace

class Unpacker::Reader {
 public:
  enum class Expects : bool { kOneFile, kArchive };

  Reader(const FileContent& file, Expects expects) : file_(file) {
    archive_read_support_filter_gzip(get());
    archive_read_support_filter_xz(get());
    archive_read_support_filter_zstd(get());
    archive_read_support_filter_bzip2(get());
    archive_read_support_format_raw(get());
    archive_read_support_format_empty(get());
    if (expects == Expects::kArchive) {
      archive_read_support_format_tar(get());
      archive_read_support_format_zip(get());
    }
    archive_read_set_callback_data(get(), this);
    archive_read_set_read_callback(get(), ReadBlock);
    archive_read_set_seek_callback(get(), Seek);
    opened_ = archive_read_open1(get()) == ARCHIVE_OK;
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  archive* get() const { return archive_.get(); }
  const FileContent& file() const { return file_; }

  // The bytes of the packed file that were read since the last call.
  int64_t TakePackedBytes() {
    const int64_t before = std::exchange(packed_bytes_, archive_filter_bytes(get(), -1));
    return packed_bytes_ - before;
  }

  // Null after the last.
  absl::StatusOr<archive_entry*> NextEntry() {
    archive_entry* entry = nullptr;
    const int result = opened_ ? archive_read_next_header(get(), &entry) : ARCHIVE_FATAL;
    if (result < ARCHIVE_WARN || result == ARCHIVE_RETRY) return Failure();
    at_end_ = result == ARCHIVE_EOF;
    if (at_end_) return nullptr;
    if ((archive_format(get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR)
      tar_bytes_left_ = archive_entry_size(entry);
    return entry;
  }

  // Shorter than asked only at the entry's end.
  absl::StatusOr<std::string> Read(size_t max_bytes) {
    std::string bytes(at_end_ ? 0 : max_bytes, '\0');
    la_ssize_t size = at_end_ ? 0 : archive_read_data(get(), bytes.data(), bytes.size());
    if (size < 0) return Failure();
    // libarchive stops short at a hole that ends a sparse entry. The buffer holds its zeros.
    if (tar_bytes_left_) {
      size = std::min<int64_t>(std::ssize(bytes), *tar_bytes_left_);
      *tar_bytes_left_ -= size;
    }
    bytes.resize(size);
    return bytes;
  }

 private:
  static la_ssize_t ReadBlock(archive* /*archive*/, void* reader, const void** block) {
    // Of most files only the start is wanted.
    constexpr int64_t kFirstBlockBytes = 16 << 10;
    constexpr int64_t kBlockBytes = 256 << 10;
    Reader& self = *static_cast<Reader*>(reader);
    self.block_ =
        self.file_.Read(self.position_, self.position_ == 0 ? kFirstBlockBytes : kBlockBytes);
    if (!self.block_.ok()) return ARCHIVE_FATAL;
    self.position_ += std::ssize(*self.block_);
    *block = self.block_->data();
    return std::ssize(*self.block_);
  }

  static la_int64_t Seek(archive* /*archive*/, void* reader, la_int64_t offset, int whence) {
    Reader& self = *static_cast<Reader*>(reader);
    if (whence == SEEK_CUR) offset += self.position_;
    if (whence == SEEK_END) offset += self.file_.size();
    if (offset < 0) return ARCHIVE_FATAL;
    self.position_ = offset;
    return offset;
  }

  absl::Status Failure() const {
    RETURN_IF_ERROR(block_.status());
    const char* cause = archive_error_string(get());
    return Fail(v1::ERROR_REASON_UNREADABLE_FILE, "cannot unpack {}: {}; copy or pack it again",
                file_.origin().string(), cause != nullptr ? cause : "it is cut off or damaged");
  }

  const FileContent& file_;
  int64_t position_ = 0;
  absl::StatusOr<std::string> block_ = std::string();
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  int64_t packed_bytes_ = 0;
  // Of the current entry. Other formats need not know its size beforehand.
  std::optional<int64_t> tar_bytes_left_;
  bool opened_ = false;
  bool at_end_ = false;
};

absl::StatusOr<FileStart> ReadFileStart(const FileContent& file, size_t max_bytes) {
  Unpacker::Reader reader(file, Unpacker::Reader::Expects::kOneFile);
  RETURN_IF_ERROR(reader.NextEntry().status());
  ASSIGN_OR_RETURN(std::string bytes, reader.Read(max_bytes));
  return FileStart{std::move(bytes), archive_filter_code(reader.get(), 0) != ARCHIVE_FILTER_NONE};
}

absl::StatusOr<FileContent> Unpacker::Decompress(const FileContent& file) {
  Reader reader(file, Reader::Expects::kOneFile);
  RETURN_IF_ERROR(reader.NextEntry().status());
  return Save(reader);
}

absl::StatusOr<std::optional<std::vector<Unpacker::Entry>>> Unpacker::Extract(
    const FileContent& file) {
  Reader reader(file, Reader::Expects::kArchive);
  ASSIGN_OR_RETURN(archive_entry * entry, reader.NextEntry());
  const int format = archive_format(reader.get());
  if (format == ARCHIVE_FORMAT_RAW || format == ARCHIVE_FORMAT_EMPTY) return std::nullopt;
  // A later entry replaces an earlier one of its name, as in tar.
  std::map<std::string, FileContent> contents;
  while (entry != nullptr) {
    const char* name = archive_entry_pathname(entry);
    const char* same_as = archive_entry_hardlink(entry);
    // A zip file's UTF-8 is converted to the locale, and an old system has no C.UTF-8.
    if (name == nullptr) {
      return Fail(v1::ERROR_REASON_UNREADABLE_FILE,
                  "{} holds a name that this machine cannot read; unpack it yourself, or use tar",
                  file.origin().string());
    }
    if (same_as != nullptr && contents.contains(same_as)) {
      contents[name] = contents[same_as];
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      ASSIGN_OR_RETURN(contents[name], Save(reader));
    }
    ASSIGN_OR_RETURN(entry, reader.NextEntry());
  }
  std::vector<Entry> entries;
  entries.reserve(contents.size());
  for (const auto& [name, content] : contents) entries.push_back({name, content});
  return entries;
}

absl::StatusOr<FileContent> Unpacker::Save(Reader& reader) {
  if (scratch_ == nullptr) {
    std::string name = fs::temp_directory_path() / "fabscope-XXXXXX";
    FileDescriptor created(mkostemp(name.data(), O_CLOEXEC));
    if (!created.is_open() || unlink(name.c_str()) != 0) {
      return Fail(v1::ERROR_REASON_INTERNAL, "cannot create {}: {}; set TMPDIR", name,
                  std::strerror(errno));
    }
    scratch_ = std::make_shared<FileDescriptor>(std::move(created));
  }
  const int64_t start = bytes_;
  ++count_;
  while (true) {
    if (bytes_ > kMaxUnpackedBytes || count_ > kMaxUnpackedFiles) {
      return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                  "the files unpack to more than {} or {} files; pack only the run's own",
                  ByteSize(kMaxUnpackedBytes), kMaxUnpackedFiles);
    }
    ASSIGN_OR_RETURN(const std::string bytes, reader.Read(128 << 10));
    if (bytes.empty()) return reader.file().Unpacked(scratch_, start, bytes_ - start);
    packed_bytes_ += reader.TakePackedBytes();
    if (bytes_ > kHarmlessBytes + kMaxExpansion * packed_bytes_) {
      return Fail(v1::ERROR_REASON_LIMIT_EXCEEDED,
                  "{} unpacks to more than {} times its size; if you trust it, unpack it yourself "
                  "and upload the folder",
                  reader.file().origin().string(), kMaxExpansion);
    }
    RETURN_IF_ERROR(Append(bytes));
  }
}

absl::Status Unpacker::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(scratch_->number(), bytes.data(), bytes.size(), bytes_);
    if (count < 0) {
      const int error = errno;
      return Fail(v1::ERROR_REASON_INTERNAL,
                  "cannot unpack into {}: {}; set TMPDIR to a place with room",
                  fs::temp_directory_path().string(), std::strerror(error));
    }
    bytes_ += count;
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

}  // namespace fabscope::cli
