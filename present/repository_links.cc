#include "present/repository_links.h"

#include <fmt/core.h>

#include "base/text.h"

namespace fabscope {
namespace {

std::string RootOfPages(std::string_view repository) {
  ConsumeSuffix(repository, "/");
  ConsumeSuffix(repository, ".git");
  const std::string_view host = repository.substr(0, repository.find('/', sizeof("https://")));
  return fmt::format("{}{}", repository, Contains(host, "gitlab") ? "/-" : "");
}

}  // namespace

std::string CommitUrl(std::string_view repository, std::string_view commit) {
  if (repository.empty() || commit.empty()) return "";
  return fmt::format("{}/commit/{}", RootOfPages(repository), commit);
}

std::string RangeUrl(std::string_view repository, std::string_view from, std::string_view to) {
  if (repository.empty() || from.empty() || to.empty()) return "";
  return fmt::format("{}/compare/{}...{}", RootOfPages(repository), from, to);
}

}  // namespace fabscope
