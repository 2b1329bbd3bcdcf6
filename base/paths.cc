#include "base/paths.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"

namespace fabscope {

bool IsSafePath(std::string_view path) {
  constexpr size_t kMaxPathBytes = 4096;
  return path.size() <= kMaxPathBytes && IsText(path) &&
         std::ranges::none_of(Split(path, '/'), [](std::string_view part) {
           return part.empty() || part == "." || part == "..";
         });
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view FolderOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::optional<std::string> ResolveBeside(std::string_view from, std::string_view name) {
  std::string written(name);
  std::ranges::replace(written, '\\', '/');
  const std::string normal = std::filesystem::path(written).lexically_normal().string();
  if (!IsSafePath(normal)) return std::nullopt;
  return (std::filesystem::path(FolderOf(from)) / normal).string();
}

size_t FolderDistance(std::string_view from, std::string_view to) {
  const auto parts = [](std::string_view path) {
    return path.empty() ? std::vector<std::string_view>() : Split(path, '/');
  };
  const std::vector<std::string_view> a = parts(from);
  const std::vector<std::string_view> b = parts(to);
  const auto [rest_a, rest_b] = std::ranges::mismatch(a, b);
  return (a.end() - rest_a) + 100 * (b.end() - rest_b);
}

}  // namespace fabscope
