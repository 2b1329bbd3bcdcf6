#include "server/service/resource_names.h"

#include "base/status.h"
#include "base/text.h"

namespace fabscope {

absl::StatusOr<std::string> ParseProjectName(std::string_view name) {
  constexpr std::string_view kPrefix = "projects/";
  if (!name.starts_with(kPrefix)) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "'{}' is not of the form projects/P", Excerpt(name));
  }
  name.remove_prefix(kPrefix.size());
  RETURN_IF_ERROR(CheckId("a project's name", name));
  return std::string(name);
}

absl::StatusOr<ResourceName> ParseResourceName(std::string_view name, std::string_view collection) {
  const std::vector<std::string_view> parts = Split(name, '/');
  if (parts.size() != 4 || parts[0] != "projects" || parts[2] != collection) {
    return Fail(v1::ERROR_REASON_BAD_REQUEST, "'{}' is not of the form projects/P/{}/NAME",
                Excerpt(name), collection);
  }
  RETURN_IF_ERROR(CheckId("a project's name", parts[1]));
  RETURN_IF_ERROR(CheckId("the last part of a name", parts[3]));
  return ResourceName{std::string(parts[1]), std::string(parts[3])};
}

}  // namespace fabscope
