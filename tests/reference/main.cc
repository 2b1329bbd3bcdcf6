// Compares the tables of commands, limits, metrics and rules in docs/reference with the code, or
// with --write makes them again.
#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include "tests/reference/tables.h"

int main(int argc, char** argv) {
  constexpr std::string_view kStart = "<!-- Made from the code by fabscope-reference. -->\n";
  constexpr std::string_view kEnd = "<!-- End of what is made from the code. -->\n";
  const bool writes = argc > 1 && std::string_view(argv[1]) == "--write";
  bool is_current = true;
  for (const auto& [name, table] : fabscope::reference::MakeTables()) {
    const std::string path = fmt::format("{}/docs/reference/{}.md", FABSCOPE_SOURCE_DIR, name);
    const std::string page = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    const size_t start = page.find(kStart);
    const size_t end = page.find(kEnd, start);
    if (end == std::string::npos) {
      fmt::print(stderr, "{} lacks the lines that mark its table.\n", path);
      return 2;
    }
    const std::string current =
        fmt::format("{}{}\n{}\n{}", page.substr(0, start), kStart, table, page.substr(end));
    if (current == page) continue;
    if (writes && std::ofstream(path) << current << std::flush) continue;
    fmt::print(stderr, "{} is out of date; run `fabscope-reference --write`.\n", path);
    is_current = false;
  }
  return is_current ? 0 : 1;
}
