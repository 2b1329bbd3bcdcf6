#include "server/import/family.h"

#include <algorithm>

#include "server/catalog/catalog.h"
#include "server/import/parse/line_reader.h"
#include "server/import/parse/row.h"

namespace fabscope {
namespace {

std::vector<const Family*>& FamilyList() {
  static std::vector<const Family*> families = BuiltInFamilies();
  return families;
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
  FileHead file{.path = path, .bytes = WithoutByteOrderMark(head)};
  for (const std::string_view line : FilledLines(file.bytes, 1)) file.title = Row(line)[0];
  for (const bool is_last_resort : {false, true}) {
    for (const Family* family : Families()) {
      for (const Format* format : family->about().formats) {
        if (format->is_last_resort != is_last_resort) continue;
        std::optional<Identity> identity = format->recognise(file);
        if (identity) return {.format = format, .identity = *std::move(identity)};
      }
    }
  }
  return {};
}

}  // namespace fabscope
