#pragma once

#include <string>

#include "fabscope/v1/diagram.pb.h"

namespace fabscope::cli {

// "vadd on u280_gen3x16 (xcu280)".
std::string TitleOfDesign(const v1::Design& design);

// For Graphviz. Whatever a name holds stays text.
std::string DotOfDiagram(const v1::Diagram& diagram, bool with_unused_memory);

}  // namespace fabscope::cli
