#include "client/cli/new_file.h"

#include <cstring>

#include <unistd.h>

#include "base/status.h"

namespace fabscope::cli {

NewFile::NewFile(std::filesystem::path target) : target_(std::move(target)) {
  if (!std::filesystem::is_other(target_) && !target_.native().starts_with("/dev/")) {
    partial_ = target_.parent_path() / fmt::format(".fabscope-{}.part", getpid());
    std::filesystem::remove(partial_);
  }
  output_.open(partial_.empty() ? target_ : partial_, std::ios::binary);
  if (!output_) open_error_ = errno;
}

NewFile::~NewFile() { std::remove(partial_.c_str()); }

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
