#pragma once

#include <string>
#include <vector>

#include "fabscope/v1/diagnostic.pb.h"
#include "present/table.h"

namespace fabscope::cli {

// An answer for people. In CSV the lines go to standard error, which keeps the output a table.
struct Report {
  // A list in braces would copy the table twice, and it can be long.
  static Report Of(v1::Table table);

  void AddDiagnostics(const google::protobuf::RepeatedPtrField<v1::Diagnostic>& diagnostics);
  void NoteUnderCutTables(const std::string& note);

  // An empty one parts two paragraphs.
  std::vector<std::string> lines;
  // Lines that keep their layout. Not for CSV.
  std::vector<std::string> picture;
  std::vector<v1::Table> tables;
};

// `format` is csv or markdown, and anything else is for a terminal.
void PrintReport(const Report& report, const std::string& format);

}  // namespace fabscope::cli
