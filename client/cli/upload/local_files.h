// The files that the arguments of `upload` stand for, by the paths that they get in the run.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "client/cli/upload/unpack.h"

namespace fabscope::cli {

// A glob matches a file if it matches its path, its name, or a folder above it.
struct FilePatterns {
  std::vector<std::string> include;
  std::vector<std::string> exclude;
};

// Enough of a named file for all that a run summary lists.
inline constexpr size_t kNamedHeadBytes = 256 << 10;

struct LocalFile {
  std::filesystem::path source;
  bool compressed = false;
  bool unreadable = false;
  // It was an argument itself.
  bool named = false;
  // Sent whatever the server makes of it.
  bool included = false;
  // Why it will not be sent; empty while it may be.
  std::string left_out;
};

class LocalFiles {
 public:
  // The content of a lone folder or archive lies at the top, and so do loose files. With several
  // arguments, a folder or archive keeps its name.
  static absl::StatusOr<LocalFiles> Collect(const std::vector<std::string>& arguments,
                                            FilePatterns patterns);

  // No argument was given, as for a run of metrics alone.
  bool none_asked() const { return none_asked_; }
  std::map<std::string, LocalFile>& by_path() { return files_; }

  // Adds the file that a run summary among the loose files lists under `path`, if it exists.
  bool AddListed(const std::string& path);

  // Makes the file's source hold its plain content.
  absl::Status Decompress(LocalFile& file);

 private:
  explicit LocalFiles(FilePatterns patterns) : patterns_(std::move(patterns)) {}

  absl::Status AddArgument(const std::filesystem::path& argument, const std::string& name,
                           bool alone);
  void AddFolder(const std::filesystem::path& folder, const std::string& prefix);
  void AddEntries(std::vector<Unpacker::Entry> entries, const std::string& prefix);
  void Add(const std::string& raw_path, const std::filesystem::path& source, bool named);

  FilePatterns patterns_;
  Unpacker unpacker_;
  std::map<std::string, LocalFile> files_;
  bool none_asked_ = false;
};

}  // namespace fabscope::cli
