// gmon files, and the programs that they describe. docs/reference/functions.md has the methods.
#pragma once

#include <vector>

#include "server/import/family.h"

namespace fabscope::gprof {

const Family& TheFamily();

extern const Format kGmon;
extern const Format kProgram;

// A build tree is full of programs. Keeps only those that the run's gmon files could be of.
void ChoosePrograms(std::vector<InputFile>& files, const std::vector<InputFile*>& run_files);

}  // namespace fabscope::gprof
