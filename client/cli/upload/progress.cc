#include "client/cli/upload/progress.h"

#include <cstdio>

#include <fmt/core.h>
#include <unistd.h>

#include "base/text.h"

namespace fabscope::cli {
namespace {

constexpr const char* kClearLine = "\r\033[K";
constexpr int64_t kBarWidth = 30;

}  // namespace

Progress::Progress(int64_t total_bytes)
    : shown_(total_bytes > 0 && isatty(STDERR_FILENO) == 1), total_(total_bytes) {
  Add(0);
}

Progress::~Progress() {
  if (shown_) std::fputs(kClearLine, stderr);
}

void Progress::Add(int64_t bytes) {
  if (!shown_) return;
  const std::lock_guard lock(mutex_);
  done_ += bytes;
  const std::string bar = fmt::format(
      "{}[{:<{}}] {} of {}{}", kClearLine, std::string(kBarWidth * done_ / total_, '#'), kBarWidth,
      ByteSize(done_), ByteSize(total_), done_ == total_ ? ", importing" : "");
  std::fputs(bar.c_str(), stderr);
}

}  // namespace fabscope::cli
