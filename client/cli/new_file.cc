#include "client/cli/new_file.h"

#include <atomic>
#include <csignal>
#include <cstring>

#include <unistd.h>

#include "base/status.h"

namespace fabscope::cli {

namespace {

// A command writes one file at a time.
std::atomic<const char*> unfinished_path = nullptr;

void RemoveUnfinishedAndEnd(int signal) {
  if (const char* path = unfinished_path) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void RemoveIfInterrupted(const std::filesystem::path& path) {
  unfinished_path = path.c_str();
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
    const bool was_ignored = std::signal(signal, RemoveUnfinishedAndEnd) == SIG_IGN;
    if (was_ignored) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

NewFile::NewFile(std::filesystem::path target) : target_(std::move(target)) {
  if (!std::filesystem::is_other(target_) && !target_.native().starts_with("/dev/")) {
    partial_ = target_.parent_path() / fmt::format(".fabscope-{}.part", getpid());
    std::filesystem::remove(partial_);
    RemoveIfInterrupted(partial_);
  }
  output_.open(partial_.empty() ? target_ : partial_, std::ios::binary);
  if (!output_) open_error_ = errno;
}

NewFile::~NewFile() {
  std::remove(partial_.c_str());
  unfinished_path = nullptr;
}

absl::Status NewFile::Finish() {
  output_.close();
  if (!output_) {
    return Fail(v1::ERROR_REASON_INTERNAL,
                "cannot write {}: {}; choose another place, or make room", target_.string(),
                std::strerror(open_error_ != 0 ? open_error_ : errno));
  }
  if (!partial_.empty()) std::filesystem::rename(partial_, target_);
  return absl::OkStatus();
}

}  // namespace fabscope::cli
