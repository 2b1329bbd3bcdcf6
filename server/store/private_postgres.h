// The PostgreSQL that a server starts for itself, in its data folder.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <sys/types.h>

#include "base/file_descriptor.h"

namespace fabscope {

// Where the role for dashboards, and no other, can connect by TCP.
struct ReaderPort {
  std::string host;
  uint16_t port = 0;
  // In PEM. With them, only TLS is spoken.
  std::string certificates;
  std::string key;
};

// But for a ReaderPort, it listens only on a socket in a folder that others cannot enter. It stops
// when the thread that started it ends, even by `kill -9`, so use this class from the main thread.
class PrivatePostgres {
 public:
  // Creates the database if there is none, and returns once it answers.
  static absl::StatusOr<std::unique_ptr<PrivatePostgres>> Start(
      const std::filesystem::path& data_dir, std::optional<ReaderPort> reader_port = {});

  // The same, but if a server is running on the folder, this uses its database and leaves it
  // running.
  static absl::StatusOr<std::unique_ptr<PrivatePostgres>> JoinOrStart(
      const std::filesystem::path& data_dir);

  PrivatePostgres(const PrivatePostgres&) = delete;
  PrivatePostgres& operator=(const PrivatePostgres&) = delete;
  ~PrivatePostgres();

  // Valid in this process only.
  std::string url() const;

  absl::Status RestartIfStopped();

  // Once postgres.log is large, moves its end to postgres.log.1 and empties it.
  void TrimLog() const;

 private:
  explicit PrivatePostgres(const std::filesystem::path& data_dir);

  absl::Status ClaimFolder();
  absl::StatusOr<std::filesystem::path> FindPrograms() const;
  absl::StatusOr<FileDescriptor> AwaitEarlierProcesses() const;
  absl::Status CreateCluster(const std::filesystem::path& programs,
                             const FileDescriptor& lease) const;
  absl::Status WriteOwnFile(const char* name, const std::string& content) const;
  absl::StatusOr<std::vector<std::string>> PrepareListening() const;
  absl::Status Launch();
  pid_t Spawn(const std::vector<std::string>& command, const FileDescriptor& lease) const;
  absl::Status Failure(std::string_view what) const;

  std::filesystem::path folder_;
  std::filesystem::path log_path_;
  std::optional<ReaderPort> reader_port_;
  // Locked while this server lives.
  FileDescriptor log_;
  FileDescriptor folder_handle_;
  uid_t user_ = 0;
  gid_t group_ = 0;
  pid_t process_ = -1;
};

}  // namespace fabscope
