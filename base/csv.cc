#include "base/csv.h"

#include <absl/strings/str_replace.h>

#include "base/text.h"

namespace fabscope {

std::string CsvText(std::string_view text) {
  std::string cell = Printable(text);
  // A spreadsheet would run it as a formula.
  if (Trim(cell).find_first_of("=+-@") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

}  // namespace fabscope
