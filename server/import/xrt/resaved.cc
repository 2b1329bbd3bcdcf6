#include "server/import/xrt/resaved.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/byte_reader.h"
#include "base/paths.h"
#include "base/text.h"
#include "server/import/xrt/formats.h"

namespace fabscope::xrt {
namespace {

bool OpensWithXrtTitle(const std::string& text) {
  static const RE2 kTitle(
      R"((?i)^\W*(sep=\W+)?((SDAccel )?(Profile Summary|Timeline Trace)|HEADER\W+VTF))");
  return RE2::PartialMatch(text, kTitle);
}

// Nothing without the byte order mark of UTF-16. No format is known by a character beyond ASCII, so
// those become `?`.
std::optional<std::string> AsciiOfUtf16(std::string_view bytes) {
  ByteReader in(bytes, bytes.starts_with('\xFE') ? std::endian::big : std::endian::little);
  if (in.Number(2) != 0xFEFF) return std::nullopt;
  std::string text;
  while (in.left() >= 2) {
    const uint64_t unit = in.Number(2);
    text += unit < 0x80 ? static_cast<char>(unit) : '?';
  }
  return text;
}

std::optional<Identity> RecogniseUtf16(std::string_view path, const std::string& ascii) {
  const auto [format, original] = Recognise(path, ascii);
  if (format == nullptr && !OpensWithXrtTitle(ascii) && !RoleByName(BaseName(path)))
    return std::nullopt;
  return Identity{
      .role = FileRole::kResaved,
      .problem = "it was saved as UTF-16; upload the original file, or save it as UTF-8",
      .details = original.role};
}

std::optional<Identity> RecogniseRowsAboveTitle(const std::string& start) {
  static const RE2 kLateTitle(
      R"((?i)\A\W*([^\r\n]+)[\r\n](?:[^\r\n]*[\r\n]){0,20}?"?)"
      R"((?:(?:SDAccel )?(?:Profile Summary|Timeline Trace)\W+Generated on|HEADER\W+VTF File))",
      RE2::Latin1);
  std::string first_row;
  if (!RE2::PartialMatch(start, kLateTitle, &first_row)) return std::nullopt;
  return Identity{.role = FileRole::kResaved,
                  .problem = fmt::format("rows were added above its title, from '{}' on; remove "
                                         "them, or upload the runtime's own file",
                                         Excerpt(first_row))};
}

std::optional<Identity> RecogniseResaved(const FileHead& head) {
  if (const std::optional<std::string> ascii = AsciiOfUtf16(head.bytes))
    return RecogniseUtf16(head.path, *ascii);
  std::string start(head.start());
  std::erase(start, '\0');
  const size_t separator = start.find_first_of(";\t");
  if (separator == std::string::npos || !OpensWithXrtTitle(start))
    return RecogniseRowsAboveTitle(start);
  return Identity{
      .role = FileRole::kResaved,
      .problem = fmt::format("a spreadsheet saved it with {} between the cells; upload the "
                             "runtime's own file, or save it with commas and decimal points",
                             start[separator] == ';' ? "semicolons" : "tabs")};
}

}  // namespace

void KeepResavedSidecars(std::vector<InputFile>& files) {
  for (InputFile& file : files) {
    // The details are the original's role.
    if (file.format == &kResavedFile && IsSidecar(file.identity.DetailsAs<FileRole>()))
      file.verdict = Verdict::kKept;
  }
}

const Format kResavedFile{.id = "resaved",
                          .title = "profiling file in another form",
                          .recognise = RecogniseResaved,
                          .is_last_resort = true};

}  // namespace fabscope::xrt
