// Tells whether runs used one build, as far as their files say.
#pragma once

#include <string>

#include "server/analysis/diff/sides.h"
#include "server/model/trace.h"

namespace fabscope::diff {

// Equal for runs of the same xclbins and programs. Empty if the files name none.
std::string BinaryId(const Profile& profile);

// "xclbin", "ELF file" or both. Empty also where the files cannot tell.
std::string SharedBinary(Both<const Profile*> profiles);

}  // namespace fabscope::diff
