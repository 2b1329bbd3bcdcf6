#pragma once

#include <string>

#include <CLI/App.hpp>

namespace fabscope::cli {

// A script for bash, and for zsh after `bashcompinit`, that completes commands and their options.
std::string CompletionScript(const CLI::App& app);

}  // namespace fabscope::cli
