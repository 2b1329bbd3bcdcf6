// The paths of a run's files: relative, with `/` between folders.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fabscope {

// Whether `path` is text that cannot lead out of the folder it is joined to.
bool IsSafePath(std::string_view path);

// "b.csv" for "a/b.csv".
std::string_view BaseName(std::string_view path);

// "a" for "a/b.csv", and empty for "b.csv".
std::string_view FolderOf(std::string_view path);

// Where `name`, written inside the file at `from`, points. Nothing if it leaves that file's folder.
std::optional<std::string> ResolveBeside(std::string_view from, std::string_view name);

// How many steps lead from one folder to the other, where going down counts for more than going
// up: a program finds its settings above it more often than below.
size_t FolderDistance(std::string_view from, std::string_view to);

}  // namespace fabscope
