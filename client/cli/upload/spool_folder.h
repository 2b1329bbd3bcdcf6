// A spool's folder while one program holds its lock. docs/storage.md describes the layout.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "base/file_descriptor.h"

namespace fabscope::cli {

class SpoolFolder {
 public:
  // Makes the folder if there is none, and waits for its lock. Then it closes what others could
  // read, and removes what a killed program left.
  static absl::StatusOr<SpoolFolder> Open(const std::filesystem::path& path);

  // By their numbers.
  std::map<int64_t, std::filesystem::path> WaitingRuns() const;

  // An empty folder to write a run into, which Publish then adds as the last.
  std::filesystem::path BeginRun() const;
  absl::StatusOr<std::filesystem::path> Publish(const std::string& request_id) const;
  void DiscardUnpublished() const;

  static void Remove(const std::filesystem::path& run);
  // Returns where the run now is.
  std::filesystem::path Reject(const std::filesystem::path& run) const;

 private:
  SpoolFolder(std::filesystem::path path, FileDescriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}

  void Tidy() const;

  std::filesystem::path path_;
  FileDescriptor lock_;
};

// Whether this account owns it, or is root.
bool IsOwn(const std::filesystem::path& path);

// Takes the cause from errno.
absl::Status SpoolWriteFailure(const std::filesystem::path& path);

}  // namespace fabscope::cli
