#include "base/commit_ids.h"

#include "base/text.h"

namespace fabscope {

bool IsWholeHash(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string HashOfCommit(std::string_view commit) {
  ConsumeSuffix(commit, kDirtySuffix);
  return IsWholeHash(commit) ? std::string(commit) : "";
}

bool IsExactCommit(std::string_view commit) {
  return !commit.empty() && !commit.ends_with(kDirtySuffix);
}

}  // namespace fabscope
