// HLS names a loop without a label after its source line, as in `VITIS_LOOP_44_3`, and a module
// after its loop. So an edit above the loop renames both.
#pragma once

#include <map>
#include <set>
#include <string>

namespace fabscope::build {

// Both hold `MODULE/LOOP`. Gives the later name of each earlier loop that was only renamed.
std::map<std::string, std::string> FindRenamedLoops(const std::set<std::string>& earlier,
                                                    const std::set<std::string>& later);

}  // namespace fabscope::build
