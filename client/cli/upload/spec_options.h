// The options of `upload` that describe the run. `spec` must outlive the command.
#pragma once

#include <CLI/App.hpp>

#include "fabscope/v1/upload.pb.h"

namespace fabscope::cli {

void AddSpecOptions(CLI::App& command, v1::RunSpec& spec);

// What the files of an AI Engine trace do not say.
void AddArrayOptions(CLI::App& command, v1::RunSpec& spec);

}  // namespace fabscope::cli
