#pragma once

#include <string_view>

#include "server/import/import.h"
#include "server/import/parse/json.h"

namespace fabscope::xrt {

// Reads the copy of the summary that legacy run summaries hold under `profile`. It keeps only one
// row per kernel name, so it serves only when the summary itself is gone.
absl::Status ReadEmbeddedProfile(const Json& profile, std::string_view path, Import& import);

}  // namespace fabscope::xrt
