// Which of a tree's reports describe the design: the latest stage, each report once, and never one
// IP's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/import/import.h"
#include "server/model/build.h"

namespace fabscope::build {

// What the start of a report says.
struct ReportHead {
  // Of Vivado's reports, a build has one of each kind. Empty for other reports.
  std::string kind;
  Origin origin;
  std::optional<int64_t> date;
  // The command limits it to some cells or a region.
  bool is_partial = false;
  // Equal for copies. Empty if a start cannot tell.
  std::string copy_key;
};

inline constexpr std::string_view kFlat = "utilisation report";
inline constexpr std::string_view kByDie = "utilisation report by die";
inline constexpr std::string_view kByInstance = "utilisation report by instance";
inline constexpr std::string_view kByKernel = "utilisation report by kernel";

ReportHead DescribeReport(std::string_view format, const FileHead& head);

inline ReportHead HeadOfReport(const InputFile& file) {
  return file.identity.DetailsAs<ReportHead>();
}

void ChooseReports(std::vector<InputFile>& files);

// A run that died in routing leaves new reports of its early stages beside the last timing summary.
void WarnOfOlderTiming(Import& import);

}  // namespace fabscope::build
