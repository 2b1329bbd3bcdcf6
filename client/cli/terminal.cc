#include "client/cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

namespace fabscope::cli {

std::optional<size_t> TerminalWidth() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col < 40) return std::nullopt;
  return size.ws_col;
}

void Tell(const std::string& message) {
  if (message.empty()) return;
  for (const std::string_view line : Split(message, '\n'))
    fmt::print(stderr, "{}\n", Printable(ToText(line, SIZE_MAX)));
}

}  // namespace fabscope::cli
