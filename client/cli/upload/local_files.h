// The files that the arguments of `upload` stand for, by the paths that they get in the run.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/upload/unpack.h"
#include "signatures/matcher.h"

namespace fabscope::cli {

// A glob matches a file if it matches its path, its name, or a folder above it.
struct FilePatterns {
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  // The spool may lie within a run's folder, and is no part of the run.
  std::filesystem::path spool;
};

struct LocalFile {
  FileContent content;
  bool compressed = false;
  bool unreadable = false;
  // It was an argument itself.
  bool named = false;
  // A run summary lists it. OfferFiles sets this.
  bool listed = false;
  // Sent whatever the server makes of it.
  bool included = false;
  // Why it cannot be sent whatever it holds; empty if it can.
  std::string left_out;
  // Null if it matches none.
  std::shared_ptr<const v1::Signature> signature;
  // As much of the start as the signature offers, from the time of the scan.
  std::string head;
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

  // The scan goes by this release's signatures, and a server may know others.
  void MatchAgain(const v1::ListSignaturesResponse& signatures);

  // The path of the file that a run summary lists as `path`, in whatever letter case. If the
  // summary is a loose file, the listed one is added from beside it.
  std::optional<std::string> FindListed(const std::string& path);

  // Makes the file's content the plain one.
  absl::Status Decompress(LocalFile& file);

 private:
  explicit LocalFiles(FilePatterns patterns);

  absl::Status AddArgument(const std::filesystem::path& argument, const std::string& name,
                           bool alone);
  void AddFolder(const std::filesystem::path& folder, const std::string& prefix);
  void AddEntries(std::vector<Unpacker::Entry> entries, const std::string& prefix);
  void Add(const std::string& raw_path, const absl::StatusOr<FileContent>& content, bool named);
  void MatchSignature(std::string_view path, const std::string& start, LocalFile& file) const;
  void AddBesideNamed(const std::string& path);

  FilePatterns patterns_;
  std::shared_ptr<const SignatureMatcher> matcher_;
  Unpacker unpacker_;
  std::map<std::string, LocalFile> files_;
  std::map<std::string, std::string> paths_by_lower_case_;
  bool none_asked_ = false;
};

}  // namespace fabscope::cli
