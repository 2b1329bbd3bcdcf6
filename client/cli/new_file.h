#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

#include <absl/status/status.h>

namespace fabscope::cli {

// A file that gets its name only once it is whole, so that a failure leaves what had the name
// before.
class NewFile {
 public:
  explicit NewFile(std::filesystem::path target);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void Append(std::string_view data) { output_ << data; }
  absl::Status Finish();

 private:
  std::filesystem::path target_;
  // Empty for a device or a pipe, which is written directly.
  std::filesystem::path partial_;
  std::ofstream output_;
  int open_error_ = 0;
};

}  // namespace fabscope::cli
