// The tables of the manual that are made from the code, in Markdown.
#pragma once

#include <map>
#include <string>

namespace fabscope::reference {

// By the name that a page's marker gives.
std::map<std::string, std::string> MakeTables();

}  // namespace fabscope::reference
