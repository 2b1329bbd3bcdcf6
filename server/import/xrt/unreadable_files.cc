// Files that are known by sight but cannot be read, so that the message can name the cause.
#include <algorithm>

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/paths.h"
#include "base/text.h"
#include "server/import/line_reader.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

std::optional<Identity> RecogniseWaveform(const FileHead& head) {
  std::string_view path = head.path;
  if (!ConsumeSuffix(path, ".wdb") && !ConsumeSuffix(path, ".wcfg")) return std::nullopt;
  return Identity{.role = FileRole::kUnsupported, .problem = std::string(kWaveformProblem)};
}

std::optional<Identity> RecogniseRowsAboveTitle(const std::string& start) {
  static const RE2 kLateTitle(
      R"((?i)\A\W*([^\r\n]+)[\r\n](?:[^\r\n]*[\r\n]){0,20}?"?)"
      R"((?:(?:SDAccel )?(?:Profile Summary|Timeline Trace)\W+Generated on|HEADER\W+VTF File))",
      RE2::Latin1);
  std::string first_row;
  if (!RE2::PartialMatch(start, kLateTitle, &first_row)) return std::nullopt;
  return Identity{.role = FileRole::kMangled,
                  .problem = fmt::format("rows were added above its title, from '{}' on; remove "
                                         "them, or upload the runtime's own file",
                                         Excerpt(first_row))};
}

std::optional<Identity> RecogniseMangled(const FileHead& head) {
  static const RE2 kTitle(
      R"((?i)^\W*(sep=\W+)?((SDAccel )?(Profile Summary|Timeline Trace)|HEADER\W+VTF))");
  const bool utf16 = head.bytes.starts_with("\xFF\xFE") || head.bytes.starts_with("\xFE\xFF");
  std::string start(head.bytes.substr(utf16 ? 2 : 0, 4096));
  std::erase(start, '\0');
  if (utf16 && (RE2::PartialMatch(start, kTitle) || RoleByName(BaseName(head.path)))) {
    return Identity{.role = FileRole::kMangled,
                    .problem =
                        "it was saved again as UTF-16; upload the runtime's own file, or "
                        "save it as UTF-8"};
  }
  const size_t separator = start.find_first_of(";\t");
  if (separator == std::string::npos || !RE2::PartialMatch(start, kTitle)) {
    return RecogniseRowsAboveTitle(start);
  }
  return Identity{
      .role = FileRole::kMangled,
      .problem = fmt::format("a spreadsheet saved it with {} between the cells; upload the "
                             "runtime's own file, or save it with commas and decimal points",
                             start[separator] == ';' ? "semicolons" : "tabs")};
}

}  // namespace

const Format kWaveform{"waveform", "waveform database", RecogniseWaveform, nullptr};
const Format kMangledFile{"resaved", "profiling file in another form", RecogniseMangled, nullptr};

}  // namespace fabscope::xrt
