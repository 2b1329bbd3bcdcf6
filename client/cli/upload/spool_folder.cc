#include "client/cli/upload/spool_folder.h"

#include <cstring>

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/status.h"

namespace fabscope::cli {
namespace {

namespace fs = std::filesystem;

// Nothing unless the name is that of a run's folder.
std::optional<int64_t> NumberOfRun(const fs::path& entry) {
  static const RE2 kRunName(R"((\d{6,18})-[0-9a-f]{32})");
  int64_t number = 0;
  if (!RE2::FullMatch(entry.filename().string(), kRunName, &number)) return std::nullopt;
  return number;
}

std::optional<uid_t> OwnerOf(const fs::path& path) {
  struct stat facts{};
  if (lstat(path.c_str(), &facts) != 0) return std::nullopt;
  return facts.st_uid;
}

void CloseToOthers(const fs::path& path) {
  std::error_code ignored;
  fs::permissions(path, fs::perms::group_all | fs::perms::others_all,
                  fs::perm_options::remove | fs::perm_options::nofollow, ignored);
}

void CreatePrivateFolder(const fs::path& path) {
  if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    throw std::system_error(errno, std::generic_category(), "cannot create " + path.string());
}

}  // namespace

bool IsOwn(const fs::path& path) { return geteuid() == 0 || OwnerOf(path) == geteuid(); }

absl::Status SpoolWriteFailure(const fs::path& path) {
  const int error = errno;
  return Fail(v1::ERROR_REASON_INTERNAL,
              "cannot write to {}: {}; make room, or choose another --spool", path.string(),
              std::strerror(error));
}

absl::StatusOr<SpoolFolder> SpoolFolder::Open(const fs::path& path) {
  fs::create_directories((fs::absolute(path) / "").parent_path().parent_path());
  CreatePrivateFolder(path);
  FileDescriptor lock(
      open((path / "lock").c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!lock.is_open() || flock(lock.number(), LOCK_EX) != 0) {
    const int error = errno;
    return Fail(v1::ERROR_REASON_INTERNAL,
                "cannot lock {}: {}; give each account a --spool of its own",
                (path / "lock").string(), std::strerror(error));
  }
  SpoolFolder folder(path, std::move(lock));
  folder.Tidy();
  return folder;
}

void SpoolFolder::Tidy() const {
  bool holds_only_own_spool = true;
  const std::vector<fs::path> entries(fs::directory_iterator(path_), {});
  for (const fs::path& entry : entries) {
    const fs::path name = entry.filename();
    const bool is_run = NumberOfRun(entry).has_value();
    const bool is_of_spool = is_run || name == "partial" || name == "rejected" || name == "lock";
    if (!is_of_spool || OwnerOf(entry) != geteuid()) holds_only_own_spool = false;
    if (!is_of_spool || !IsOwn(entry)) continue;
    if (name == "partial" || (is_run && !fs::exists(entry / "upload.json"))) {
      fs::remove_all(entry);
    } else if (name != "lock") {
      CloseToOthers(entry);
    }
  }
  // A folder with other uses, such as /tmp, keeps its permissions.
  const bool is_shared =
      (fs::status(path_).permissions() & fs::perms::sticky_bit) != fs::perms::none;
  if (holds_only_own_spool && !is_shared && OwnerOf(path_ / ".") == geteuid())
    CloseToOthers(path_ / ".");
}

std::map<int64_t, fs::path> SpoolFolder::WaitingRuns() const {
  std::map<int64_t, fs::path> runs;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    if (const std::optional<int64_t> number = NumberOfRun(entry.path()))
      runs[*number] = entry.path();
  }
  return runs;
}

fs::path SpoolFolder::BeginRun() const {
  fs::path partial = path_ / "partial";
  // One that is still there is another account's.
  if (mkdir(partial.c_str(), S_IRWXU) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot create " + partial.string());
  return partial;
}

absl::StatusOr<fs::path> SpoolFolder::Publish(const std::string& request_id) const {
  if (syncfs(lock_.number()) != 0) return SpoolWriteFailure(path_);
  const std::map<int64_t, fs::path> waiting = WaitingRuns();
  const int64_t number = waiting.empty() ? 1 : waiting.rbegin()->first + 1;
  fs::path run = path_ / fmt::format("{:06}-{}", number, request_id);
  fs::rename(path_ / "partial", run);
  return run;
}

void SpoolFolder::DiscardUnpublished() const { fs::remove_all(path_ / "partial"); }

void SpoolFolder::Remove(const fs::path& run) {
  // Without this file it no longer waits, and the next Open removes what is left.
  fs::remove(run / "upload.json");
  fs::remove_all(run);
}

fs::path SpoolFolder::Reject(const fs::path& run) const {
  CreatePrivateFolder(path_ / "rejected");
  fs::path rejected = path_ / "rejected" / run.filename();
  fs::rename(run, rejected);
  return rejected;
}

}  // namespace fabscope::cli
