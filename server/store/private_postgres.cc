#include "server/store/private_postgres.h"

#include <chrono>
#include <csignal>
#include <deque>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <grp.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

namespace fs = std::filesystem;

// PostgreSQL reaches its folder through an inherited descriptor. So the folder's path may be too
// long for a socket, or lead through folders that PostgreSQL's user may not enter.
constexpr int kFolderDescriptor = 3;
constexpr int kLeaseDescriptor = 4;
constexpr const char* kFolderInChild = "/proc/self/fd/3";

constexpr auto kPollInterval = std::chrono::milliseconds(10);
constexpr auto kShutdownPatience = std::chrono::seconds(45);
constexpr off_t kMaxLogBytes = 4 << 20;

absl::Status SystemFailure(std::string_view action, const fs::path& path) {
  return Fail(v1::ERROR_REASON_INTERNAL, "cannot {} {}: {}", action, path.string(),
              std::strerror(errno));
}

bool LockWithin(const FileDescriptor& file, std::chrono::seconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (flock(file.number(), LOCK_EX | LOCK_NB) != 0) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(kPollInterval);
  }
  return true;
}

}  // namespace

PrivatePostgres::PrivatePostgres(const fs::path& data_dir)
    : folder_(data_dir / "postgres"), log_path_(data_dir / "postgres.log") {}

absl::StatusOr<std::unique_ptr<PrivatePostgres>> PrivatePostgres::Start(
    const fs::path& data_dir, std::optional<ReaderPort> reader_port) {
  std::unique_ptr<PrivatePostgres> postgres(new PrivatePostgres(data_dir));
  postgres->reader_port_ = std::move(reader_port);
  RETURN_IF_ERROR(postgres->ClaimFolder());
  RETURN_IF_ERROR(postgres->Launch());
  return postgres;
}

absl::StatusOr<std::unique_ptr<PrivatePostgres>> PrivatePostgres::JoinOrStart(
    const fs::path& data_dir) {
  std::unique_ptr<PrivatePostgres> joined(new PrivatePostgres(data_dir));
  joined->folder_handle_ =
      FileDescriptor(open(joined->folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (joined->folder_handle_.is_open() && PQping(joined->url().c_str()) == PQPING_OK) return joined;
  return Start(data_dir);
}

PrivatePostgres::~PrivatePostgres() {
  if (process_ <= 0) return;
  kill(process_, SIGINT);
  // One that is frozen or slow ends later by itself, and the next server waits for that.
  const auto deadline = std::chrono::steady_clock::now() + kShutdownPatience;
  while (waitpid(process_, nullptr, WNOHANG | WUNTRACED) == 0 &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(kPollInterval);
  }
}

std::string PrivatePostgres::url() const {
  return fmt::format("host=/proc/self/fd/{} port=5432 user=fabscope dbname=postgres",
                     folder_handle_.number());
}

absl::Status PrivatePostgres::RestartIfStopped() {
  if (process_ > 0 && waitpid(process_, nullptr, WNOHANG) == 0) return absl::OkStatus();
  process_ = -1;
  return Launch();
}

// The file itself stays, since PostgreSQL appends to it and this server holds its lock.
void PrivatePostgres::TrimLog() const {
  const off_t size = lseek(log_.number(), 0, SEEK_END);
  if (size <= kMaxLogBytes) return;
  const std::string older_path = log_path_.string() + ".1";
  const FileDescriptor older(
      open(older_path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600));
  off_t kept_from = size - kMaxLogBytes;
  sendfile(older.number(), log_.number(), &kept_from, kMaxLogBytes);
  // Also if the copy failed, as it does on a full disk.
  std::error_code ignored;
  fs::resize_file(log_path_, 0, ignored);
}

absl::Status PrivatePostgres::ClaimFolder() {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error)
    return Fail(v1::ERROR_REASON_INTERNAL, "cannot create {}: {}", folder_.string(),
                error.message());
  log_ = FileDescriptor(open(log_path_.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!log_.is_open()) return SystemFailure("open", log_path_);
  // A server that was killed a moment ago may not be quite gone.
  if (!LockWithin(log_, std::chrono::seconds(2))) {
    return Fail(v1::ERROR_REASON_INTERNAL,
                "another fabscope-server is using {}; stop it, or choose another --data-dir",
                folder_.parent_path().string());
  }
  folder_handle_ = FileDescriptor(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct stat owner{};
  if (fstat(folder_handle_.number(), &owner) != 0) return SystemFailure("open", folder_);
  user_ = owner.st_uid;
  group_ = owner.st_gid;
  if (geteuid() == 0 && user_ == 0) {
    const passwd* account = getpwnam("postgres");
    if (account == nullptr) {
      return Fail(v1::ERROR_REASON_INTERNAL,
                  "PostgreSQL does not run as root, and there is no user `postgres`; start the "
                  "server as another user");
    }
    user_ = account->pw_uid;
    group_ = account->pw_gid;
    if (fchown(folder_handle_.number(), user_, group_) != 0)
      return SystemFailure("give away", folder_);
  }
  return fchmod(folder_handle_.number(), 0700) == 0 ? absl::OkStatus()
                                                    : SystemFailure("protect", folder_);
}

absl::StatusOr<fs::path> PrivatePostgres::FindPrograms() const {
  if (const char* chosen = std::getenv("FABSCOPE_POSTGRES_BIN")) return fs::absolute(chosen);
  // A cluster opens only with the major version that made it.
  int needed = 0;
  std::ifstream(folder_ / "data/PG_VERSION") >> needed;
  for (int version = needed > 0 ? needed : 40; version >= std::max(needed, 13); --version) {
    fs::path programs = fmt::format("/usr/lib/postgresql/{}/bin", version);
    if (access((programs / "postgres").c_str(), X_OK) == 0) return programs;
  }
  return Fail(v1::ERROR_REASON_INTERNAL,
              "PostgreSQL is not installed: `apt-get install postgresql{}`, or set "
              "FABSCOPE_POSTGRES_BIN to the "
              "folder of its programs, or use --database",
              needed > 0 ? fmt::format("-{}", needed) : "");
}

// Every process of PostgreSQL inherits the lock, so getting it proves that all earlier ones are
// gone.
absl::StatusOr<FileDescriptor> PrivatePostgres::AwaitEarlierProcesses() const {
  FileDescriptor lease(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!LockWithin(lease, std::chrono::seconds(120)))
    return Failure("an earlier PostgreSQL is still running");
  // PostgreSQL would trust the process ids in these, which may be somebody else's by now.
  unlinkat(lease.number(), "data/postmaster.pid", 0);
  for (std::error_code ignored; const fs::path& file : fs::directory_iterator(folder_, ignored)) {
    if (file.filename().string().starts_with(".s.PGSQL.")) fs::remove(file, ignored);
  }
  return lease;
}

// Under another name first, so that a crash cannot leave half a cluster.
absl::Status PrivatePostgres::CreateCluster(const fs::path& programs,
                                            const FileDescriptor& lease) const {
  std::error_code ignored;
  fs::remove_all(folder_ / "data.new", ignored);
  const pid_t initdb =
      Spawn({programs / "initdb", "--pgdata", fmt::format("{}/data.new", kFolderInChild),
             "--username=fabscope", "--auth=trust", "--encoding=UTF8", "--locale=C"},
            lease);
  int result = -1;
  if (initdb < 0 || waitpid(initdb, &result, 0) < 0 || result != 0) return Failure("initdb failed");
  if (renameat(lease.number(), "data.new", lease.number(), "data") != 0 ||
      fsync(lease.number()) != 0) {
    return SystemFailure("rename", folder_ / "data.new");
  }
  return absl::OkStatus();
}

absl::Status PrivatePostgres::WriteOwnFile(const char* name, const std::string& content) const {
  unlinkat(folder_handle_.number(), name, 0);
  const FileDescriptor file(
      openat(folder_handle_.number(), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  const bool is_written =
      write(file.number(), content.data(), content.size()) == std::ssize(content) &&
      (geteuid() != 0 || fchown(file.number(), user_, group_) == 0);
  return is_written ? absl::OkStatus() : SystemFailure("write", folder_ / name);
}

// Returns PostgreSQL's options for it.
absl::StatusOr<std::vector<std::string>> PrivatePostgres::PrepareListening() const {
  constexpr uint16_t kUsualPort = 5432;
  if (!reader_port_) return std::vector<std::string>{"--port=5432", "--listen_addresses="};
  const bool has_tls = !reader_port_->key.empty();
  // The cluster's own rules trust everybody on loopback.
  RETURN_IF_ERROR(WriteOwnFile(
      "reader_hba.conf",
      fmt::format("local all all trust\n{} postgres fabscope_reader all scram-sha-256\n",
                  has_tls ? "hostssl" : "host")));
  std::vector<std::string> options = {fmt::format("--port={}", reader_port_->port),
                                      "--listen_addresses=" + reader_port_->host,
                                      fmt::format("--hba_file={}/reader_hba.conf", kFolderInChild)};
  if (has_tls) {
    RETURN_IF_ERROR(WriteOwnFile("reader.crt", reader_port_->certificates));
    RETURN_IF_ERROR(WriteOwnFile("reader.key", reader_port_->key));
    options.insert(options.end(),
                   {"--ssl=on", fmt::format("--ssl_cert_file={}/reader.crt", kFolderInChild),
                    fmt::format("--ssl_key_file={}/reader.key", kFolderInChild)});
  }
  // The socket is named after the port, and this server and the manual's commands know only one
  // name.
  const std::string socket_name = fmt::format(".s.PGSQL.{}", reader_port_->port);
  if (reader_port_->port != kUsualPort &&
      symlinkat(socket_name.c_str(), folder_handle_.number(), ".s.PGSQL.5432") != 0)
    return SystemFailure("link the socket in", folder_);
  return options;
}

absl::Status PrivatePostgres::Launch() {
  ASSIGN_OR_RETURN(const fs::path programs, FindPrograms());
  ASSIGN_OR_RETURN(const FileDescriptor lease, AwaitEarlierProcesses());
  if (faccessat(lease.number(), "data", F_OK, 0) != 0)
    RETURN_IF_ERROR(CreateCluster(programs, lease));
  ASSIGN_OR_RETURN(std::vector<std::string> command, PrepareListening());
  command.insert(command.begin(),
                 {programs / "postgres", "-D", fmt::format("{}/data", kFolderInChild), "-k",
                  kFolderInChild, "--max_connections=200", "--jit=off", "--log_checkpoints=off",
                  "--wal_init_zero=off", "--wal_buffers=16MB"});
  process_ = Spawn(command, lease);
  // Recovery after a crash takes as long as it takes.
  while (PQping(url().c_str()) != PQPING_OK) {
    if (process_ < 0 || waitpid(process_, nullptr, WNOHANG) != 0) {
      process_ = -1;
      return Failure("PostgreSQL did not start");
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  return absl::OkStatus();
}

pid_t PrivatePostgres::Spawn(const std::vector<std::string>& command,
                             const FileDescriptor& lease) const {
  std::vector<const char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  const FileDescriptor output(open(log_path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;

  sigset_t none;
  sigemptyset(&none);
  const int spare_lease = fcntl(lease.number(), F_DUPFD, kLeaseDescriptor + 1);
  const int spare_folder = fcntl(folder_handle_.number(), F_DUPFD, kLeaseDescriptor + 1);
  // Its own session keeps Ctrl-C from it, so that the server can finish its calls first. Changing
  // the user clears the signal for the parent's death, so that is set afterwards.
  const bool ready =
      dup2(output.number(), STDOUT_FILENO) >= 0 && dup2(output.number(), STDERR_FILENO) >= 0 &&
      dup2(spare_folder, kFolderDescriptor) >= 0 && dup2(spare_lease, kLeaseDescriptor) >= 0 &&
      sigprocmask(SIG_SETMASK, &none, nullptr) == 0 && setsid() >= 0 && chdir("/") == 0 &&
      (geteuid() != 0 ||
       (setgroups(0, nullptr) == 0 && setgid(group_) == 0 && setuid(user_) == 0)) &&
      prctl(PR_SET_PDEATHSIG, SIGINT) == 0 && getppid() == parent;
  closefrom(kLeaseDescriptor + 1);
  if (ready) execv(arguments[0], const_cast<char* const*>(arguments.data()));
  perror(arguments[0]);
  _exit(127);
}

absl::Status PrivatePostgres::Failure(std::string_view what) const {
  std::deque<std::string> last_lines;
  std::ifstream log(log_path_);
  for (std::string line; std::getline(log, line);) {
    last_lines.push_back(ToText(line));
    if (last_lines.size() > 5) last_lines.pop_front();
  }
  return Fail(v1::ERROR_REASON_INTERNAL, "{}; {} ends:\n  {}", what, log_path_.string(),
              fmt::join(last_lines, "\n  "));
}

}  // namespace fabscope
