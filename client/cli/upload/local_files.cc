#include "client/cli/upload/local_files.h"

#include <algorithm>
#include <array>
#include <set>

#include <fnmatch.h>
#include <google/protobuf/util/message_differencer.h>

#include "base/paths.h"
#include "base/status.h"
#include "base/text.h"
#include "client/cli/session.h"
#include "signatures/built_in.h"

namespace fabscope::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array kCompressionSuffixes = {".gz", ".xz", ".zst", ".bz2"};

std::string_view WithoutCompressionSuffix(std::string_view path) {
  for (const char* suffix : kCompressionSuffixes) {
    if (ConsumeSuffix(path, suffix)) break;
  }
  return path;
}

bool MatchesGlob(const std::vector<std::string>& globs, std::string_view path) {
  for (std::string_view glob : globs) {
    ConsumePrefix(glob, "./");
    ConsumeSuffix(glob, "/");
    for (std::string_view part = path; !part.empty(); part = FolderOf(part)) {
      for (const std::string_view text : {part, BaseName(part)}) {
        if (fnmatch(std::string(glob).c_str(), std::string(text).c_str(), 0) == 0) return true;
      }
    }
  }
  return false;
}

// Without a trailing slash, and without following links.
fs::path AbsolutePath(const std::string& argument) {
  return (fs::absolute(argument) / "").lexically_normal().parent_path();
}

// Each argument's last part, or where two have the same, its path from the folder that holds all.
std::vector<std::string> DistinctNames(const std::vector<fs::path>& paths) {
  fs::path common = paths.front().parent_path();
  std::set<fs::path> last_parts;
  for (const fs::path& path : paths) {
    last_parts.insert(path.filename());
    while (*path.parent_path().lexically_relative(common).begin() == "..")
      common = common.parent_path();
  }
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const fs::path& path : paths)
    names.push_back(last_parts.size() == paths.size() ? path.filename()
                                                      : path.lexically_relative(common));
  return names;
}

}  // namespace

LocalFiles::LocalFiles(FilePatterns patterns)
    : patterns_(std::move(patterns)),
      matcher_(std::make_shared<SignatureMatcher>(BuiltInSignatures())) {}

absl::StatusOr<LocalFiles> LocalFiles::Collect(const std::vector<std::string>& arguments,
                                               FilePatterns patterns) {
  LocalFiles files(std::move(patterns));
  files.none_asked_ = arguments.empty();
  if (arguments.empty()) return files;
  std::map<fs::path, std::string> distinct;
  for (const std::string& argument : arguments) {
    if (!fs::exists(argument))
      return Fail(v1::ERROR_REASON_NOT_FOUND,
                  "'{}' does not exist; give the folder that the program ran in", argument);
    distinct.emplace(AbsolutePath(argument), argument);
  }
  std::vector<fs::path> paths;
  paths.reserve(distinct.size());
  for (const auto& [path, argument] : distinct) paths.push_back(path);
  const std::vector<std::string> names = DistinctNames(paths);
  for (size_t i = 0; i < paths.size(); ++i)
    RETURN_IF_ERROR(files.AddArgument(distinct[paths[i]], names[i], paths.size() == 1));
  return files;
}

absl::Status LocalFiles::AddArgument(const fs::path& argument, const std::string& name,
                                     bool alone) {
  const std::string prefix = alone ? "" : name + "/";
  if (fs::is_directory(argument)) {
    AddFolder(argument, prefix);
    return absl::OkStatus();
  }
  if (!fs::is_regular_file(argument)) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "{} is a pipe or a device; save it to a file first",
                argument.string());
  }
  ASSIGN_OR_RETURN(const FileContent content, FileContent::OfFile(argument));
  ASSIGN_OR_RETURN(std::optional<std::vector<Unpacker::Entry>> entries, unpacker_.Extract(content));
  if (entries) {
    AddEntries(*std::move(entries), prefix);
  } else {
    Add(name, content, /*named=*/true);
  }
  return absl::OkStatus();
}

void LocalFiles::AddFolder(const fs::path& folder, const std::string& prefix) {
  std::error_code error;
  std::set<fs::directory_entry> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
    entries.insert(entry);
  if (error) Tell(fmt::format("warning: cannot read {}: {}", folder.string(), error.message()));
  for (const fs::directory_entry& entry : entries) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file(error)) {
      Add(prefix + name, FileContent::OfFile(entry.path()), /*named=*/false);
    } else if (entry.is_directory(error) && entry.is_symlink(error)) {
      Tell(fmt::format("note: not following the link {}", entry.path().string()));
    } else if (entry.is_directory(error) && name != ".git" &&
               !fs::equivalent(entry.path(), patterns_.spool, error)) {
      AddFolder(entry.path(), prefix + name + "/");
    }
  }
}

void LocalFiles::AddEntries(std::vector<Unpacker::Entry> entries, const std::string& prefix) {
  for (Unpacker::Entry& entry : entries) {
    // Windows' own tools write backslashes.
    std::ranges::replace(entry.name, '\\', '/');
    entry.name = ("/" / fs::path(entry.name)).lexically_normal().relative_path();
  }
  std::erase_if(entries,
                [](const Unpacker::Entry& entry) { return entry.name.starts_with("__MACOSX/"); });
  // An archive of a folder gives the same run as the folder.
  std::string top(entries.empty() ? "" : FolderOf(entries.front().name));
  for (const Unpacker::Entry& entry : entries) {
    while (!top.empty() && !entry.name.starts_with(top + "/")) top.resize(FolderOf(top).size());
  }
  for (const Unpacker::Entry& entry : entries)
    Add(prefix + entry.name.substr(top.empty() ? 0 : top.size() + 1), entry.content,
        /*named=*/false);
}

void LocalFiles::Add(const std::string& raw_path, const absl::StatusOr<FileContent>& content,
                     bool named) {
  const absl::StatusOr<FileStart> start =
      content.ok() ? ReadFileStart(*content, kSignatureBytes) : content.status();
  // Builds that go on beside the run make and remove files all the time.
  if (absl::IsNotFound(start.status()) && !named) return;
  const std::string full_path = ToText(raw_path);
  std::string_view path = full_path;
  LocalFile file{.content = content.value_or(FileContent()),
                 .compressed = start.ok() && start->compressed,
                 .unreadable = !start.ok(),
                 .named = named,
                 .left_out = ToText(MessageOf(start.status()))};
  if (file.compressed || file.unreadable) path = WithoutCompressionSuffix(path);
  if (start.ok()) MatchSignature(path, start->bytes, file);
  file.included = MatchesGlob(patterns_.include, full_path) || MatchesGlob(patterns_.include, path);
  if (!IsSafePath(path)) file.left_out = "its name cannot be stored";
  if (MatchesGlob(patterns_.exclude, full_path) || MatchesGlob(patterns_.exclude, path)) {
    file.left_out = "matches --exclude";
    file.unreadable = false;
  } else if (!file.left_out.empty()) {
    Tell(fmt::format("warning: leaving out {}: {}", full_path, file.left_out));
  }
  paths_by_lower_case_.try_emplace(Lower(path), path);
  // In the order of names, a plain file comes before its compressed copies.
  if (files_.try_emplace(std::string(path), file).second) return;
  file.left_out = fmt::format("a compressed copy of {}", path);
  files_.try_emplace(full_path, file);
}

void LocalFiles::MatchSignature(std::string_view path, const std::string& start,
                                LocalFile& file) const {
  const v1::Signature* signature = matcher_->Match(path, start);
  // The pointer shares the matcher, in which the signature lives.
  file.signature =
      signature == nullptr ? nullptr : std::shared_ptr<const v1::Signature>(matcher_, signature);
  file.head.clear();
  if (signature == nullptr) return;
  const int32_t head_bytes = std::clamp(signature->head_bytes(), 0, kLongHeadBytes);
  file.head = start.substr(0, head_bytes);
  if (head_bytes <= kSignatureBytes) return;
  const absl::StatusOr<FileStart> longer = ReadFileStart(file.content, head_bytes);
  if (longer.ok()) file.head = longer->bytes;
}

void LocalFiles::MatchAgain(const v1::ListSignaturesResponse& signatures) {
  if (google::protobuf::util::MessageDifferencer::Equals(signatures, BuiltInSignatures())) return;
  matcher_ = std::make_shared<SignatureMatcher>(signatures);
  for (auto& [path, file] : files_) {
    if (!file.left_out.empty()) continue;
    const absl::StatusOr<FileStart> start = ReadFileStart(file.content, kSignatureBytes);
    // A profiling file that has gone or changed since the scan must still stop the upload.
    const bool is_as_scanned = start.ok() && file.content.CheckUnchanged().ok();
    if (is_as_scanned || (start.ok() && file.signature == nullptr))
      MatchSignature(path, start->bytes, file);
  }
}

std::optional<std::string> LocalFiles::FindListed(const std::string& path) {
  if (!files_.contains(path) && IsSafePath(path)) AddBesideNamed(path);
  if (files_.contains(path)) return path;
  const auto found = paths_by_lower_case_.find(Lower(path));
  if (found == paths_by_lower_case_.end()) return std::nullopt;
  return found->second;
}

void LocalFiles::AddBesideNamed(const std::string& path) {
  for (const auto& [neighbour_path, neighbour] : files_) {
    if (!neighbour.named) continue;
    const std::string folder =
        neighbour_path.substr(0, neighbour_path.size() - BaseName(neighbour_path).size());
    if (!path.starts_with(folder)) continue;
    const fs::path source = neighbour.content.origin().parent_path() / path.substr(folder.size());
    std::vector<std::string> suffixes = {""};
    suffixes.insert(suffixes.end(), kCompressionSuffixes.begin(), kCompressionSuffixes.end());
    for (const std::string& suffix : suffixes) {
      std::error_code ignored;
      if (!fs::is_regular_file(source.string() + suffix, ignored)) continue;
      Add(path + suffix, FileContent::OfFile(source.string() + suffix), /*named=*/false);
      return;
    }
  }
}

absl::Status LocalFiles::Decompress(LocalFile& file) {
  if (!file.compressed) return absl::OkStatus();
  absl::StatusOr<FileContent> plain = unpacker_.Decompress(file.content);
  // A file that is being rewritten looks damaged.
  RETURN_IF_ERROR(file.content.CheckUnchanged());
  ASSIGN_OR_RETURN(file.content, std::move(plain));
  file.compressed = false;
  return absl::OkStatus();
}

}  // namespace fabscope::cli
