// Turns a table that a spreadsheet saved back into the comma-separated lines that its reader knows.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "server/import/parse/line_reader.h"

namespace fabscope {

struct TableLayout {
  bool is_as_written() const { return separator == ',' && lines_above == 0; }

  char separator = ',';
  // Otherwise "1,024" could be either number, so it stays, and its reader names it as none.
  bool has_decimal_commas = false;
  // Before the file's title, such as notes or a `sep=` line.
  int64_t lines_above = 0;
};

// From the file's start, but for the lines above. The separator is the one that a `sep=` line
// names, or else the one that most of the first lines have.
TableLayout LayoutOf(std::string_view start);

// Line for line, with commas between the cells and points in the numbers.
std::string WithCommas(std::string_view text, const TableLayout& layout);

// The lines above the title become empty ones, so that messages give the file's own line numbers.
std::unique_ptr<ByteStream> AsWritten(LineReader lines, const TableLayout& layout);

}  // namespace fabscope
