// Asks git about the checkout around the command. Where git is missing or fails, nothing is known.
#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/commit.pb.h"

namespace fabscope::cli::git {

// Each is empty if there is none. Commits are whole hashes.
std::string Head();
// Of a hash, which may be short, or of a tag.
std::string Resolve(const std::string& name);
// The current one. On a detached HEAD, the default branch if it once ended there, or else the only
// one that ends there.
std::string Branch();
// The newest commit that the bisection in progress knows to be good.
std::string LastGoodCommit();

bool IsBisecting();
bool HasChangedFiles();

// The commit, then its nearest ancestors without their subjects.
std::vector<v1::Commit> Ancestry(const std::string& hash);

}  // namespace fabscope::cli::git
