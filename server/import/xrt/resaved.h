// Profiling files that an editor, a shell or a spreadsheet saved in another form. They are not
// read, but known by sight, so that the message can name the cause.
#pragma once

#include "server/import/select/file_set.h"

namespace fabscope::xrt {

// Covers UTF-16 for every other format.
extern const Format kResavedFile;

// From any folder, so that the run says why they were not read.
void KeepResavedSidecars(std::vector<InputFile>& files);

}  // namespace fabscope::xrt
