// The profiling keys of xrt.ini, by the releases that read them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fabscope {

// 20221 for 2022.1.
using XrtRelease = int64_t;

// Stands for every release to come.
inline constexpr XrtRelease kLatestRelease = 99999;

std::string ReleaseText(XrtRelease release);

struct SettingVerdict {
  // As `key=value`.
  std::string line;
  // Each is empty if there is no such fault, as far as can be told.
  std::string why_ineffective;
  std::string why_deprecated;
};

// Judges the lines about profiling. `requested` is by `Section.key`, and `in_force` is what a
// summary says that the runtime used, by key.
std::vector<SettingVerdict> JudgeSettings(const std::map<std::string, std::string>& requested,
                                          std::optional<XrtRelease> release,
                                          const std::map<std::string, std::string>& in_force = {});

// For a file that the parser refuses.
std::string WhyAllIsIgnored(std::string_view drop_reason);

}  // namespace fabscope
