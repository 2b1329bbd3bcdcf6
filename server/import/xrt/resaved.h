// Profiling files that an editor, a shell or a spreadsheet saved in another form. They are not
// read, but known by sight, so that the message can name the cause.
#pragma once

#include "server/import/format.h"

namespace fabscope {

// Covers UTF-16 for every other format.
extern const Format kResavedFile;

}  // namespace fabscope
