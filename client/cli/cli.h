#pragma once

namespace fabscope::cli {

// The `fabscope` program. Returns 0, 1 if a check did not pass, or 2 if the command failed.
int Main(int argc, char** argv);

}  // namespace fabscope::cli
