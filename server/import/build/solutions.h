// Sorts HLS's reports by the synthesis that wrote them.
#pragma once

#include "server/import/build/hls_reports.h"

namespace fabscope::build {

// The reports of one synthesis of a top function.
struct Solution {
  // The most trusted report of the top itself.
  const HlsReport& lead() const { return *reports.front(); }

  std::string top;
  // Those about the top come first, by their source.
  std::vector<const HlsReport*> reports;
  // A system estimate has other figures, and is not older.
  bool is_disputed = false;
};

// One for each top function: the newest. Counts a diagnostic for each other.
std::vector<Solution> ChooseSolutions(const std::vector<HlsReport>& reports,
                                      Diagnostics& diagnostics);

}  // namespace fabscope::build
