#include "server/import/family.h"

#include <algorithm>

#include "base/text.h"
#include "server/catalog/catalog.h"
#include "server/import/parse/line_reader.h"
#include "server/import/parse/row.h"

namespace fabscope {
namespace {

std::vector<const Family*>& FamilyList() {
  static std::vector<const Family*> families = BuiltInFamilies();
  return families;
}

std::vector<const Format*> AllFormats() {
  std::vector<const Format*> formats;
  for (const Family* family : FamilyList())
    std::ranges::copy(family->about().formats, std::back_inserter(formats));
  return formats;
}

FileHead HeadOf(std::string_view path, std::string_view bytes) {
  FileHead head{.path = path, .bytes = bytes};
  for (const std::string_view line : FilledLines(bytes, 1)) head.title = Row(line)[0];
  return head;
}

Recognised RecogniseBelowOtherRows(const FileHead& whole, TableLayout layout) {
  constexpr size_t kMaxRowsAbove = 20;
  const char line_end = Contains(whole.bytes, "\n") ? '\n' : '\r';
  const std::vector<const Format*> formats = AllFormats();
  for (const std::string_view line : FilledLines(whole.start(), kMaxRowsAbove + 1)) {
    const std::string_view above(whole.bytes.begin(), line.begin());
    FileHead head = HeadOf(whole.path, whole.bytes.substr(above.size()));
    head.follows_other_rows = true;
    for (const Format* format : formats) {
      std::optional<Identity> identity = format->is_table ? format->recognise(head) : std::nullopt;
      if (!identity) continue;
      layout.lines_above = std::ranges::count(above, line_end);
      return {.format = format, .identity = *std::move(identity), .layout = layout};
    }
  }
  return {};
}

}  // namespace

void AddFamily(const Family& family) {
  if (family.about().section != nullptr) catalog::AddSection(*family.about().section);
  for (const Family*& known : FamilyList()) {
    if (known->about().id != family.about().id) continue;
    known = &family;
    return;
  }
  FamilyList().push_back(&family);
}

std::span<const Family* const> Families() { return FamilyList(); }

const Family& FamilyOf(const Format& format) {
  return **std::ranges::find_if(Families(), [&format](const Family* family) {
    return std::ranges::count(family->about().formats, &format) > 0;
  });
}

Recognised Recognise(std::string_view path, std::string_view head) {
  const std::string_view bytes = WithoutByteOrderMark(head);
  const TableLayout layout = LayoutOf(bytes);
  const std::string converted = layout.is_as_written() ? "" : WithCommas(bytes, layout);
  const FileHead plain = HeadOf(path, bytes);
  const FileHead table = layout.is_as_written() ? plain : HeadOf(path, converted);
  for (const bool is_last_resort : {false, true}) {
    for (const Format* format : AllFormats()) {
      if (format->is_last_resort != is_last_resort) continue;
      std::optional<Identity> identity = format->recognise(format->is_table ? table : plain);
      if (!identity) continue;
      return {.format = format,
              .identity = *std::move(identity),
              .layout = format->is_table ? layout : TableLayout()};
    }
  }
  return RecogniseBelowOtherRows(table, layout);
}

}  // namespace fabscope
