#include "server/model/loop_names.h"

#include <algorithm>
#include <vector>

#include <re2/re2.h>

namespace fabscope::build {
namespace {

using LoopsByKey = std::map<std::string, std::vector<std::string>>;

// The loops that `others` lacks, by their names without line and instance numbers.
LoopsByKey LoneLoops(const std::set<std::string>& own, const std::set<std::string>& others) {
  static const RE2 kNumber(R"((VITIS_LOOP_|_fu_)\d+)");
  LoopsByKey lone;
  for (const std::string& name : own) {
    if (others.contains(name)) continue;
    std::string key = name;
    RE2::GlobalReplace(&key, kNumber, R"(\1)");
    lone[key].push_back(name);
  }
  // Names of one key differ only in numbers, so this is the order of their lines.
  for (auto& [key, names] : lone) std::ranges::stable_sort(names, {}, &std::string::size);
  return lone;
}

}  // namespace

std::map<std::string, std::string> FindRenamedLoops(const std::set<std::string>& earlier,
                                                    const std::set<std::string>& later) {
  const LoopsByKey come = LoneLoops(later, earlier);
  std::map<std::string, std::string> renamed;
  for (const auto& [key, gone] : LoneLoops(earlier, later)) {
    const auto alike = come.find(key);
    if (alike == come.end() || alike->second.size() != gone.size()) continue;
    for (size_t i = 0; i < gone.size(); ++i) renamed[gone[i]] = alike->second[i];
  }
  return renamed;
}

}  // namespace fabscope::build
