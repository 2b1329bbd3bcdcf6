#include "client/cli/upload/spool.h"

#include <fstream>
#include <map>
#include <sstream>

#include <absl/strings/str_replace.h>
#include <fcntl.h>
#include <sys/file.h>

#include "base/file_descriptor.h"
#include "base/ids.h"
#include "base/json.h"
#include "base/paths.h"
#include "base/text.h"
#include "client/cli/upload/transfer.h"

namespace fabscope::cli {
namespace {

namespace fs = std::filesystem;

// Only the server knows the formats. Without it, bitstreams and objects are told by being large
// and not text.
constexpr uintmax_t kMaxSpooledBinaryBytes = 1 << 20;

FileDescriptor LockSpool(const fs::path& folder) {
  fs::create_directories(folder);
  const fs::path path = folder / "lock";
  FileDescriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock.is_open() || flock(lock.number(), LOCK_EX) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot lock " + path.string());
  }
  return lock;
}

// By their numbers.
std::map<int64_t, fs::path> WaitingRuns(const fs::path& folder) {
  std::map<int64_t, fs::path> runs;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::optional<int64_t> number =
        ParseInt(Split(entry.path().filename().native(), '-').front());
    if (number && fs::exists(entry.path() / "upload.json")) runs[*number] = entry.path();
  }
  return runs;
}

// The run itself is at fault, so it must not hold up the later ones.
bool IsRefusal(const absl::Status& status) {
  return absl::IsInvalidArgument(status) || absl::IsAlreadyExists(status) ||
         absl::IsResourceExhausted(status);
}

// With no server to say what a named file lists, any quoted path in it that exists goes along.
void AddFilesNamedInside(LocalFiles& files) {
  const std::map<std::string, LocalFile> given = files.by_path();
  for (const auto& [path, file] : given) {
    if (!file.named || !file.left_out.empty()) continue;
    const std::string text = absl::StrReplaceAll(
        ReadFileStart(file.source, kNamedHeadBytes).value_or(FileStart()).bytes, {{"\\/", "/"}});
    const std::vector<std::string_view> parts = Split(text, '"');
    for (size_t quoted = 1; quoted < parts.size(); quoted += 2) {
      if (const std::optional<std::string> listed = ResolveBeside(path, parts[quoted]))
        files.AddListed(*listed);
    }
  }
}

absl::StatusOr<bool> IsWorthSpooling(const std::string& path, const LocalFile& file,
                                     bool has_gmon) {
  const bool hidden = Contains("/" + path, "/.") && !file.named && !file.included;
  if (hidden || !file.left_out.empty()) return false;
  if (file.named || file.included ||
      (!file.compressed && fs::file_size(file.source) <= kMaxSpooledBinaryBytes))
    return true;
  ASSIGN_OR_RETURN(const FileStart start, ReadFileStart(file.source, 4096));
  return start.bytes.find('\0') == std::string::npos ||
         (has_gmon && start.bytes.starts_with("\177ELF"));
}

absl::StatusOr<v1::FinishUploadResponse> SendWaitingRun(Connection& server, const fs::path& run) {
  v1::CreateUploadRequest request;
  RETURN_IF_ERROR(FromJson(
      (std::ostringstream() << std::ifstream(run / "upload.json").rdbuf()).str(), request));
  std::vector<std::string> arguments;
  if (fs::exists(run / "files")) {
    arguments.push_back(run / "files");
    // An upload may be open under the old id with other files. Their digests still prevent a second
    // run.
    request.set_request_id(NewRequestId());
  }
  ASSIGN_OR_RETURN(LocalFiles files, LocalFiles::Collect(arguments, {}));
  for (const v1::UploadFile& included : request.files()) {
    if (files.by_path().contains(included.path()))
      files.by_path().at(included.path()).included = true;
  }
  std::ifstream named(run / "named");
  for (std::string path; std::getline(named, path, '\0');) {
    if (files.by_path().contains(path)) files.by_path().at(path).named = true;
  }
  request.clear_files();
  return SendRun(server, request, files);
}

}  // namespace

absl::StatusOr<std::string> Spool::Keep(v1::CreateUploadRequest request, LocalFiles& files) const {
  // What the server would refuse is better refused now, while somebody is watching.
  RETURN_IF_ERROR(
      CheckId("a project's name", request.parent().substr(request.parent().find('/') + 1)));
  if (!request.spec().run_id().empty())
    RETURN_IF_ERROR(CheckId("a run's name", request.spec().run_id()));
  AddFilesNamedInside(files);
  const FileDescriptor lock = LockSpool(folder_);
  const fs::path partial = folder_ / "partial";
  fs::remove_all(partial);
  fs::create_directories(files.none_asked() ? partial : partial / "files");
  const bool has_gmon = std::ranges::any_of(
      files.by_path(), [](const auto& entry) { return Contains(Lower(entry.first), "gmon"); });
  std::ofstream named(partial / "named");
  for (auto& [path, file] : files.by_path()) {
    ASSIGN_OR_RETURN(const bool keep, IsWorthSpooling(path, file, has_gmon));
    if (!keep) continue;
    RETURN_IF_ERROR(files.Decompress(file));
    fs::create_directories((partial / "files" / path).parent_path());
    fs::copy_file(file.source, partial / "files" / path);
    if (file.included) request.add_files()->set_path(path);
    if (file.named) named << path << '\0';
  }
  const std::map<int64_t, fs::path> waiting = WaitingRuns(folder_);
  const fs::path kept =
      folder_ / fmt::format("{:06}-{}", waiting.empty() ? 1 : waiting.rbegin()->first + 1,
                            request.request_id());
  if (!(std::ofstream(partial / "upload.json")
        << ToJson(request, JsonLayout::kIndented) << std::flush) ||
      !named.flush() || syncfs(lock.number()) != 0) {
    return Fail(v1::ERROR_REASON_INTERNAL,
                "cannot write to {}: {}; make room, or choose another --spool", folder_.string(),
                std::strerror(errno));
  }
  fs::rename(partial, kept);
  return kept.string();
}

Spool::Flushed Spool::Flush(Connection& server) const {
  const FileDescriptor lock = LockSpool(folder_);
  Flushed flushed;
  std::string refusals;
  for (const auto& [number, run] : WaitingRuns(folder_)) {
    const absl::StatusOr<v1::FinishUploadResponse> finished = SendWaitingRun(server, run);
    if (finished.ok()) {
      *flushed.sent.add_runs() = finished->run();
      // Without this file it no longer waits, however far the rest of the removal gets.
      fs::remove(run / "upload.json");
      fs::remove_all(run);
    } else if (absl::IsPermissionDenied(finished.status())) {
      // Jobs of several projects may share a spool, each with its own token.
      refusals += fmt::format("{} waits for another token; flush it with one of its project: {}\n",
                              run.string(), MessageOf(finished.status()));
    } else if (!IsRefusal(finished.status())) {
      flushed.status =
          absl::Status(finished.status().code(), refusals + MessageOf(finished.status()));
      return flushed;
    } else {
      const fs::path rejected = folder_ / "rejected" / run.filename();
      fs::create_directories(rejected.parent_path());
      fs::rename(run, rejected);
      refusals += fmt::format(
          "a waiting run was refused and is now in {}; mend and upload its files, or remove it: "
          "{}\n",
          rejected.string(), MessageOf(finished.status()));
    }
  }
  if (!refusals.empty())
    flushed.status = MakeError(v1::ERROR_REASON_BAD_REQUEST, std::string(Trim(refusals)));
  return flushed;
}

}  // namespace fabscope::cli
