#include "present/xrt_ini.h"

#include <sstream>

#include <boost/property_tree/ini_parser.hpp>
#include <fmt/format.h>

#include "base/text.h"

namespace fabscope {
namespace {

// Returns the parser's complaint, if it has one.
std::string AddSettings(const std::string& text, std::map<std::string, std::string>& settings) {
  boost::property_tree::ptree tree;
  std::istringstream stream(text);
  try {
    boost::property_tree::read_ini(stream, tree);
  } catch (const boost::property_tree::ini_parser_error& error) {
    const std::vector<std::string_view> lines = Split(text, '\n');
    const size_t line = std::clamp<size_t>(error.line(), 1, lines.size());
    return fmt::format("{} at '{}'", error.message(), Excerpt(lines[line - 1]));
  }
  for (const auto& [section, keys] : tree) {
    if (keys.empty()) settings[ToText("." + section)] = ToText(keys.data());
    for (const auto& [key, value] : keys)
      settings[ToText(fmt::format("{}.{}", section, key))] = ToText(value.data());
  }
  return "";
}

}  // namespace

XrtIni ParseXrtIni(std::span<const std::string_view> lines) {
  XrtIni ini;
  if (!lines.empty() && lines.front().find_first_of("\xEF\xFE\xFF") == 0)
    return {.drop_reason = "it starts with a byte order mark; save it as plain ASCII"};
  ini.drop_reason = AddSettings(fmt::to_string(fmt::join(lines, "\n")), ini.settings);
  if (ini.drop_reason.empty()) return ini;
  constexpr size_t kMaxListedLines = 1000;
  std::string_view section;
  for (const std::string_view line : lines.first(std::min(lines.size(), kMaxListedLines))) {
    if (Trim(line).starts_with('[')) {
      section = line;
    } else {
      AddSettings(fmt::format("{}\n{}", section, line), ini.settings);
    }
  }
  return ini;
}

}  // namespace fabscope
