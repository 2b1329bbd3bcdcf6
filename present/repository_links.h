// Addresses within a repository's web page, as GitHub, GitLab and Gitea lay them out.
#pragma once

#include <string>
#include <string_view>

namespace fabscope {

// Both are empty if any argument is. The commits are whole hashes.
std::string CommitUrl(std::string_view repository, std::string_view commit);
std::string RangeUrl(std::string_view repository, std::string_view from, std::string_view to);

}  // namespace fabscope
