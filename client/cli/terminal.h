#pragma once

#include <optional>
#include <string>

namespace fabscope::cli {

// Writes lines to standard error.
void Tell(const std::string& message);

// Nothing in a file or a pipe.
std::optional<size_t> TerminalWidth();

}  // namespace fabscope::cli
