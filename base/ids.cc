#include "base/ids.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/status.h"
#include "base/text.h"

namespace fabscope {
namespace {

constexpr size_t kMaxIdLength = 128;

bool IsIdCharacter(char c) { return absl::ascii_isalnum(c) || Contains("._-+", {&c, 1}); }

}  // namespace

absl::Status CheckId(std::string_view what, std::string_view id) {
  // Ids become parts of URLs and names of folders, where `.` and `..` mean something else.
  if (id.size() <= kMaxIdLength && std::ranges::all_of(id, IsIdCharacter) &&
      id.find_first_not_of('.') != std::string_view::npos) {
    return absl::OkStatus();
  }
  return Fail(v1::ERROR_REASON_BAD_REQUEST,
              "{} must be 1 to {} ASCII letters, digits and `._-+`, not '{}'", what, kMaxIdLength,
              Excerpt(id));
}

std::string IdStem(std::string_view text) {
  std::string stem;
  for (const char c : text.substr(0, kMaxIdLength / 2)) {
    if (IsIdCharacter(c)) {
      stem += c;
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  while (stem.ends_with('-')) stem.pop_back();
  return stem.empty() ? "run" : stem;
}

}  // namespace fabscope
