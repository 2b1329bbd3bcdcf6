#include "server/analysis/diff/binaries.h"

#include <set>

#include <fmt/format.h>

#include "base/sha256.h"
#include "server/analysis/diff/environments.h"

namespace fabscope::diff {
namespace {

constexpr std::string_view kProgramFormat = "elf";

std::set<std::string> DigestsOfPrograms(const Profile& profile) {
  std::set<std::string> digests;
  for (const v1::RunFile& file : profile.files()) {
    if (file.format() == kProgramFormat && file.use() == v1::FILE_USE_IMPORTED)
      digests.insert(file.sha256());
  }
  digests.erase("");
  return digests;
}

}  // namespace

std::string BinaryId(const Profile& profile) {
  std::set<std::string> ids = DigestsOfPrograms(profile);
  for (const v1::Build& build : profile.environment().builds())
    ids.insert(build.link_id().empty() ? build.uuid() : build.link_id() + build.package_id());
  ids.erase("");
  return ids.empty() ? "" : Sha256::HexOf(fmt::format("{}", fmt::join(ids, " "))).substr(0, 16);
}

std::string SharedBinary(Both<const Profile*> profiles) {
  const auto& [base, candidate] = profiles;
  const std::set<std::string> programs = DigestsOfPrograms(*base);
  const bool same_program = !programs.empty() && programs == DigestsOfPrograms(*candidate);
  if (!HaveSameXclbin({&base->environment(), &candidate->environment()}))
    return same_program ? "ELF file" : "";
  return same_program ? "xclbin and ELF file" : "xclbin";
}

}  // namespace fabscope::diff
