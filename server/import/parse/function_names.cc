#include "server/import/parse/function_names.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "base/paths.h"

namespace fabscope {

void QualifyEqualNames(stored::v1::CallProfile& profile, const std::set<std::string>& shared) {
  absl::flat_hash_map<std::string, int> uses;
  for (const auto& function : profile.functions()) ++uses[function.name()];
  for (auto& function : *profile.mutable_functions()) {
    if (uses[function.name()] == 1 && !shared.contains(function.name())) continue;
    const std::string name = function.file().empty() ? function.name() + " "
                                                     : fmt::format("{} ({}) ", function.name(),
                                                                   BaseName(function.file()));
    const int number = ++uses[name];
    function.set_name(number == 1 ? name.substr(0, name.size() - 1)
                                  : fmt::format("{}#{}", name, number));
  }
}

}  // namespace fabscope
