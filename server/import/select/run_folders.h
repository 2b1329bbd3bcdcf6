#pragma once

#include <string>
#include <vector>

#include "server/import/select/file_set.h"

namespace fabscope {

// The files that one or more executions left in one place.
struct RunFolder {
  void MoveFilesTo(RunFolder& other);

  // Empty for the top.
  std::string path;
  std::vector<InputFile*> files;
};

// Groups the files that mark a run: indexes, summaries and traces. Folders are separate runs unless
// an index lists files in the other, or a family joins them. Sorted by path.
std::vector<RunFolder> FindRunFolders(std::vector<InputFile>& files);

}  // namespace fabscope
